"""Compares the measured arm with the commanded one, before a move and during it."""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.playback.progress import Progress
from robotic_arm_ik.execution.playback.timeline import HISTORY
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint_units import joint_units
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.trajectory.trajectory import Trajectory

_MOVING = 0.05  # rad/s
_USUAL_LAG = 0.1  # s by which any arm trails its command
_SAMPLE_TIME = 0.005  # s


class Measurement(NamedTuple):
    q: Array
    age: float  # s


class TrackingMonitor:
    def __init__(self, arm: Arm, joints: JointStates, tolerances: ExecutionTolerances) -> None:
        self.tolerances = tolerances
        self._arm, self._joints, self._units = arm, joints, joint_units(arm)
        self._names = arm.joint_names

    def measured(self, now: float) -> Array:
        """The arm's joints. Raises a RefusalError unless they are complete and fresh."""
        max_age = np.inf if self.tolerances.open_loop else self.tolerances.max_joint_state_age
        return self._joints.require(self._names, now, max_age)

    def measured_at(self) -> float:
        """On our clock."""
        return self._joints.oldest_time(self._names)

    def measurement(self, now: float) -> Measurement | None:
        """The same as `measured`, with its age, or None where that would raise."""
        try:
            q = self.measured(now)
        except RefusalError:
            return None
        return Measurement(q, 0.0 if self.tolerances.open_loop else abs(now - self.measured_at()))

    def present(self, now: float) -> Array | None:
        """Where the arm is this instant, unless it was measured too long ago to tell."""
        last = self.measurement(now)
        if last is None or last.age > _USUAL_LAG:
            return None
        return last.q + self.velocities() * last.age

    def velocities(self) -> Array:
        return self._joints.velocities(self._names)

    def distance(self, a: Array, b: Array | float) -> float:
        return float((abs(a - b) / self._units).max())

    def is_moving(self) -> bool:
        """By both measures: noise fools the velocities, and the drift lingers after a move."""
        both = self.velocities(), self._joints.drift(self._names)
        return all(self.distance(speeds, 0.0) > _MOVING for speeds in both)

    def is_seen_at_rest(self, now: float) -> bool:
        return self.measurement(now) is not None and not self.is_moving()

    def start_at_rest(self, measured: Array, commanded: Array | None, ours: Array | None) -> Array:
        """Where a move begins.

        That is the standing command while the arm is near it: a servo that sags would sink
        further with each move that began where it was measured. `ours` is our last goal.
        """
        nearest = np.clip(measured, self._arm.limits.lower, self._arm.limits.upper)
        if self.distance(measured, nearest) > self.tolerances.limit_tolerance:
            raise RefusalError(
                Status.JOINT_LIMIT,
                f"{self._worst(measured, nearest)} outside its limits, more than limit_tolerance; "
                "bring it back by hand or with the driver's own tools",
            )
        settling = max(self.tolerances.start_tolerance, self.tolerances.arrival_tolerance)
        if self.is_moving() and (ours is None or self.distance(ours, measured) > settling):
            raise RefusalError(
                Status.ARM_MOVING, "the arm is moving, and not by our command; wait, or call stop"
            )
        if commanded is not None and self.starts_near(commanded, measured):
            return commanded
        return measured

    def starts_near(self, start: Array, measured: Array) -> bool:
        return self.distance(start, measured) <= self.tolerances.start_tolerance

    def falling_behind(self, progress: Progress, measured: Array) -> str:
        """How the arm is off the stretch of curve that it should be on, if it is."""
        timeline, tolerance = progress.followed or progress.timeline, self.tolerances
        first, last = self._times_measured(progress)
        if self.distance(measured, timeline.position(last)) <= tolerance.tracking_tolerance:
            return ""
        first, last = first - _USUAL_LAG, last + _USUAL_LAG / 2
        stretch = timeline.positions(first, last, round((last - first) / _SAMPLE_TIME))
        nearest = stretch[(abs(stretch - measured) / self._units).max(axis=1).argmin()]
        if self.distance(measured, nearest) <= tolerance.tracking_tolerance:
            return ""
        return (
            f"the arm fell behind: {self._worst(measured, nearest)} from its command, "
            "more than tracking_tolerance"
        )

    def _times_measured(self, progress: Progress) -> tuple[float, float]:
        """The earliest and latest times on the timeline to which the measurement can belong.

        The controller may have halted since its last report. And a simulated clock can reach us
        late, so the driver's own stamps count as well as ours.
        """
        by_us = by_driver = self.measured_at() - progress.updated
        if progress.is_reported:
            reported = progress.stamp or progress.updated
            by_driver = self._joints.oldest_stamp(self._names) - reported
        first, last = (
            progress.time + progress.rate * min(max(elapsed, _USUAL_LAG - HISTORY), HISTORY)
            for elapsed in (min(by_us, by_driver, 0.0), max(by_us, by_driver))
        )
        return first, last

    def short_of(self, goal: Array, measured: Array) -> str:
        """How the arm is off its goal, if it is."""
        if self.distance(measured, goal) <= self.tolerances.arrival_tolerance:
            return ""
        return (
            f"the arm did not arrive: {self._worst(measured, goal)} from the goal, "
            "more than arrival_tolerance"
        )

    def nearly_over(self, progress: Progress) -> bool:
        rest = progress.timeline.positions(progress.time, progress.timeline.end, 32)
        return self.distance(rest, rest[-1]) <= self.tolerances.arrival_tolerance / 4

    def holdable(self, measured: Array) -> Array:
        """The place nearest the arm that may be commanded."""
        slack = self.tolerances.limit_tolerance * self._units
        return np.clip(measured, self._arm.limits.lower - slack, self._arm.limits.upper + slack)

    def coasting_to_rest(self, q: Array, q_dot: Array) -> Trajectory:
        """Straight on from a state, at the deceleration that the limits allow."""
        limits = self._arm.limits
        q_dot = np.clip(q_dot, -limits.velocity, limits.velocity)
        duration = max(float((abs(q_dot) / limits.acceleration).max()), 0.01)
        room = np.maximum(np.where(q_dot > 0, limits.upper - q, q - limits.lower), 0.0)
        q_dot = np.clip(q_dot, -2 * room / duration, 2 * room / duration)
        piece = np.array([self.holdable(q), q_dot, -q_dot / (2 * duration)])
        return Trajectory(np.array([0.0, duration]), piece[None])

    def _worst(self, a: Array, b: Array) -> str:
        joint = int(np.argmax(np.abs(a - b) / self._units))
        unit = "rad" if self._units[joint] == 1 else "m"
        return f"{self._names[joint]} is {abs(a[joint] - b[joint]):.3g} {unit}"
