"""The last check on every command, after all other logic."""

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.playback.playback import LONGEST_STREAM_STEP
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.execution.tracking import Measurement
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint_units import joint_units
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.trajectory.points import Points

_LONGEST_LAG = 0.2  # s by which an arm may trail its command before the watchdog acts
_LEEWAY = 1.05  # on the velocity limits


class CommandGuard:
    """Refuses a command that would make the arm jump. It trusts nothing but limits and sensors.

    A command must either go on from the one before or begin at the arm, and be no further from
    the other of the two than an arm can fall behind. Only braking, which goes on from the command
    before, may be far from the arm: a broken sensor must not keep us from stopping.
    """

    def __init__(self, arm: Arm, velocity: Array, tolerances: ExecutionTolerances) -> None:
        """`velocity` is the highest limit that a running curve may have been planned under."""
        units = joint_units(arm)
        self._names, self._speeds = arm.joint_names, _LEEWAY * velocity
        slack = tolerances.limit_tolerance * units + 1e-9
        self._lower, self._upper = arm.limits.lower - slack, arm.limits.upper + slack
        self._step = tolerances.start_tolerance * units + self._speeds * LONGEST_STREAM_STEP
        self._lag = tolerances.tracking_tolerance * units + self._speeds * _LONGEST_LAG

    def check_points(self, points: Points) -> None:
        """Raises a RefusalError if a trajectory leaves the limits or leaps between its points."""
        self._require_inside(points.positions)
        steps = abs(np.diff(points.positions, axis=0))
        allowed = np.diff(points.times)[:, None] * self._speeds + 1e-6
        self._require(steps <= allowed, "leaps between two points of the trajectory")

    def check_position(
        self, q: Array, previous: Array | None, age: float, arm: Measurement | None, is_stop: bool
    ) -> None:
        """Raises a RefusalError if the joints may not be sent to q now.

        Args:
            q: A setpoint, or the point at which a controller will enter a trajectory.
            previous: The command before, unless the arm starts from rest.
            age: How long ago that command was, in s, beyond the usual step.
            arm: The last measurement, if there is one.
            is_stop: Whether the command is part of bringing the arm to rest.
        """
        self._require_inside(q)
        from_arm = np.full_like(q, np.inf) if arm is None else self._beyond(q, *arm)
        from_previous = None if previous is None else self._beyond(q, previous, age)
        if from_previous is not None and (from_previous <= self._step).all():
            if not is_stop and arm is not None:  # without one, the watchdog is about to brake
                self._require(from_arm <= self._lag, "is too far from the arm")
            return
        self._require(from_arm <= self._step, "would jump")
        if from_previous is not None:
            self._require(from_previous <= self._lag, "is too far from the command before")

    def is_one_step(self, q: Array, following: Array) -> bool:
        return following is q or bool((abs(following - q) <= self._step).all())

    def _beyond(self, q: Array, earlier: Array, age: float) -> Array:
        """How much further q is from an earlier position than the joints can have gone since."""
        return abs(q - earlier) - self._speeds * age

    def _require_inside(self, q: Array) -> None:
        is_inside = (self._lower <= q) & (q <= self._upper) & np.isfinite(q)
        self._require(is_inside, "is outside its limits")

    def _require(self, holds: BoolArray, fault: str) -> None:
        if holds.all():
            return
        joint = int(np.atleast_2d(holds).all(axis=0).argmin())
        message = f"a command was not sent, because {self._names[joint]} {fault}"
        raise RefusalError(Status.UNSAFE_COMMAND, message)
