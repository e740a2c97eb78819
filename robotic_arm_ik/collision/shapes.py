"""The released home of a limit."""

from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH  # noqa: F401
