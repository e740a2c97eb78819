"""Keeps a curve from swinging past a position limit between waypoints.

A piece lies in the hull of its Bézier points, and those next to a waypoint move toward it as the
derivatives there shrink. So a joint that swings out has its derivatives scaled down, at the two
ends of that piece, until those points are inside. The curve stays continuous up to jerk.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import HIGH, LOW, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.extremes import mark_swings, new_stack
from robotic_arm_ik.trajectory.polynomial import join_states
from robotic_arm_ik.trajectory.trajectory import Trajectory

# The second to fourth Bézier points of a unit piece, less the first, from v, a and j.
_BEZIER = np.array([[1 / 7, 0, 0], [2 / 7, 1 / 42, 0], [3 / 7, 3 / 42, 1 / 210]])


def reshaped(curve: Trajectory, end: Array, bounds: Bounds) -> tuple[Trajectory, Array | None]:
    """A degree-7 curve without swings, and the share kept of each waypoint's derivatives, if cut.

    The derivatives at the curve's ends are never changed, so a moving end may still swing out.
    """
    swings = _swings(curve, bounds)
    if not swings.any():
        return curve, None
    breakpoints, durations = curve.breakpoints, np.diff(curve.breakpoints)
    states = curve.states(breakpoints).swapaxes(0, 1).copy()
    states[-1] = end
    safe = np.ones((len(states), curve.dof))
    safe[1:-1] = np.minimum(
        _safe_share(states[1:-1], durations[1:], bounds),
        _safe_share(states[1:-1], -durations[:-1], bounds),
    )
    kept = np.ones_like(safe)
    pieces = np.empty_like(curve.coefficients)
    result = curve
    while True:  # a cut may make the next piece swing
        padded = np.pad(swings > 0, ((1, 1), (0, 0)))
        to_cut = (padded[:-1] | padded[1:]) & (kept > safe)
        if not to_cut.any():
            return result, kept
        kept[to_cut] = safe[to_cut]
        states[:, VELOCITY:] *= np.where(to_cut, safe, 1.0)[:, None]
        join_states(states[:-1], states[1:], durations, pieces)
        is_changed = (kept[:-1] < 1) | (kept[1:] < 1)
        coefficients = np.where(is_changed[:, None], pieces, curve.coefficients)
        result = Trajectory.trusted(breakpoints, coefficients, curve.times)
        swings = _swings(result, bounds)


def _swings(curve: Trajectory, bounds: Bounds) -> Array:
    swings = np.empty((len(curve.coefficients), curve.dof))
    mark_swings(curve.breakpoints, curve.coefficients, bounds.aim, new_stack(), swings)
    return swings


def _safe_share(states: Array, durations: Array, bounds: Bounds) -> Array:
    """How much of each state's derivatives keeps its Bézier points, on one side, inside."""
    powers = durations[:, None, None] ** np.arange(1, 4)[:, None]
    offsets = _BEZIER @ (states[:, VELOCITY:] * powers)
    positions = states[:, :VELOCITY]
    low, high = bounds.exact[LOW, POSITION], bounds.exact[HIGH, POSITION]
    room = np.where(offsets > 0, high - positions, positions - low).clip(min=0.0)
    shares = np.divide(room, abs(offsets), out=np.ones_like(room), where=abs(offsets) > room)
    return shares.min(axis=1)
