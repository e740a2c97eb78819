"""A time law s(t) with continuous acceleration that keeps a speed ceiling wherever it can.

The quickest law is averaged over a window of time. Averaging mixes each place with its neighbours,
so each cell's limits are first spread to all that the window sees from it. What holds at every
instant of the window also holds for the mean.
"""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.trajectory.inputs import check_duration, cumulative_sum
from robotic_arm_ik.trajectory.parameterization.parameterizer import forward_backward_pass
from robotic_arm_ik.trajectory.polynomial import piece_index
from robotic_arm_ik.trajectory.trajectory import Trajectory

_REACH = 0.55  # of the window, to each side


class CellLimits(NamedTuple):
    """What limits the motion in each cell of a grid of s. Larger values are stricter.

    In every column, slope · |s″| + bend · s′² ≤ 1, and slowness · s′ ≤ 1.
    """

    slopes: Array  # (cells, n)
    bends: Array  # (cells, n)
    slowness: Array  # (cells, m)


class AveragedLaw:
    """s(t) from rest at the grid's first point to rest at its last.

    Attributes:
        window: The time over which the quickest law is averaged, in s.
        limits: The limits after spreading.
        speeds: s′ at each grid point, before averaging.
    """

    def __init__(self, grid: Array, limits: CellLimits, window: float) -> None:
        self._grid, self.window = grid, window
        speeds = _highest_speeds(grid, limits)
        reaches = _REACH * window * np.maximum(speeds[:-1], speeds[1:])
        self.limits = CellLimits(*(values.copy() for values in limits))
        for values, spread in zip(limits, self.limits):
            _spread(grid, reaches, values, spread)
        self.speeds = speeds = _highest_speeds(grid, self.limits)
        widths = np.diff(grid)
        times = cumulative_sum(2 * widths / (speeds[:-1] + speeds[1:]))
        check_duration(times[-1] + window)
        pieces = np.column_stack((grid[:-1], speeds[:-1], np.diff(speeds**2) / (4 * widths)))
        self._quickest = Trajectory.trusted(times, pieces.reshape(-1, 3, 1))
        self.duration = float(times[-1] + window)

    def states(self, times: Array) -> Array:
        """Return s, s′ and s″ at these times, as (3, n)."""
        law, states = self._quickest, np.empty((3, len(times)))
        states[1:] = (law.states(times, 2) - law.states(times - self.window, 2))[:, :, 0]
        states[1:] /= self.window
        _fill_means(law.breakpoints, law.coefficients, self._grid, self.window, times, states[0])
        return states

    def times_at(self, s: Array) -> Array:
        """Return about when the law passes these values of s."""
        times = np.hstack((0.0, self._quickest.breakpoints + self.window / 2, self.duration))
        return np.interp(s, np.maximum.accumulate(self.states(times)[0]), times)


def _highest_speeds(grid: Array, limits: CellLimits) -> Array:
    slowness, squares = limits.slowness.max(axis=1), np.zeros(len(grid))
    squares[1:-1] = np.maximum(slowness[:-1], slowness[1:]) ** -2
    forward_backward_pass(np.diff(grid), limits.slopes, limits.bends, squares)
    return np.sqrt(squares)


@kernel
def _spread(grid: Array, reaches: Array, values: Array, spread: Array) -> None:
    """Raise `spread` to each cell's values, in all cells within its reach."""
    for cell in range(len(reaches)):
        for column in range(values.shape[1]):
            value = values[cell, column]
            for side in (-1, 1):
                edge = side * grid[cell + (side > 0)] + reaches[cell]
                other = cell + side
                while 0 <= other < len(reaches) and side * grid[other + (side < 0)] < edge:
                    reaches_further = side * grid[other + (side > 0)] + reaches[other] >= edge
                    if reaches_further and values[other, column] >= value:
                        break
                    spread[other, column] = max(spread[other, column], value)
                    other += side


@kernel
def _fill_means(
    breakpoints: Array, pieces: Array, grid: Array, window: float, times: Array, means: Array
) -> None:
    """Average s over the window before each time. One running integral would round too coarsely."""
    for sample in range(len(times)):
        end = times[sample]
        cell = piece_index(breakpoints, end - window)
        origin = grid[cell]
        total = (grid[-1] - origin) * max(end - breakpoints[-1], 0.0)
        while cell < len(pieces) and breakpoints[cell] < end:
            t0 = max(end - window - breakpoints[cell], 0.0)
            t1 = min(end, breakpoints[cell + 1]) - breakpoints[cell]
            linear = pieces[cell, 1, 0] * (t0 + t1) / 2
            square = pieces[cell, 2, 0] * (t0 * t0 + t0 * t1 + t1 * t1) / 3
            total += (grid[cell] - origin + linear + square) * (t1 - t0)
            cell += 1
        means[sample] = origin + total / window
