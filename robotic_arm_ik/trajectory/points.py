"""Trajectories as the timed points that joint_trajectory_controller takes, and back."""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.bounds import (
    ACCELERATION,
    HIGH,
    JERK,
    LOW,
    POSITION,
    POSITION_TOLERANCE,
    VELOCITY,
    Bounds,
)
from robotic_arm_ik.trajectory.extrema import joint_fits, new_stack
from robotic_arm_ik.trajectory.hermite import fit_piece, hermite_pieces
from robotic_arm_ik.trajectory.inputs import MAX_POINTS, as_rows, as_times, check_count
from robotic_arm_ik.trajectory.limit_check import discontinuities, widen_to_fit
from robotic_arm_ik.trajectory.point_times import point_times
from robotic_arm_ik.trajectory.trajectory import Trajectory

_AT_REST = 1e-6
_SMALLEST_STEP, _SMALLEST_SHARE = 1e-5, 1e-3  # in acceleration; of its limit, for very slow moves
# Between points closer than this, the rounding of their positions would swamp those derivatives.
_SPACING_FOR_ACCELERATION, _SPACING_FOR_JERK = 1e-5, 2e-4
_LEEWAY = 1.0004  # on a rate that the curve itself reaches, which no interpolation would keep


class Points(NamedTuple):
    """The points of a JointTrajectory message, as arrays.

    Args:
        times: (n,) times in s, from 0.
        positions: (n, dof) joint values, in rad or m.
        velocities: (n, dof) in rad/s or m/s, or None.
        accelerations: (n, dof) in rad/s² or m/s², or None.
    """

    times: Array
    positions: Array
    velocities: Array | None = None
    accelerations: Array | None = None


def interpolate(points: Points) -> Trajectory:
    """Build the curve that joint_trajectory_controller runs through the points.

    Args:
        points: Timed points, the first at time 0.

    Returns:
        A trajectory that is linear, cubic with velocities, or quintic with accelerations too.

    Raises:
        InputError: If the shapes differ, the times do not increase, or there are too many points.

    Example:
        >>> interpolate(Points([0, 2], [[0], [1]]))(1.0).tolist()
        [0.5]
    """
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


def controller_points(trajectory: Trajectory, limits: Limits) -> Points:
    """Choose few points, such that a controller's interpolation keeps the limits and the path.

    There is a point at each breakpoint, and as many between as are needed. Accelerations are
    left out if they step anywhere, because a quintic across a step overshoots.

    Args:
        trajectory: A move that ends at rest.
        limits: The limits that the interpolated curve must keep.

    Returns:
        The points, at whole nanoseconds.

    Raises:
        InputError: If the move does not end at rest, or needs too many points.
    """
    bounds = Bounds.of(limits, trajectory.dof)
    end = trajectory.state(trajectory.duration)
    if abs(end[VELOCITY]).max() > _AT_REST:
        raise InputError("a controller takes only trajectories that end at rest")
    steps = np.vstack((discontinuities(trajectory, ACCELERATION), end[ACCELERATION]))
    smallest = np.minimum(_SMALLEST_STEP, _SMALLEST_SHARE * bounds.exact[HIGH, ACCELERATION])
    is_smooth = trajectory.coefficients.shape[1] > 3 and bool((abs(steps) < smallest).all())
    orders = 3 if is_smooth else 2
    allowed = _allowed(trajectory, bounds if is_smooth else bounds.up_to(ACCELERATION))
    spacing = _SPACING_FOR_JERK if allowed[HIGH, JERK].min() < np.inf else _SPACING_FOR_ACCELERATION
    times = point_times(trajectory, allowed, orders, spacing)

    on_curve = trajectory.states(np.minimum(times, trajectory.duration), orders)
    states = on_curve.copy()
    states[POSITION, -1], states[VELOCITY:, -1] = end[POSITION], 0.0
    inside = states[POSITION].clip(bounds.exact[LOW, POSITION], bounds.exact[HIGH, POSITION])
    np.copyto(states[POSITION], inside, where=abs(inside - states[POSITION]) < POSITION_TOLERANCE)

    rates = allowed * _LEEWAY
    rates[LOW, POSITION], rates[HIGH, POSITION] = -np.inf, np.inf
    fitted = np.empty((2 * orders, trajectory.dof))
    _shift_points(times, on_curve, rates, 3 * spacing, new_stack(), fitted, states)
    return Points(times, *states)


def _allowed(trajectory: Trajectory, bounds: Bounds) -> Array:
    """Widen the bounds where the curve itself is beyond them, as more points cannot help there."""
    allowed = widen_to_fit(bounds.tolerant, trajectory)
    allowed[:, VELOCITY:][allowed[:, VELOCITY:] != bounds.tolerant[:, VELOCITY:]] *= _LEEWAY
    allowed[:, POSITION] += [[-0.1 * POSITION_TOLERANCE], [0.1 * POSITION_TOLERANCE]]
    return allowed


@kernel
def _shift_points(
    times: Array,
    on_curve: Array,
    rates: Array,
    short: float,
    stack: Array,
    fitted: Array,
    states: Array,
) -> None:
    """Shift points off the curve until every interval keeps the rate limits.

    It works from the end backward, so that the goal does not move. In an interval shorter than
    `short`, the highest given derivative changes evenly. That is the curve's mean change, so it
    is within the limits. A longer interval that does not fit passes the shift to the one before.
    """
    for i in range(len(times) - 2, -1, -1):
        t, start, end = times[i + 1] - times[i], states[:, i], states[:, i + 1]
        fit_piece(start, end, t, fitted)
        for joint in range(states.shape[2]):
            if joint_fits(fitted, t, joint, rates, stack):
                continue
            q, v = end[POSITION, joint], end[VELOCITY, joint]
            if t > short:
                drift = v - on_curve[VELOCITY, i + 1, joint]
                shift = q - on_curve[POSITION, i + 1, joint] - drift * t
                start[POSITION, joint] = on_curve[POSITION, i, joint] + shift
                start[VELOCITY, joint] += drift
            elif len(states) == 2:
                start[POSITION, joint] = q - t * (start[VELOCITY, joint] + v) / 2
            else:
                a0, a1 = start[ACCELERATION, joint], end[ACCELERATION, joint]
                start[POSITION, joint] = q - t * (v - t * (a0 + 2 * a1) / 6)
                start[VELOCITY, joint] = v - t * (a0 + a1) / 2
