"""Gives a path, or a move on its own path, the quickest timing that keeps the limits."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.bounds import POSITION, Bounds
from robotic_arm_ik.trajectory.cells import even_cuts, piece_sizes, split_at
from robotic_arm_ik.trajectory.parameterization.path_constraints import PathConstraints
from robotic_arm_ik.trajectory.parameterization.time_law import TimeLaw
from robotic_arm_ik.trajectory.snap.curves import stop_at_each
from robotic_arm_ik.trajectory.torque_check import (
    TorqueLimits,
    cells_for_torque,
    first_overload,
    torque_time_scales,
)
from robotic_arm_ik.trajectory.trajectory import Trajectory

# A cell has one s″, where the optimum's changes. The time that this costs grows with how much the
# path's slope changes within a cell.
_SLOPE_CHANGE, _MOST_SLOPE_CHANGE = 0.07, 4.0  # in a cell, and counted for a piece
_FEWEST_CELLS, _MOST_CELLS = 100, 60_000
_END_CUTS = 0.25 ** np.arange(1, 7)  # of a cell at rest, which would otherwise last long
_FREE = 1e12  # a squared speed that no limit is near
_MOST_SPEED_UP = 4.0

_KNOT_SPACING = 0.04  # s; a smooth move takes about three of these to slow down for torque
_FEWEST_SPANS, _MOST_SPANS = 40, 20_000
_CELLS_A_SPAN = 3
_NEAR_BREAKPOINT = 0.02  # of the knots' spacing
_NEARLY_FULL_SPEED = 0.98
_SMOOTH_ENOUGH = 0.997  # leaves torque for the error of a controller's quintics


def quickest_along_path(
    path: Trajectory, bounds: Bounds, torque: TorqueLimits | None
) -> Trajectory | None:
    """Return the time-optimal move, from rest to rest, along a path whose slope has no steps.

    There is none if a pose on the path cannot be held.
    """
    nodes = grid_for(path, cells_for_torque(path) if torque else 1.0)
    near_ends = nodes[1] * _END_CUTS, nodes[-1] - (nodes[-1] - nodes[-2]) * _END_CUTS
    nodes = np.unique(np.concatenate((nodes, *near_ends)))
    ceilings = np.full(len(nodes), _FREE)
    ceilings[[0, -1]] = 0.0
    return _ramped_move(PathConstraints(path, nodes, bounds, torque), ceilings)


def quickest_along_move(move: Trajectory, bounds: Bounds) -> Trajectory:
    """Return the time-optimal move on the path of one that runs from rest to rest."""
    if move.duration == 0:
        return move
    nodes, bounds = grid_for(move), bounds.including(move.coefficients[0, POSITION])
    ceilings = np.full(len(nodes), _MOST_SPEED_UP**2)
    quickest = _ramped_move(PathConstraints(move, nodes, bounds), ceilings)
    return quickest if quickest and quickest.duration < move.duration else move


def slowed_for_torque(
    move: Trajectory, bounds: Bounds, torque: TorqueLimits, is_smooth: bool, starts_at_rest: bool
) -> Trajectory | None:
    """Slow a move that keeps the bounds, on its own path and only where torque needs it.

    Returns:
        The move, or None if a pose on it cannot be held, or it starts too fast to be slowed.
    """
    needed = torque_time_scales(move, torque).max()
    if needed <= (_SMOOTH_ENOUGH if is_smooth else 1.0):
        return move
    if needed == math.inf:
        return None
    bounds = bounds.including(move.coefficients[0, POSITION])
    if is_smooth:
        slowed = _smoothly_slowed(move, bounds, torque, starts_at_rest)
    else:
        nodes = grid_for(move, cells_for_torque(move))
        constraints = PathConstraints(move, nodes, bounds, torque)
        slowed = _ramped_move(constraints, np.ones(len(nodes)), starts_at_rest)
    if slowed is None and (starts_at_rest or needed <= 1):
        return torque.slowed(move, max(needed, 1.0))
    return slowed


def warm_up_torque() -> None:
    """Compile or load all that checking, slowing and braking for torque need."""
    bounds = Bounds.of(Limits(velocity=1.0, acceleration=1.0), 1)
    torque = TorqueLimits(np.full(1, 0.5), lambda q, q_dot, q_ddot: np.array((q_ddot, 0 * q)))
    move = stop_at_each(np.array([[0.0], [0.1]]), bounds)
    first_overload(move, torque)
    slowed_for_torque(move, bounds, torque, is_smooth=True, starts_at_rest=True)
    PathConstraints(move, move.breakpoints, bounds).hardest_braking()


def grid_for(path: Trajectory, fewest: Array | float = 1.0) -> Array:
    """Return nodes that are close where the path bends, with `fewest` cells on each piece."""
    sizes = piece_sizes(path)
    changes = sizes.duration * sizes.acceleration / (sizes.speed + 1e-300)
    counts = np.maximum(changes.clip(max=_MOST_SLOPE_CHANGE) / _SLOPE_CHANGE, fewest)
    counts = np.maximum(counts, sizes.duration * (_FEWEST_CELLS / path.duration))
    return _distinct(even_cuts(path.breakpoints, counts / max(counts.sum() / _MOST_CELLS, 1.0)))


def _distinct(nodes: Array) -> Array:
    """Cutting a piece that is only a rounding error long can repeat a node."""
    return nodes if (nodes[1:] > nodes[:-1]).all() else np.unique(nodes)


def _ramped_move(
    constraints: PathConstraints, ceilings: Array, starts_at_rest: bool = True
) -> Trajectory | None:
    def find_law() -> TimeLaw | None:
        squares = constraints.fastest(ceilings)
        if not (starts_at_rest or _keep_start(squares[:1])):
            return None
        return TimeLaw.ramped(constraints.nodes, squares, constraints.path.breakpoints)

    return constraints.checked_move(find_law, starts_at_rest)


def _smoothly_slowed(
    move: Trajectory, bounds: Bounds, torque: TorqueLimits, starts_at_rest: bool
) -> Trajectory | None:
    spans = min(max(math.ceil(move.duration / _KNOT_SPACING), _FEWEST_SPANS), _MOST_SPANS)
    knots, spacing = np.linspace(0.0, move.duration, spans + 1, retstep=True)
    margin, breakpoints = _NEAR_BREAKPOINT * spacing, move.breakpoints
    is_clear = breakpoints.searchsorted(knots - margin) == breakpoints.searchsorted(knots + margin)
    joins = np.union1d(breakpoints, knots[is_clear])
    counts = np.diff(joins) * (_CELLS_A_SPAN / spacing) - 1e-6
    nodes = _distinct(even_cuts(joins, np.maximum(counts, cells_for_torque(split_at(move, joins)))))
    constraints = PathConstraints(move, nodes, bounds, torque, is_smooth=True)

    def find_law() -> TimeLaw | None:
        points = constraints.smoothed(constraints.fastest(np.ones(len(nodes))), spans)
        if not (starts_at_rest or _keep_start(points[:3])):
            return None
        return TimeLaw.smooth(joins, points, breakpoints)

    return constraints.checked_move(find_law, starts_at_rest)


def _keep_start(squares: Array) -> bool:
    """Put these back to full speed, at which a running move starts, unless they are far from it."""
    if squares.min() < _NEARLY_FULL_SPEED:
        return False
    squares[:] = 1.0
    return True
