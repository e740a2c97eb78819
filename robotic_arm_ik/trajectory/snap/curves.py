"""Minimum-snap curves on checked input: at given times, from rest, or from a moving state."""

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.inputs import check_duration, cumulative_sum
from robotic_arm_ik.trajectory.limit_check import stays_within, time_scale
from robotic_arm_ik.trajectory.parameterization.parameterizer import PathParameterizer
from robotic_arm_ik.trajectory.polynomial import MAX_DEGREE, STATE_ORDERS, join_states
from robotic_arm_ik.trajectory.snap.blend import rest_durations, shortest_piece
from robotic_arm_ik.trajectory.snap.overshoot import limit_overshoot
from robotic_arm_ik.trajectory.snap.segment_times import SegmentTimeOptimizer
from robotic_arm_ik.trajectory.snap.spline import spline_coefficients
from robotic_arm_ik.trajectory.trajectory import Trajectory, drop_empty_pieces

SAME_WAYPOINT = 1e-9

_NO_TIME = 1e-8
_DENSE_COUNT = 25
_RESHAPINGS = 4
_STRETCHES = 1.03 ** np.array([0, 1, 2, -1, 3, 4, 6, 8, 12, 16, 24])


def rest_state(position: Array) -> Array:
    state = np.zeros((STATE_ORDERS, len(position)))
    state[POSITION] = position
    return state


def curve_at_times(
    waypoints: Array, times: Array, first: Array, last: Array, bounds: Bounds | None
) -> Trajectory:
    """Return the spline at the given times, kept inside the position bounds if there are any."""
    if len(waypoints) == 1:
        return Trajectory.hold(waypoints[0]).with_times(times)
    curve = Trajectory.trusted(times, spline_coefficients(waypoints, times, first, last))
    return curve if bounds is None else limit_overshoot(curve, last, bounds.exact[:, :VELOCITY])[0]


def from_rest(waypoints: Array, bounds: Bounds) -> Trajectory:
    """The quickest curve found from rest to rest; never slower than stopping at each waypoint."""
    stopping = stop_at_each(waypoints, bounds)
    if len(stopping.coefficients) == 1 or stopping.duration < _NO_TIME * len(waypoints):
        return stopping
    points, visits = without_repeats(waypoints)
    guess = rest_durations(np.diff(points, axis=0), bounds)
    curve = _optimised(points, guess, rest_state(points[0]), rest_state(points[-1]), bounds)
    scale = time_scale(curve, bounds)
    if not curve.duration * scale < stopping.duration:
        return stopping
    return curve.with_times(curve.breakpoints[visits]).slowed(scale)


def stop_at_each(waypoints: Array, bounds: Bounds) -> Trajectory:
    """Return straight lines between the waypoints, each from rest to rest."""
    points, visits = without_repeats(waypoints)
    if len(points) == 1:
        return Trajectory.hold(points[0]).with_times(np.zeros(len(waypoints)))
    durations = rest_durations(np.diff(points, axis=0), bounds)
    if not durations.all():
        raise InputError("give times, or a velocity, acceleration or jerk limit for each joint")
    check_duration(durations.max())
    states = np.zeros((len(points), STATE_ORDERS, points.shape[1]))
    states[:, POSITION] = points
    pieces = np.empty((len(durations), MAX_DEGREE + 1, points.shape[1]))
    join_states(states[:-1], states[1:], durations, pieces)
    breakpoints = cumulative_sum(durations)
    return drop_empty_pieces(breakpoints, pieces, breakpoints[visits])


def from_state(waypoints: Array, first: Array, last: Array, bounds: Bounds) -> Trajectory | None:
    """Return one curve between two states that may be moving, or None if none fits the limits."""
    points, visits = without_repeats(waypoints)
    if len(points) <= 2:
        piece = shortest_piece(first, last, bounds)
        if len(points) == 1:
            visits[-1] = 1
        return piece and piece.with_times(piece.breakpoints[visits])
    durations = rest_durations(np.diff(points, axis=0), bounds)
    if not durations.all():
        return None
    check_duration(durations.max())
    times = _optimised(points, 0.7 * durations, first, last, bounds).breakpoints
    rates = abs(np.array((first, last))[:, VELOCITY:]).max(axis=0) * (1 + 1e-9)
    most = rates.clip(bounds.aim[HIGH, VELOCITY:], bounds.tolerant[HIGH, VELOCITY:])
    aim = bounds.aim.copy()
    aim[:, VELOCITY:] = -most, most

    def fitting(stretch: float) -> Trajectory | None:
        curve = curve_at_times(points, stretch * times, first, last, bounds)
        return curve if stays_within(curve, aim) else None

    long = next((stretch for stretch in _STRETCHES if fitting(stretch)), None)
    if long is None:
        return None
    short = long / 2
    for _ in range(10):
        middle = (short + long) / 2
        short, long = (short, middle) if fitting(middle) else (middle, long)
    return curve_at_times(points, long * times, first, last, bounds).with_times(
        long * times[visits]
    )


def _optimised(
    waypoints: Array, guess: Array, first: Array, last: Array, bounds: Bounds
) -> Trajectory:
    optimizer = SegmentTimeOptimizer(waypoints, first, last, bounds)

    durations = optimizer.optimize(guess, *_dense_guesses(waypoints, bounds))
    curves: list[Trajectory] = []
    for _ in range(_RESHAPINGS):  # each raises the peaks next to it, so the times are chosen again
        if curves:
            durations = optimizer.optimize(durations)
        before = optimizer.kept
        curve = curve_at_times(waypoints, cumulative_sum(durations), first, last, None)
        curve, optimizer.kept = limit_overshoot(curve, last, bounds.exact[:, :VELOCITY], before)
        if optimizer.kept is before:
            return curve
        curves.append(curve)
    return min(curves, key=lambda curve: curve.duration * time_scale(curve, bounds))


def _dense_guesses(waypoints: Array, bounds: Bounds) -> list[Array]:
    """Guess the durations of dense samples by path parameterization, which saves a long search."""
    if len(waypoints) < _DENSE_COUNT or not np.isfinite(bounds.aim[HIGH, ACCELERATION]).all():
        return []
    moves = np.diff(waypoints, axis=0)
    lengths = np.linalg.norm(moves, axis=1)
    if np.median((moves[1:] * moves[:-1]).sum(axis=1) / (lengths[1:] * lengths[:-1])) < 0.9:
        return []
    from scipy.interpolate import CubicSpline

    knots = cumulative_sum(lengths)
    return [
        np.diff(PathParameterizer(CubicSpline(knots, waypoints), knots, bounds, None).fastest()[0])
    ]


def without_repeats(waypoints: Array) -> tuple[Array, IntArray]:
    """Return the waypoints without direct repeats, and each given waypoint's index among them."""
    is_new = np.append(True, abs(np.diff(waypoints, axis=0)).max(axis=1) > SAME_WAYPOINT)
    return waypoints[is_new], is_new.cumsum() - 1
