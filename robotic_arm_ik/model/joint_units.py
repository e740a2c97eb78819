"""One measure of distance for joints that turn and joints that slide."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.arm import Arm

METRES_PER_RADIAN = 0.2  # what a tolerance in radians means for a joint that slides


def joint_units(arm: Arm) -> Array:
    """For each joint, how much of its own unit counts as one radian."""
    slides = [arm.robot.joints[name].kind == "prismatic" for name in arm.joint_names]
    return np.where(slides, METRES_PER_RADIAN, 1.0)
