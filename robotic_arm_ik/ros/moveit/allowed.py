"""The released home of two limits."""

from robotic_arm_ik.ros.moveit.allowed_collision_matrix import MAX_NAMES, MAX_RULES  # noqa: F401
