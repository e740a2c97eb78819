"""Profiles in which one derivative is constant on each piece."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, JERK, VELOCITY, Bounds
from robotic_arm_ik.trajectory.inputs import MAX_DURATION, as_rows, as_times, times_of
from robotic_arm_ik.trajectory.limit_check import LimitError, outside_limits, require_within
from robotic_arm_ik.trajectory.polynomial import FALLING
from robotic_arm_ik.trajectory.trajectory import POP, Trajectory, joined, without_instants

JERK_NOT_HONOURED = "constant acceleration cannot honour the jerk limit; minimum snap does"


def constant_acceleration(
    waypoints: ArrayLike, *, times: ArrayLike | None = None, limits: Limits | None = None
) -> Trajectory:
    """Straight lines that stop at each waypoint: speed up, cruise, brake.

    Without `times`, each line takes the least time that the limits allow. With them, it takes
    the least acceleration, and a `LimitError` says which limit that breaks.
    """
    points, given, bounds = checked_request(waypoints, times, limits)
    if np.isfinite(bounds.exact[HIGH, JERK]).any():
        warnings.warn(JERK_NOT_HONOURED, stacklevel=2)
    if given is not None:
        return require_within(
            waiting(trapezoids_at(points, given - given[0], bounds), given), bounds
        )
    return fastest_trapezoids(points, bounds)


def constant_velocity(
    waypoints: ArrayLike, *, times: ArrayLike | None = None, limits: Limits | None = None
) -> Trajectory:
    """Straight lines at the given times or at the velocity limit. Its velocity steps."""
    points, given, bounds = checked_request(waypoints, times, limits)
    if np.isfinite(bounds.exact[HIGH, ACCELERATION:]).any():
        warnings.warn("constant velocity cannot honour acceleration or jerk limits", stacklevel=2)
        bounds = bounds.up_to(VELOCITY)
    moves = np.diff(points, axis=0)
    durations = _slowest(moves, bounds, VELOCITY) if given is None else np.diff(given)
    if (moves[durations == 0] != 0).any():
        raise InputError(
            "constant velocity needs times, or a velocity limit for a joint that moves"
        )
    breakpoints = times_of(durations) if given is None else given - given[0]
    pieces = np.stack((points[:-1], _ratio(moves, durations[:, None])), axis=1)
    trajectory = _trajectory(points, breakpoints, pieces, breakpoints)
    return trajectory if given is None else require_within(waiting(trajectory, given), bounds)


def constant_derivative(derivatives: ArrayLike, duration: float) -> Trajectory:
    """Motion from a state with its highest derivative held constant.

    The rows of `derivatives` are position, velocity, acceleration, jerk, snap, crackle and pop,
    as far as they are given: four rows move at constant jerk, seven at constant pop.
    """
    rows = as_rows(derivatives, "derivatives")
    if len(rows) > POP + 1:
        raise InputError(f"give at most {POP + 1} rows, from position to pop, not {len(rows)}")
    piece = rows / FALLING.diagonal()[: len(rows), None]
    return Trajectory([0.0, as_number(duration, "duration", 0.0, MAX_DURATION)], piece[None])


def checked_request(
    waypoints: ArrayLike, times: ArrayLike | None, limits: Limits | None
) -> tuple[Array, Array | None, Bounds]:
    """The arguments that every profile takes. The first waypoint may be outside the limits."""
    points = as_rows(waypoints, "waypoints")
    if times is None and limits is None:
        raise InputError("give times=, or limits= to choose the times from")
    if not isinstance(limits, Limits | None):
        raise InputError(f"limits must be a Limits, not {type(limits).__name__}")
    given = None if times is None else as_times(times, len(points))
    bounds = Bounds.of(limits or _NO_LIMITS, points.shape[1])
    if limits is not None and outside_limits(points, bounds):
        bounds = bounds.including(points[0])
        if problem := outside_limits(points, bounds):
            raise LimitError(problem)
    return points, given, bounds


def waiting(move: Trajectory, times: Array) -> Trajectory:
    """A move that was timed from 0, standing still until the first of its given times."""
    if times[0] == 0:
        return move
    return joined([Trajectory.hold(move(0.0), times[0]), move]).with_times(times)


def fastest_trapezoids(waypoints: Array, bounds: Bounds) -> Trajectory:
    moves = np.diff(waypoints, axis=0)
    # For a line of length 1, these are 1 / v and 1 / a.
    cruising, reaching = _slowest(moves, bounds, VELOCITY), _slowest(moves, bounds, ACCELERATION)
    if (moves[reaching == 0] != 0).any():
        raise InputError("give times, or an acceleration limit for a joint that moves")
    unramped = np.maximum(cruising, np.sqrt(reaching))
    ramps = np.minimum(_ratio(reaching, unramped), unramped)
    return _trapezoids(waypoints, times_of(unramped + ramps), ramps)


def trapezoids_at(waypoints: Array, times: Array, bounds: Bounds) -> Trajectory:
    durations = np.diff(times)
    spare = durations - _slowest(np.diff(waypoints, axis=0), bounds, VELOCITY)
    ramps = np.where(spare > 0, np.minimum(spare, durations / 2), durations / 2)
    return _trapezoids(waypoints, times, ramps)


def _trapezoids(waypoints: Array, times: Array, ramps: Array) -> Trajectory:
    starts, ends, ramp = waypoints[:-1], waypoints[1:], ramps[:, None]
    velocity = _ratio(ends - starts, np.diff(times)[:, None] - ramp)
    half_acceleration, ramp_move = _ratio(velocity, 2 * ramp), velocity * ramp / 2
    pieces = np.zeros((len(starts), 3, 3, waypoints.shape[1]))
    speeding, cruising, braking = pieces.swapaxes(0, 1)
    speeding[:, 0], speeding[:, 2] = starts, half_acceleration
    cruising[:, 0], cruising[:, 1] = starts + ramp_move, velocity
    braking[:, 0], braking[:, 1], braking[:, 2] = ends - ramp_move, velocity, -half_acceleration
    cruise_start, cruise_end = times[:-1] + ramps, times[1:] - ramps
    has_cruise = cruise_end - cruise_start > 4 * np.spacing(times[1:])
    phases = (times[:-1], cruise_start, np.where(has_cruise, cruise_end, cruise_start))
    breakpoints = np.append(np.column_stack(phases), times[-1])
    return _trajectory(waypoints, breakpoints, pieces.reshape(-1, 3, waypoints.shape[1]), times)


def _trajectory(waypoints: Array, breakpoints: Array, pieces: Array, times: Array) -> Trajectory:
    if len(waypoints) == 1:
        return Trajectory.hold(waypoints[0]).with_times(times)
    return without_instants(breakpoints, pieces, times)


def _slowest(moves: Array, bounds: Bounds, order: int) -> Array:
    return (abs(moves) / bounds.exact[HIGH, order]).max(axis=1)


def _ratio(top: Array, bottom: Array) -> Array:
    """top / bottom, and 0 for a line of no length."""
    return top / np.where(bottom > 0, bottom, np.inf)


_NO_LIMITS = Limits()
