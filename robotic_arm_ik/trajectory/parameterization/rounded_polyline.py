"""Times a searched path: straight lines, with a parabola of a given size in each corner.

The quickest speeds along it come from forward and backward passes on a grid. That motion is sampled
at even steps of time, and the samples are the control points of a uniform B-spline. The spline's
derivatives are averages of the samples' differences, so it keeps the limits that they keep.
"""

import math
from functools import cache

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, JERK, VELOCITY, Bounds
from robotic_arm_ik.trajectory.inputs import check_duration, cumulative_sum
from robotic_arm_ik.trajectory.trajectory import Trajectory

_CELLS, _CELLS_A_PIECE = 150, 8
_PASSES = 3
_FEWEST_STEPS, _MOST_STEPS = 24, 4000
_SMALLEST_BLEND = 1e-5  # rad or m
_TINY = 1e-12


def polyline(points: Array) -> Trajectory:
    """Return the straight lines between points (n, dof), one in each unit of the parameter."""
    pieces = np.empty((len(points) - 1, 2, points.shape[1]))
    pieces[:, 0], pieces[:, 1] = points[:-1], points[1:] - points[:-1]
    return Trajectory.trusted(np.arange(float(len(points))), pieces)


def parameterize_rounded(
    points: Array, blends: Array, tolerance: float, bounds: Bounds, is_smooth: bool
) -> Trajectory:
    """Return the move along a polyline with rounded corners, from rest to rest.

    Args:
        points: The waypoints (n, dof), of which no two neighbours are the same.
        blends: How far before and after each inner waypoint its parabola reaches (n - 2,).
            That is at most half of either line.
        tolerance: About how far, in rad or m, smoothing for a jerk limit may leave that path.
        bounds: The limits.
        is_smooth: Whether the move is continuous up to jerk, and not only in velocity.
    """
    path = _rounded(points, blends)
    velocity, acceleration, jerk = bounds.aim[HIGH, VELOCITY:]
    # A ramp of acceleration takes 2a/j, and averaging over a time T moves a point by a·T²/24.
    acceleration = np.minimum(acceleration, np.cbrt(6 * tolerance * jerk**2))
    law = _quickest_law(path, velocity, acceleration)

    longest_step = math.sqrt(tolerance / acceleration.max()) / 2
    count = min(max(math.ceil(law.duration / longest_step), _FEWEST_STEPS), _MOST_STEPS)
    step = law.duration / count
    samples = path.states(law.states(np.linspace(0, law.duration, count + 1), 1).ravel(), 1)[0]
    samples[[0, -1]] = points[[0, -1]]
    taps = max(math.ceil((2 * acceleration / jerk).max() / step), 1)
    degree = JERK + 1 if is_smooth else ACCELERATION
    controls = _held_at_both_ends(_moving_average(samples, taps), degree - 1)
    move = _b_spline(controls, degree, _shortest_step(controls, bounds))
    passed = np.interp(path.times[1:-1], law.coefficients[:, 0, 0], law.breakpoints[:-1]) / step
    middles = (passed + (taps + degree - 2) / 2) * move.breakpoints[1]
    return move.with_times([0.0, *middles, move.duration])


def _rounded(points: Array, blends: Array) -> Trajectory:
    """The path q(s), in lines and parabolas by turns. Its `times` are the waypoints' own s."""
    moves = points[1:] - points[:-1]
    lengths = np.sqrt(np.einsum("ij,ij->i", moves, moves))
    directions, reach = moves / lengths[:, None], np.zeros(len(points))
    room = np.minimum(lengths[:-1], lengths[1:]) * (0.5 - 1e-6)
    reach[1:-1] = np.minimum(np.maximum(blends, _SMALLEST_BLEND), room)
    pieces = np.zeros((2 * len(moves) - 1, 3, points.shape[1]))
    lines, parabolas = pieces[::2], pieces[1::2]
    lines[:, 0], lines[:, 1] = points[:-1] + reach[:-1, None] * directions, directions
    parabolas[:, 0] = points[1:-1] - reach[1:-1, None] * directions[:-1]
    parabolas[:, 1] = directions[:-1]
    parabolas[:, 2] = (directions[1:] - directions[:-1]) / (4 * reach[1:-1, None])
    corners = cumulative_sum(lengths)
    knots = np.column_stack([corners - reach, corners + reach]).ravel()[1:-1]
    return Trajectory.trusted(knots, pieces, corners)


def _quickest_law(path: Trajectory, velocity: Array, acceleration: Array) -> Trajectory:
    """s(t), with a constant s″ in each cell of a grid."""
    spans = path.breakpoints[1:] - path.breakpoints[:-1]
    counts = np.ceil(spans * (_CELLS / path.duration))
    counts[1::2] = np.maximum(counts[1::2], _CELLS_A_PIECE)
    counts[[0, -1]] += 1
    grid = np.interp(np.arange(counts.sum() + 1), cumulative_sum(counts), path.breakpoints)
    widths = grid[1:] - grid[:-1]
    _, slopes, bends = path.states(grid[:-1] + widths / 2, 3)
    squares = np.full(len(grid), np.inf)
    _limit_squared_speeds(widths, slopes, bends, velocity, acceleration, squares)
    speeds = np.sqrt(squares)
    times = cumulative_sum(2 * widths / (speeds[:-1] + speeds[1:]))
    check_duration(times[-1])
    pieces = np.column_stack([grid[:-1], speeds[:-1], (squares[1:] - squares[:-1]) / (4 * widths)])
    return Trajectory.trusted(times, pieces.reshape(-1, 3, 1))


@inlined
def _cap_squared_speeds(
    width: float, slopes: Array, bends: Array, velocity: Array, acceleration: Array
) -> float:
    """The highest s′² in a cell: for the velocity, and for a joint that turns back in it."""
    cap = np.inf
    for joint in range(len(slopes)):
        slope, bend = abs(slopes[joint]), abs(bends[joint])
        cap = min(cap, (velocity[joint] / (slope + bend * width / 2 + _TINY)) ** 2)
        if slope <= bend * width:
            cap = min(cap, acceleration[joint] / (bend + _TINY))
    return cap


@kernel
def _limit_squared_speeds(
    widths: Array, slopes: Array, bends: Array, velocity: Array, acceleration: Array, squares: Array
) -> None:
    """Lower x = s′² at each grid point until all joints keep their limits, from rest to rest.

    In a cell of width h, a joint accelerates by slope · (x₁ − x₀) / 2h + bend · (x₀ + x₁) / 2,
    where `slopes` is dq/ds and `bends` is d²q/ds². So either end's x bounds the other's.
    """
    cells = len(widths)
    squares[0] = squares[cells] = 0.0
    for cell in range(cells):
        cap = _cap_squared_speeds(widths[cell], slopes[cell], bends[cell], velocity, acceleration)
        squares[cell], squares[cell + 1] = min(squares[cell], cap), min(squares[cell + 1], cap)
    for turn in range(2 * _PASSES * cells):
        is_forward = turn // cells % 2 == 0
        cell = turn % cells if is_forward else cells - 1 - turn % cells
        known, reached = (cell, cell + 1) if is_forward else (cell + 1, cell)
        for joint in range(len(velocity)):
            slope = (reached - known) * slopes[cell, joint] / widths[cell]
            bend = bends[cell, joint]
            if abs(slope) > abs(bend):
                most = 2 * acceleration[joint] + abs(slope - bend) * squares[known]
                squares[reached] = min(squares[reached], most / abs(slope + bend))


def _held_at_both_ends(rows: Array, count: int) -> Array:
    return rows[np.arange(-count, len(rows) + count).clip(0, len(rows) - 1)]


def _moving_average(rows: Array, taps: int) -> Array:
    if taps == 1:
        return rows
    sums = np.cumsum(_held_at_both_ends(rows - rows[0], taps), axis=0)
    averages = rows[0] + (sums[taps:-1] - sums[: -taps - 1]) / taps
    averages[-1] = rows[-1]
    return averages


def _shortest_step(controls: Array, bounds: Bounds) -> float:
    """The step of time at which the differences of the control points just keep the limits."""
    step = 0.0
    for order in (VELOCITY, ACCELERATION, JERK):
        controls = controls[1:] - controls[:-1]
        step = max(step, (abs(controls) / bounds.aim[HIGH, order]).max() ** (1 / order))
    return step


def _b_spline(controls: Array, degree: int, step: float) -> Trajectory:
    count = len(controls) - degree
    windows = controls[np.arange(count)[:, None] + np.arange(degree + 1)]
    scaled_basis = _basis(degree) / step ** np.arange(degree + 1)[:, None]
    pieces = scaled_basis @ (windows - windows[:, 1:2])  # differences, so that rest is exact
    pieces[:, 0] += windows[:, 1]
    check_duration(step * count)
    return Trajectory.trusted(np.linspace(0, step * count, count + 1), pieces)


@cache
def _basis(degree: int) -> Array:
    """The matrix from the control points of one piece of a uniform B-spline to its powers."""
    basis = np.zeros((degree + 1, degree + 1))
    for power, point in np.ndindex(basis.shape):
        for knot in range(point, degree + 1):
            sign, choices = (-1) ** (knot - point), math.comb(degree + 1, knot - point)
            basis[power, point] += sign * choices * (degree - knot) ** (degree - power)
        basis[power, point] *= math.comb(degree, power) / math.factorial(degree)
    return basis
