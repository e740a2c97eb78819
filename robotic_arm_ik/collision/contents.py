"""The released home of a limit."""

from robotic_arm_ik.collision.state import MAX_SHAPES  # noqa: F401
