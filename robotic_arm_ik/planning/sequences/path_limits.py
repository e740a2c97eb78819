"""What limits the motion along a leg, on each cell of a grid of its distance s."""

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.planning.sequences.legs import Leg
from robotic_arm_ik.trajectory.bounds import HEADROOM, HIGH, VELOCITY
from robotic_arm_ik.trajectory.cells import even_cuts
from robotic_arm_ik.trajectory.parameterization.averaged_law import CellLimits
from robotic_arm_ik.trajectory.torque_check import USABLE, TorqueLimits

JOINTS, TOOL = 0, 1  # the columns of the slowness: what the joints allow, and what was asked for

# The shares of the limits that are planned for. The rest is for what the grid and the fit miss.
_VELOCITY_SHARE, _ACCELERATION_SHARE, _RAMP_JERK_SHARE, _PATH_JERK_SHARE = 0.998, 0.98, 0.7, 0.85
_BEND_SHARE = 0.98  # of the acceleration, so that some is left to change the speed
_FASTEST, _HARDEST = 100.0, 1e4  # m/s and m/s², so that a stretch where no joint moves takes time
_CELL, _SMALLEST_CELL = 0.005, 1e-7  # m
_FEWEST_CELLS, _MOST_IN_A_PIECE = 100, 200
_NEXT_TO_A_STOP = 2.0 ** np.arange(-10, 0)  # of a cell
_RATE_STEP, _MOST_FOR_RATE = 0.008, 48


class PathLimits:
    """The limits of the joints, and the speeds asked for, as limits on s′ and s″.

    Attributes:
        grid: The cells' ends.
        parts: For each cell, the index of its step in the leg.
        rates: The tool's travel for each unit of s, in each cell.
        longest_window: No jerk limit gains from building up the acceleration for longer, in s.
    """

    def __init__(self, leg: Leg) -> None:
        self.grid, self.rates = grid, rates = _grid_and_rates(leg)
        self.parts = parts = _parts(leg, grid)
        of_steps = np.array([step.context.bounds.aim[HIGH, VELOCITY:] for step in leg.steps])
        velocity, acceleration, self._jerk = of_steps[parts].swapaxes(0, 1)
        self._acceleration = _ACCELERATION_SHARE * acceleration
        speed, fastest, hardest = leg.tool_limits[parts].T

        states = leg.path.states(grid, 3)
        self._slopes = _cell_maxima(states[1])
        self._other_slopes, other_bends = _other_columns(
            leg.steps[0].context.torque, states, hardest
        )
        self._bends = np.hstack((_cell_maxima(states[2]) / self._acceleration, other_bends))
        slowness = (self._slopes / (_VELOCITY_SHARE * velocity)).max(axis=1)
        slowness = np.maximum(slowness, np.sqrt(self._bends.max(axis=1) / _BEND_SHARE))
        if has_jerk_limit := np.isfinite(self._jerk).any():
            twists = abs(leg.path((grid[:-1] + grid[1:]) / 2, 3)) / (_PATH_JERK_SHARE * self._jerk)
            slowness = np.maximum(slowness, np.cbrt(twists.max(axis=1)))
        asked = np.maximum(rates / speed, 1 / fastest)
        self._slowness = np.column_stack((slowness.clip(min=1 / _FASTEST), asked))
        self.longest_window = 0.0
        if has_jerk_limit:
            peaks = self._slopes / self._slowness.max(axis=1, keepdims=True)
            build_up = np.minimum(self._acceleration / self._jerk, np.sqrt(peaks / self._jerk))
            self.longest_window = 2 * float(build_up.max())

    def for_window(self, window: float) -> CellLimits:
        """The limits for a law whose acceleration may reverse within `window` s."""
        ramps = np.minimum(self._acceleration, _RAMP_JERK_SHARE * self._jerk * window / 2)
        slopes = np.hstack((self._slopes / ramps, self._other_slopes))
        return CellLimits(slopes, self._bends, self._slowness)


def _other_columns(
    torque: TorqueLimits | None, states: Array, hardest: Array
) -> tuple[Array, Array]:
    """More slopes and bends: one column for the cap on s″, and one for each effort limit."""
    slopes = 1 / hardest.clip(max=_HARDEST)[:, None]
    if torque is not None:
        inertia, centrifugal, gravity = map(_cell_maxima, torque.path_terms(*states))
        if (gravity < HEADROOM * torque.efforts).all():  # or else validation refuses the move
            room = _ACCELERATION_SHARE * (USABLE * torque.efforts - gravity)
            return np.hstack((slopes, inertia / room)), np.hstack((0 * slopes, centrifugal / room))
    return slopes, 0 * slopes


def _grid_and_rates(leg: Leg) -> tuple[Array, Array]:
    """A grid on which the tool's rate is nearly constant in each cell where a speed is held."""
    knots = leg.path.breakpoints
    knots = np.append(knots[:-1][np.diff(knots) > _SMALLEST_CELL / 10], knots[-1])
    knots[0] = 0.0
    counts = np.diff(knots) / min(_CELL, knots[-1] / _FEWEST_CELLS)
    grid = even_cuts(knots, counts.clip(2, _MOST_IN_A_PIECE))
    changes = np.pad(abs(np.diff(np.log(_tool_rates(leg, grid) + 1e-6))), 1)
    counts = np.maximum(changes[:-1], changes[1:]) * np.isfinite(leg.speeds[_parts(leg, grid)])
    counts = np.minimum(counts / _RATE_STEP, np.diff(grid) / _SMALLEST_CELL)
    grid = _graded(even_cuts(grid, counts.clip(max=_MOST_FOR_RATE)))
    return grid, _tool_rates(leg, grid)


def _graded(grid: Array) -> Array:
    """Cut cells until they grow gradually away from blends and stops, for short ramps."""
    first, last = grid[1] * _NEXT_TO_A_STOP, grid[-1] - (grid[-1] - grid[-2]) * _NEXT_TO_A_STOP
    grid = np.unique(np.hstack((grid, first, last)))
    while True:
        widths = np.diff(grid)
        padded = np.hstack((np.inf, widths, np.inf))
        too_wide = widths > 3 * np.minimum(padded[:-2], padded[2:]).clip(min=_SMALLEST_CELL)
        if not too_wide.any():
            return grid
        grid = even_cuts(grid, 1.0 + too_wide)


def _tool_rates(leg: Leg, grid: Array) -> Array:
    positions = leg.steps[0].solver.arm.fk(leg.path(grid))[:, :3, 3]
    rates = np.linalg.norm(np.diff(positions, axis=0), axis=1) / np.diff(grid)
    return np.where(abs(rates - 1) < 0.003, 1.0, rates)  # no ripple where s is the tool's travel


def _parts(leg: Leg, grid: Array) -> IntArray:
    return leg.ends[:-1].searchsorted((grid[:-1] + grid[1:]) / 2)


def _cell_maxima(values: Array) -> Array:
    return np.maximum(abs(values[:-1]), abs(values[1:]))
