"""A joint trajectory controller that rejects and interpolates as ros2_control's does."""

from collections.abc import Sequence

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.trajectory.points import Points, interpolate
from robotic_arm_ik.trajectory.trajectory import Trajectory

_LAST_VELOCITY = float(np.finfo(np.float32).eps)


def accept(path: JointPath, joint_names: Sequence[str], now: float, start: float) -> Points:
    """The points in the controller's joint order. Raises where the real one would reject."""
    if path.has_efforts:
        raise InputError("effort is filled, and this controller takes positions")
    points = path.points(joint_names)
    if (np.diff(points.times) <= 0).any():
        raise InputError("time_from_start must strictly increase")
    if points.velocities is not None and np.abs(points.velocities[-1]).max() > _LAST_VELOCITY:
        raise InputError("the last point's velocity must be zero")
    if start and start + points.times[-1] < now:
        raise InputError("header.stamp puts the trajectory's end in the past")
    return points


class TrajectoryController:
    """A new trajectory's clock starts at the real time since its stamp, and only then is scaled.

    The joints are commanded one `period` ahead of the reference, and that period is not scaled.
    """

    def __init__(self, q: Array, period: float = 0.0) -> None:
        self.period = period
        self.hold(q)

    @property
    def finished(self) -> bool:
        return self.overtime >= 0 and self.pending is None

    @property
    def held(self) -> Array | None:
        """Where it holds the joints, once it has finished. A new command makes a new array."""
        return self._end if self.finished else None

    @property
    def overtime(self) -> float:
        return self.time - self._curve.duration

    def hold(self, q: Array) -> None:
        self._curve, self._end, self.time = Trajectory.hold(q), np.array(q, float), 0.0
        self.pending: tuple[Points, float] | None = None  # with its stamp, until the next cycle

    def follow(self, points: Points, delay: float, q: Array, q_dot: Array) -> None:
        """Jumps to a first point that is due, and approaches a later one from the arm's state."""
        self.pending, times = None, points.times + delay
        columns = points[1:]
        if times[0] > 0:
            times = np.append(0.0, times)
            columns = tuple(  # type: ignore[assignment]
                None if rows is None else np.vstack([state, rows])
                for state, rows in zip((q, q_dot, np.zeros_like(q)), columns)
            )
        if len(times) == 1:
            self.hold(points.positions[0])
        else:
            self._curve = interpolate(Points(times - times[0], *columns))
            self._end, self.time = points.positions[-1], -float(times[0])

    def reference(self, derivative: int = 0, ahead: float = 0.0) -> Array:
        if self.overtime + ahead >= 0:
            return np.zeros(len(self._end)) if derivative else self._end.copy()
        return self._curve.states(np.array([self.time + ahead]), derivative + 1)[derivative, 0]

    def command(self) -> Array:
        return self.reference(ahead=self.period)
