"""Keeps a curve from overshooting between waypoints: past a limit, or past those waypoints.

A piece lies in the hull of its Bézier points, and those next to a waypoint move toward it as the
derivatives there shrink. So a joint that overshoots has its derivatives scaled down, at the two
ends of that piece, until those points are inside. The curve stays continuous up to jerk.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import (
    ACCELERATION,
    JERK,
    VELOCITY,
)
from robotic_arm_ik.trajectory.limit_check import overshoots_of
from robotic_arm_ik.trajectory.polynomial import STATE_ORDERS, join_states
from robotic_arm_ik.trajectory.trajectory import Trajectory

# The second to fourth Bézier points of a unit piece, less the first, from its start state.
_BEZIER = np.array([[0, 1 / 7, 0, 0], [0, 2 / 7, 1 / 42, 0], [0, 3 / 7, 3 / 42, 1 / 210]])


def limit_overshoot(
    curve: Trajectory, end: Array, ranges: Array, kept: Array | None = None
) -> tuple[Trajectory, Array | None]:
    """Return a degree-7 curve inside the ranges, and the factors on its states.

    `ranges` is the lowest and highest position, as (2, 1, dof), or (2, pieces, dof) for each piece.
    The factors, (waypoints, 4, dof), are None if nothing was scaled. `kept` gives factors to apply
    in any case. The states at the curve's ends never change, so a moving end may still overshoot.
    """
    ranges = np.broadcast_to(ranges, (2, len(curve.coefficients), curve.dof))
    if kept is None and not overshoots_of(curve, ranges).any():
        return curve, None
    breakpoints, durations = curve.breakpoints, np.diff(curve.breakpoints)
    states = curve.states(breakpoints).swapaxes(0, 1).copy()
    states[-1] = end
    kept = np.ones_like(states) if kept is None else kept
    safe = kept.copy()
    safe[1:-1] *= _safe_shares((kept * states)[1:-1], durations, ranges)
    pieces = np.empty_like(curve.coefficients)
    while True:  # a cut may make the next piece overshoot
        cut = kept * states
        join_states(cut[:-1], cut[1:], durations, pieces)
        is_cut = kept.min(axis=1, keepdims=True) < 1
        coefficients = np.where(is_cut[:-1] | is_cut[1:], pieces, curve.coefficients)
        result = Trajectory.trusted(breakpoints, coefficients, curve.times)
        overshoots = np.pad(overshoots_of(result, ranges) != 0, ((1, 1), (0, 0)))[:, None]
        to_cut = (overshoots[:-1] | overshoots[1:]) & (kept > safe)
        if not to_cut.any():
            return result, kept
        kept = np.where(to_cut, safe, kept)


def _safe_shares(states: Array, durations: Array, ranges: Array) -> Array:
    """How much of each inner state keeps the Bézier points on both its sides inside.

    Acceleration comes first: a joint that turns round at its limit needs that, and no velocity.
    """
    sides = np.column_stack((durations[1:], -durations[:-1]))[:, :, None, None]
    weights = (_BEZIER * sides ** np.arange(STATE_ORDERS)).reshape(len(states), 6, STATE_ORDERS)
    low, high = np.stack((ranges[:, 1:], ranges[:, :-1]), axis=2).repeat(len(_BEZIER), axis=2)
    shares, points = np.ones_like(states), states[:, :VELOCITY]
    for orders in ([ACCELERATION], [VELOCITY, JERK]):
        offsets = weights[:, :, orders] @ states[:, orders]
        room = np.where(offsets > 0, high - points, points - low).clip(min=0.0)
        share = np.divide(room, abs(offsets), out=np.ones_like(room), where=abs(offsets) > room)
        shares[:, orders] = share = share.min(axis=1, keepdims=True)
        points = points + share * offsets
    return shares
