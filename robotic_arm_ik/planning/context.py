"""What the stages of one planning request share."""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.planning.state_validator import StateValidator
from robotic_arm_ik.trajectory.bounds import ACCELERATION, Bounds
from robotic_arm_ik.trajectory.motion_profile import MotionProfile
from robotic_arm_ik.trajectory.profiles import PROFILES
from robotic_arm_ik.trajectory.profiles.constant_acceleration import JERK_NOT_HONOURED
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.trajectory.torque_check import TorqueLimits

Start: TypeAlias = Array | Trajectory  # a configuration at rest, or the rest of a running move


class PlanningContext(NamedTuple):
    """Where the arm may be, and how it may move."""

    validator: StateValidator
    profile: MotionProfile
    bounds: Bounds
    note: str  # the message of every solved plan
    torque: "TorqueLimits | None" = None  # with what the arm carries; None if it is not checked

    @classmethod
    def create(cls, validator: StateValidator, limits: Limits, profile: str) -> "PlanningContext":
        """For the profile of that name. One that cannot keep a jerk limit drops it, and says so."""
        chosen, bounds = PROFILES[profile], Bounds.of(limits, len(validator.joint_names))
        if not chosen.is_smooth and np.isfinite(limits.jerk).any():
            note = JERK_NOT_HONOURED.format(profile.replace("_", " "))
            return cls(validator, chosen, bounds.up_to(ACCELERATION), note)
        return cls(validator, chosen, bounds, "")


def final_configuration(start: Start) -> Array:
    """Where the arm comes to rest if nothing else is asked of it."""
    if not isinstance(start, Trajectory):
        return start
    end: Array = start.states(start.breakpoints[-1:], 1)[0, 0]
    return end
