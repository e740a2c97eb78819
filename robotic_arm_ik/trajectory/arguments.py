"""The arguments that every profile function takes: waypoints, times and limits."""

from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.inputs import as_rows, as_times
from robotic_arm_ik.trajectory.limit_check import (
    LimitError,
    describe_outside_limits,
)
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

_NO_LIMITS = Limits()


def check_profile_arguments(
    waypoints: ArrayLike, times: ArrayLike | None, limits: Limits | None
) -> tuple[Array, Array | None, Bounds]:
    """Return checked waypoints, times and bounds. The first waypoint may be outside the limits."""
    points = as_rows(waypoints, "waypoints")
    if times is None and limits is None:
        raise InputError("give times=, or limits= to choose the times from")
    if not isinstance(limits, Limits | None):
        raise InputError(f"limits must be a Limits, not {type(limits).__name__}")
    given = None if times is None else as_times(times, len(points))
    bounds = Bounds.of(limits or _NO_LIMITS, points.shape[1])
    if limits is not None and describe_outside_limits(points, bounds):
        bounds = bounds.including(points[0])
        if problem := describe_outside_limits(points, bounds):
            raise LimitError(problem)
    return points, given, bounds


def with_initial_wait(move: Trajectory, times: Array) -> Trajectory:
    """Delay a move that was timed from 0, so that it starts at the first of its given times."""
    if times[0] == 0:
        return move
    return concatenate([Trajectory.hold(move(0.0), times[0]), move]).with_times(times)
