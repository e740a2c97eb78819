"""The released names of two limits that are now in `allowed_collision_matrix`."""

from robotic_arm_ik.ros.moveit.scene.allowed_collision_matrix import MAX_NAMES, MAX_RULES  # noqa: F401
