"""Chooses the times of a controller's points, so that it keeps the limits and the path."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.extrema import joint_fits, new_stack
from robotic_arm_ik.trajectory.hermite import fit_piece
from robotic_arm_ik.trajectory.inputs import MAX_POINTS, cumulative_sum
from robotic_arm_ik.trajectory.polynomial import derivative_at, piece_index
from robotic_arm_ik.trajectory.trajectory import Trajectory

PATH_TOLERANCE = 1e-6


def point_times(trajectory: Trajectory, allowed: Array, orders: int, spacing: float) -> Array:
    """Return times, in whole nanoseconds, for points that each have `orders` derivatives.

    They are at least `spacing` s apart. An interval longer than twice that stays within the
    bounds array `allowed`; a shorter one may not.
    """
    _check_total(len(trajectory.breakpoints))
    knots = _spread(trajectory.breakpoints.round(9), spacing)
    counts = np.empty(len(knots) - 1)
    curve = trajectory.breakpoints, trajectory.coefficients
    states, fitted = np.empty((2, orders, trajectory.dof)), np.empty((2 * orders, trajectory.dof))
    _count_parts(*curve, knots, allowed, spacing, new_stack(), states, fitted, counts)
    total = int(counts.sum()) + 1
    _check_total(total)
    return np.interp(np.arange(total), cumulative_sum(counts), knots).round(9)


def _check_total(total: int) -> None:
    if total > MAX_POINTS:
        raise InputError(f"the move needs {total} points; the limit is {MAX_POINTS}: split it")


def _spread(times: Array, spacing: float) -> Array:
    """Delay times that are too close. Dropping them would let an interval span a breakpoint."""
    if (times[1:] - times[:-1] >= spacing).all():
        return times
    kept = [0.0]
    for time in times.tolist():
        if time > kept[-1]:
            kept.append(max(time, round(kept[-1] + spacing, 9)))
    return np.array(kept)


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
    knots: Array,
    bounds: Array,
    spacing: float,
    stack: Array,
    states: Array,
    fitted: Array,
    counts: Array,
) -> None:
    """Count the equal parts that each interval between knots must be cut into."""
    for index in range(len(counts)):
        duration = knots[index + 1] - knots[index]
        within = piece_index(breakpoints, knots[index] + duration / 2)
        piece, begin = coefficients[within], knots[index] - breakpoints[within]
        count, part = 1, 0
        while part < count and duration / count > 2 * spacing:
            step = duration / count
            for side in range(2):
                for order in range(states.shape[1]):
                    for joint in range(states.shape[2]):
                        t = begin + (part + side) * step
                        states[side, order, joint] = derivative_at(piece, joint, order, t)
            fit_piece(states[0], states[1], step, fitted)
            fits = _is_on_path(piece, begin + part * step, step, fitted)
            for joint in range(states.shape[2]):
                fits = fits and joint_fits(fitted, step, joint, bounds, stack)
            if fits:
                part += 1
            else:
                count, part = count + 1 + count // 4, 0
        counts[index] = count
