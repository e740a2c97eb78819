"""One piecewise-polynomial type, the motion profiles, and timing within limits. Knows no robot."""

from robotic_arm_ik.trajectory.constant_rate import constant_derivative, constant_velocity
from robotic_arm_ik.trajectory.limit_check import LimitError, first_violation
from robotic_arm_ik.trajectory.profiles.constant_acceleration import constant_acceleration
from robotic_arm_ik.trajectory.profiles.minimum_snap import minimum_snap
from robotic_arm_ik.trajectory.stepped import steps
from robotic_arm_ik.trajectory.trajectory import Trajectory

__all__ = [
    "LimitError",
    "Trajectory",
    "constant_acceleration",
    "constant_derivative",
    "constant_velocity",
    "first_violation",
    "minimum_snap",
    "steps",
]
