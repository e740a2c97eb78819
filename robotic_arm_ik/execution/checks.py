"""Judges the measured arm against the commanded one, before a move and during it."""

from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.progress import HISTORY, Progress
from robotic_arm_ik.execution.rules import Rules
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint_units import joint_units
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.trajectory.trajectory import Trajectory

_MOVING = 0.05  # rad/s
_USUAL_LAG = 0.1  # s by which any arm trails its command


class Checks:
    def __init__(
        self, arm: Arm, joints: JointStates, rules: Rules, clock: Callable[[], float]
    ) -> None:
        self.rules = rules
        self._arm, self._joints, self._clock, self._units = arm, joints, clock, joint_units(arm)

    def measured(self) -> Array:
        max_age = np.inf if self.rules.open_loop else self.rules.max_joint_state_age
        return self._joints.require(self._arm.joint_names, self._clock(), max_age)

    def measured_at(self) -> float:
        return self._joints.oldest_stamp(self._arm.joint_names)

    def distance(self, a: Array, b: Array) -> float:
        return float(np.max(np.abs(a - b) / self._units))

    def is_moving(self) -> bool:
        """By both measures: noise fools the velocities, and the drift lingers after a move."""
        names = self._arm.joint_names
        both = self._joints.drift(names), self._joints.velocities(names)
        return all(self.distance(speeds, np.zeros(1)) > _MOVING for speeds in both)

    def start_at_rest(self, measured: Array, commanded: Array | None, ours: Array | None) -> Array:
        """Where a move begins.

        That is the standing command while the arm is near it: a servo that sags would sink
        further with each move that began where it was measured.
        """
        nearest = np.clip(measured, self._arm.limits.lower, self._arm.limits.upper)
        if self.distance(measured, nearest) > self.rules.limit_tolerance:
            raise RefusalError(
                "joint_limit",
                f"{self._worst(measured, nearest)} outside its limits, more than limit_tolerance; "
                "bring it back by hand or with the driver's own tools",
            )
        settling = max(self.rules.start_tolerance, self.rules.arrival_tolerance)
        if self.is_moving() and (ours is None or self.distance(ours, measured) > settling):
            raise RefusalError(
                "arm_moving", "the arm is moving, and not by our command; wait, or call stop"
            )
        if commanded is not None and self.starts_near(commanded, measured):
            return commanded
        return measured

    def starts_near(self, start: Array, measured: Array) -> bool:
        return self.distance(start, measured) <= self.rules.start_tolerance

    def falling_behind(self, progress: Progress, measured: Array, stamp: float) -> str:
        """How the arm is off the stretch of curve that it should be on, if it is."""
        then = progress.time + progress.rate * max(stamp - progress.updated, _USUAL_LAG - HISTORY)
        stretch = progress.curve(np.linspace(then - _USUAL_LAG, then + _USUAL_LAG / 2, 32))
        nearest = stretch[np.argmin(np.max(np.abs(stretch - measured) / self._units, axis=1))]
        if self.distance(measured, nearest) <= self.rules.tracking_tolerance:
            return ""
        return (
            f"the arm fell behind: {self._worst(measured, nearest)} from its command, "
            "more than tracking_tolerance"
        )

    def short_of(self, goal: Array, measured: Array) -> str:
        """How the arm is off its goal, if it is."""
        if self.distance(measured, goal) <= self.rules.arrival_tolerance:
            return ""
        return (
            f"the arm did not arrive: {self._worst(measured, goal)} from the goal, "
            "more than arrival_tolerance"
        )

    def nearly_over(self, progress: Progress) -> bool:
        rest = progress.curve(np.linspace(progress.time, progress.curve.duration, 32))
        return self.distance(rest, rest[-1]) <= self.rules.arrival_tolerance / 4

    def _holdable(self, measured: Array) -> Array:
        """The place nearest the arm that may be commanded."""
        slack = self.rules.limit_tolerance * self._units
        return np.clip(measured, self._arm.limits.lower - slack, self._arm.limits.upper + slack)

    def place_to_hold(self, commanded: Array) -> Array:
        """Where the arm is, so that it neither pushes on nor springs forward once it is freed."""
        present = self.present()
        if present is None or self.starts_near(commanded, present):
            return commanded
        return self._holdable(present)

    def present(self) -> Array | None:
        """Where the arm is this instant, unless its state is too old to tell."""
        names, now = self._arm.joint_names, self._clock()
        try:
            measured = self._joints.require(names, now, _USUAL_LAG)
        except RefusalError:
            return None
        return measured + self._joints.velocities(names) * (now - self.measured_at())

    def coasting_to_rest(self, q: Array) -> Trajectory:
        """Straight on, at the deceleration that the limits allow."""
        limits, q_dot = self._arm.limits, self._joints.velocities(self._arm.joint_names)
        q_dot = np.clip(q_dot, -limits.velocity, limits.velocity)
        duration = max(float(np.max(np.abs(q_dot) / limits.acceleration)), 0.01)
        room = np.maximum(np.where(q_dot > 0, limits.upper - q, q - limits.lower), 0.0)
        q_dot = np.clip(q_dot, -2 * room / duration, 2 * room / duration)
        piece = np.array([self._holdable(q), q_dot, -q_dot / (2 * duration)])
        return Trajectory(np.array([0.0, duration]), piece[None])

    def _worst(self, a: Array, b: Array) -> str:
        joint = int(np.argmax(np.abs(a - b) / self._units))
        unit = "rad" if self._units[joint] == 1 else "m"
        return f"{self._arm.joint_names[joint]} is {abs(a[joint] - b[joint]):.3g} {unit}"
