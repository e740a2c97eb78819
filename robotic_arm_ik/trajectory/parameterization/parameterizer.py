"""Time parameterization: runs a given path as fast as the limits allow at each point of it.

A forward and a backward pass give the highest speeds at which velocity and acceleration fit. For
a smooth profile, the result s(t) is then averaged over a window of time. Where the averaging
breaks a limit, as at the bottom of a slow-down, the passes run again with lower limits there.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.trajectory.bounds import HIGH, JERK, LOW, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.inputs import check_duration, cumulative_sum

# The uniform degree-7 B-spline at its knots. Averaging by it last makes the law such a spline.
_B_SPLINE = np.array([1, 120, 1191, 2416, 1191, 120, 1]) / 5040
_ATTEMPTS = 8
_EASINGS = 0.6 ** np.arange(1, 10)
_GOOD_ENOUGH = 1.015
_SPREAD = 3  # samples around one that breaks a limit
_TINY = 1e-12

# Takes rows of the path, and gives the least time for each step, as a tool speed sets it.
StepTimes = Callable[[Array], Array]


class Path(Protocol):
    def __call__(self, s: Array, derivative: int = 0, /) -> Array: ...


@dataclass(order=True)
class _Attempt:
    duration: float  # once it is scaled to the limits
    step: float = field(compare=False)
    s: Array = field(compare=False)


class PathParameterizer:
    """Finds s(t) for a path q(s), on a grid of values of s."""

    def __init__(
        self, path: Path, grid: Array, bounds: Bounds, min_step_times: StepTimes | None
    ) -> None:
        self._path, self.grid, self._bounds, self._min_step_times = (
            path,
            grid,
            bounds,
            min_step_times,
        )
        self._steps = np.diff(grid)
        most_v, most_a, _ = bounds.aim[HIGH, VELOCITY:]
        slope, bend = (_cell_maxima(abs(path(grid, order))) for order in (1, 2))
        self._slopes, self._bends = slope / most_a, bend / most_a
        slowness = np.maximum((slope / most_v).max(axis=1), np.sqrt(self._bends.max(axis=1) / 0.9))
        if min_step_times is not None:
            slowness = np.maximum(slowness, min_step_times(path(grid)) / self._steps)
        self._max_squared_speeds = _cell_maxima(np.pad(slowness, 1)).clip(min=_TINY) ** -2
        self._max_squared_speeds[[0, -1]] = 0.0
        self._slowing, self._easing = np.ones(len(grid)), 1.0

    def slow_down(self, s: Array, needed: Array) -> None:
        """Lower the limits where a curve broke them: by `needed[i]` from `s[i]` to `s[i + 1]`."""
        self._slowing *= self._on_grid(s, _cell_maxima(np.pad(needed, 1)), _SPREAD)

    def positions(self, s: Array) -> Array:
        exact = self._bounds.exact
        return self._path(s).clip(exact[LOW, POSITION], exact[HIGH, POSITION])

    def fastest(self, slowing: Array | None = None, easing: float = 1.0) -> tuple[Array, Array]:
        """The time and the speed at each grid point.

        `slowing` stretches time locally; `easing` is the share of the acceleration for ramps.
        """
        slowing = self._slowing if slowing is None else slowing
        squares, slopes, bends = self._max_squared_speeds.copy(), self._slopes / easing, self._bends
        squares /= slowing**2
        cells = _cell_maxima(slowing)[:, None] ** 2
        forward_backward_pass(self._steps, slopes * cells, bends * cells, squares)
        speeds = np.sqrt(squares)
        times = cumulative_sum(2 * self._steps / (speeds[:-1] + speeds[1:]))
        check_duration(times[-1])
        return times, speeds

    def smoothed(self, taps: int) -> tuple[float, Array]:
        """A time step, of which the window spans `taps`, and the smooth law's s at each.

        Under a jerk limit, gentler ramps need a shorter window, and may so be quicker.
        """
        best = min(self._attempts(taps, self._easing))
        is_first = (self._slowing == 1).all()
        for easing in _EASINGS if is_first and self._bounds.aim[HIGH, JERK].min() < np.inf else ():
            eased = min(self._attempts(taps, easing))
            if not eased < best:
                break
            best, self._easing = eased, easing
        return best.step, best.s

    def _attempts(self, taps: int, easing: float) -> Iterator[_Attempt]:
        slowing = self._slowing.copy()
        times, speeds = self.fastest(None, easing)
        window = self._window(times, speeds)
        weights = np.convolve(np.full(taps, 1 / taps), _B_SPLINE)
        for _ in range(_ATTEMPTS):
            count = min(math.ceil(times[-1] / window * taps), 4 * taps * len(self.grid))
            step = times[-1] / count
            ticks = step * np.arange(count + 1)
            rough = np.pad(self._at(ticks, times, speeds), len(weights) - 1, "edge")
            s = np.convolve(rough, weights, "valid")
            s[[0, -1]] = self.grid[[0, -1]]
            needed = self._needed_slowing(s, step)
            yield _Attempt(needed.max() * step * len(s), step, s)
            if needed.max() < _GOOD_ENOUGH:
                return
            slowing *= self._on_grid(s, needed, len(weights))
            times, speeds = self.fastest(slowing, easing)

    def _on_grid(self, s: Array, needed: Array, width: int) -> Array:
        """Spread the slowing that each s needs over `width` samples, and move it to the grid."""
        from scipy.ndimage import maximum_filter1d

        nearby = maximum_filter1d(needed, width, mode="nearest")
        slowing = np.interp(self.grid, s, nearby)
        cell = self.grid[1:-1].searchsorted(s)
        for end in (cell, cell + 1):  # a slow spot may lie wholly between two grid points
            np.maximum.at(slowing, end, needed)
        return slowing.clip(1.0, 3.0)

    def _window(self, times: Array, speeds: Array) -> float:
        """Choose a window that keeps the jerk limit and spreads each ramp, yet is short."""
        _, most_a, most_j = self._bounds.aim[HIGH, VELOCITY:]
        ramps = self._slopes * abs(np.diff(speeds) / np.diff(times))[:, None]
        for_jerk = (2 * ramps * most_a / most_j).max()
        ramp_time = (self._slopes * _cell_maxima(speeds)[:, None]).max()
        return float(max(min(for_jerk, 2 * times[-1]), 0.3 * ramp_time, 2 * times[-1] / len(times)))

    def _at(self, ticks: Array, times: Array, speeds: Array) -> Array:
        cell = (times.searchsorted(ticks, "right") - 1).clip(max=len(times) - 2)
        t, change = ticks - times[cell], np.diff(speeds) / np.diff(times)
        return self.grid[cell] + t * (speeds[cell] + t * change[cell] / 2)

    def _needed_slowing(self, s: Array, step: float) -> Array:
        """By finite differences, the factor that would bring each sample to its limits."""
        rows = self.positions(s)
        needed = np.zeros(len(s))
        if self._min_step_times is not None:
            needed[1:] = self._min_step_times(rows) / step
        for order, most in enumerate(self._bounds.aim[HIGH, VELOCITY:], 1):
            rows = np.diff(rows, axis=0) / step
            part = needed[order // 2 :][: len(rows)]
            np.maximum(part, (abs(rows) / most).max(axis=1) ** (1 / order), out=part)
        return needed


def _cell_maxima(values: Array) -> Array:
    return np.maximum(values[:-1], values[1:])


@kernel
def forward_backward_pass(steps: Array, slopes: Array, bends: Array, squares: Array) -> None:
    """Lower the squared speeds s′², in place, until the acceleration fits in every cell.

    That is, slope · |s″| + bend · s′² ≤ 1 for each joint. `slopes` is |dq/ds| and `bends` is
    |d²q/ds²|, both divided by the acceleration limit, and `steps` is each cell's width in s.
    """
    cells = len(steps)
    for turn in range(2 * cells):
        cell = turn if turn < cells else 2 * cells - 1 - turn
        known, reached = (cell, cell + 1) if turn < cells else (cell + 1, cell)
        for joint in range(slopes.shape[1]):
            slope, twice = slopes[cell, joint], 2 * steps[cell]
            weight = slope + twice * bends[cell, joint]
            if weight > 0.0:
                squares[reached] = min(squares[reached], (slope * squares[known] + twice) / weight)
