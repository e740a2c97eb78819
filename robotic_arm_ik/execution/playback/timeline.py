"""A curve on the clock of a whole move, which runs on through every blend."""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.playback.locate import locate
from robotic_arm_ik.trajectory.trajectory import Trajectory

HISTORY = 0.7  # s of curve kept behind a splice, for late reports and lagging joints


class CurvePoint(NamedTuple):
    """Where on a timeline a position lies."""

    time: float
    miss: float  # the distance from the curve
    speed: float  # of the curve there


class Timeline:
    """The curve begins at the time `origin`, and stands still before and after. It never changes.

    A blend makes a new timeline that agrees with the old one up to the splice, so a time means
    the same on both.
    """

    def __init__(self, curve: Trajectory, origin: float = 0.0) -> None:
        self.curve, self.origin = curve, origin
        self.end = origin + curve.duration
        self.goal = self.position(self.end)

    @property
    def stands_still(self) -> bool:
        return not self.curve.coefficients[:, 1:].any()

    def position(self, time: float) -> Array:
        return self.state(time, 1)[0]

    def state(self, time: float, orders: int) -> Array:
        """Position and its derivatives, as (orders, dof)."""
        return self.curve.states(np.array([time - self.origin]), orders)[:, 0]

    def positions(self, first: float, last: float, count: int) -> Array:
        return self.curve.states(np.linspace(first, last, count) - self.origin, 1)[0]

    def rest(self, time: float) -> Trajectory:
        """The curve from that time on."""
        if time >= self.end:
            return Trajectory.hold(self.goal)
        return self.curve.between(max(time - self.origin, 0.0), self.curve.duration)

    def spliced(self, time: float, ending: Trajectory, present: float) -> "Timeline":
        """With `ending` in place of all from `time` on, and without what is long past."""
        origin = max(min(present, time) - HISTORY, self.origin)
        if time <= origin:
            return Timeline(ending, time)
        return Timeline(
            self.curve.between(origin - self.origin, time - self.origin).then(ending), origin
        )

    def locate(self, q: Array, expected: float, first: float, last: float) -> CurvePoint:
        """Where q lies between two times. In case of doubt it is nearest the expected time."""
        curve, origin = self.curve, self.origin
        first, last = max(first - origin, 0.0), max(last - origin, 0.0)
        time, miss, speed = locate(
            curve.breakpoints, curve.coefficients, q, expected - origin, first, last
        )
        return CurvePoint(origin + time, miss, speed)
