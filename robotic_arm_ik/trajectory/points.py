"""Trajectories as the timed points that joint_trajectory_controller takes, and back."""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.bounds import (
    ACCELERATION,
    HEADROOM,
    HIGH,
    LOW,
    POSITION,
    POSITION_TOLERANCE,
    VELOCITY,
    Bounds,
)
from robotic_arm_ik.trajectory.extremes import joint_fits, new_stack
from robotic_arm_ik.trajectory.inputs import as_rows, as_times, check_count, times_of
from robotic_arm_ik.trajectory.limit_check import jumps, widened
from robotic_arm_ik.trajectory.polynomial import derivative_at
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_POINTS = 100_000
PATH_TOLERANCE = 1e-6

_AT_REST = 1e-6
_SMALLEST_STEP = 1e-5  # in acceleration
_SHORTEST_PART = 2e-4
# Between points closer than this, the rounding of their positions would swamp the motion.
_SHORTEST_CUBIC, _SHORTEST_QUINTIC = 1e-6, 1e-4


class Points(NamedTuple):
    """Times (n,) from 0, and values (n, dof)."""

    times: Array
    positions: Array
    velocities: Array | None = None
    accelerations: Array | None = None


def interpolate(points: Points) -> Trajectory:
    """The controller's curve: linear, cubic with velocities, quintic with accelerations too."""
    check_count(points.positions, "points", MAX_POINTS)
    positions = as_rows(points.positions, "positions")
    times = as_times(points.times, len(positions))
    if times[0] != 0:
        raise InputError(f"the first point must be at time 0, not {times[0]:g}")
    given = [positions]
    if points.velocities is not None:
        given.append(as_array(points.velocities, "velocities", positions.shape))
        if points.accelerations is not None:
            given.append(as_array(points.accelerations, "accelerations", positions.shape))
    if len(times) == 1:
        return Trajectory.hold(positions[0])
    return Trajectory(times, hermite_pieces(times, *given))


def hermite_pieces(times: Array, *derivatives: Array) -> Array:
    """The pieces through positions and, as far as given, velocities and accelerations."""
    pieces = np.empty((len(times) - 1, 2 * len(derivatives), derivatives[0].shape[1]))
    _fit_all(times, np.ascontiguousarray(np.stack(derivatives, axis=1)), pieces)
    return pieces


def controller_points(trajectory: Trajectory, limits: Limits) -> Points:
    """Few points, on whole nanoseconds, whose interpolation keeps the limits and the path.

    There is a point at each breakpoint, and as many between as that takes. Accelerations are
    left out if they step anywhere, as a quintic across a step overshoots.
    """
    _check_total(len(trajectory.breakpoints))
    bounds = Bounds.of(limits, trajectory.dof)
    end = trajectory.state(trajectory.duration)
    if abs(end[VELOCITY]).max() > _AT_REST:
        raise InputError("a controller takes only trajectories that end at rest")
    steps = np.vstack((jumps(trajectory, ACCELERATION), end[ACCELERATION]))
    is_smooth = trajectory.coefficients.shape[1] > 3 and abs(steps).max() < _SMALLEST_STEP
    orders = 3 if is_smooth else 2
    times = _point_times(trajectory, bounds if is_smooth else bounds.up_to(ACCELERATION), orders)
    states = trajectory.states(np.minimum(times, trajectory.duration), orders)
    states[POSITION, -1], states[VELOCITY:, -1] = end[POSITION], 0.0
    inside = states[POSITION].clip(bounds.exact[LOW, POSITION], bounds.exact[HIGH, POSITION])
    np.copyto(states[POSITION], inside, where=abs(inside - states[POSITION]) < POSITION_TOLERANCE)
    return Points(times, *states)


def _check_total(total: int) -> None:
    if total > MAX_POINTS:
        raise InputError(f"the move needs {total} points; the limit is {MAX_POINTS}: split it")


def _point_times(trajectory: Trajectory, bounds: Bounds, orders: int) -> Array:
    # Where the curve itself is beyond a limit, more points cannot help.
    allowed = widened(bounds.tolerant, trajectory)
    allowed[:, VELOCITY:][allowed[:, VELOCITY:] != bounds.tolerant[:, VELOCITY:]] /= HEADROOM
    allowed[:, POSITION] += [[-0.1 * POSITION_TOLERANCE], [0.1 * POSITION_TOLERANCE]]
    breakpoints = trajectory.breakpoints
    counts = np.empty(len(breakpoints) - 1)
    states, fitted = np.empty((2, orders, trajectory.dof)), np.empty((2 * orders, trajectory.dof))
    _count_parts(breakpoints, trajectory.coefficients, allowed, new_stack(), states, fitted, counts)
    total = int(counts.sum()) + 1
    _check_total(total)
    times = np.interp(np.arange(total), times_of(counts), breakpoints).round(9)
    shortest = _SHORTEST_QUINTIC if orders == 3 else _SHORTEST_CUBIC
    if times[-1] < shortest:
        return times[:1]
    crowded = times[1:] - times[:-1] < shortest
    if not crowded.any():
        return times
    kept = [0.0]
    for time in times[times <= times[-1] - shortest]:
        if time - kept[-1] >= shortest:
            kept.append(time)
    return np.array([*kept, times[-1]])


@subroutine
def _fit(start: Array, end: Array, duration: float, piece: Array) -> None:
    """The polynomial of degree 1, 3 or 5 that meets the 1, 2 or 3 rows given at each end."""
    t = duration
    for joint in range(piece.shape[1]):
        piece[0, joint] = start[0, joint]
        slope = (end[0, joint] - start[0, joint]) / t
        if len(start) == 1:
            piece[1, joint] = slope
            continue
        piece[1, joint] = start[1, joint]
        early, late = (slope - start[1, joint]) / t, (end[1, joint] - slope) / t
        if len(start) == 2:
            piece[2, joint], piece[3, joint] = 2 * early - late, (late - early) / t
            continue
        a0, a1 = start[2, joint] / 2, end[2, joint] / 2
        piece[2, joint] = a0
        piece[3, joint] = (6 * early - 4 * late - 3 * a0 + a1) / t
        piece[4, joint] = (7 * late - 8 * early + 3 * a0 - 2 * a1) / (t * t)
        piece[5, joint] = (3 * early - 3 * late - a0 + a1) / (t * t * t)


@kernel
def _fit_all(times: Array, states: Array, pieces: Array) -> None:
    for i in range(len(pieces)):
        _fit(states[i], states[i + 1], times[i + 1] - times[i], pieces[i])


@inlined
def _is_on_path(piece: Array, start: float, duration: float, fitted: Array) -> bool:
    for joint in range(piece.shape[1]):
        for share in (0.3, 0.5, 0.7):
            t = share * duration
            error = derivative_at(fitted, joint, 0, t) - derivative_at(piece, joint, 0, start + t)
            if abs(error) > 0.8 * PATH_TOLERANCE:
                return False
    return True


@kernel
def _count_parts(
    breakpoints: Array,
    coefficients: Array,
    bounds: Array,
    stack: Array,
    states: Array,
    fitted: Array,
    counts: Array,
) -> None:
    """For each piece, into how many equal parts it must be cut."""
    for index in range(len(counts)):
        piece, duration = coefficients[index], breakpoints[index + 1] - breakpoints[index]
        count, part = 1, 0
        while part < count and duration / count > 2 * _SHORTEST_PART:
            step = duration / count
            for side in range(2):
                for order in range(states.shape[1]):
                    for joint in range(states.shape[2]):
                        t = (part + side) * step
                        states[side, order, joint] = derivative_at(piece, joint, order, t)
            _fit(states[0], states[1], step, fitted)
            fits = _is_on_path(piece, part * step, step, fitted)
            for joint in range(states.shape[2]):
                fits = fits and joint_fits(fitted, step, joint, bounds, stack)
            if fits:
                part += 1
            else:
                count, part = count + 1 + count // 4, 0
        counts[index] = count
