"""The tolerances and time limits under which an arm may move."""

from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.arm import Arm

METRES_PER_RADIAN = 0.2  # what a tolerance in radians means for a joint that slides


@dataclass(frozen=True)
class Rules:
    """Tolerances are in radians, times in seconds. `docs/parameters.md` describes each."""

    start_tolerance: float = 0.01
    tracking_tolerance: float = 0.15
    arrival_tolerance: float = 0.01
    limit_tolerance: float = 0.02
    max_joint_state_age: float = 0.5
    stall_timeout: float = 5.0
    arrival_timeout: float = 2.0
    allow_unchecked_links: bool = False
    open_loop: bool = False


def joint_units(arm: Arm) -> Array:
    """For each joint, how much of its own unit counts as one radian."""
    slides = [arm.robot.joints[name].kind == "prismatic" for name in arm.joint_names]
    return np.where(slides, METRES_PER_RADIAN, 1.0)
