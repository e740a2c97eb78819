"""Times a leg from rest to rest: at each step's own speed, or as fast as the joints allow."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.planning.sequences.legs import Leg
from robotic_arm_ik.planning.sequences.path_limits import JOINTS, PathLimits
from robotic_arm_ik.trajectory.limit_check import piece_time_scales
from robotic_arm_ik.trajectory.parameterization.averaged_law import AveragedLaw, CellLimits
from robotic_arm_ik.trajectory.parameterization.quintic_fit import fit_timed_path
from robotic_arm_ik.trajectory.torque_check import torque_time_scales
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SMOOTH_WINDOW, _SHARP_WINDOW = 0.05, 0.01  # s, over which the acceleration builds up
_WINDOW_STEP = 0.7
_ROUNDS, _NEAR_ENOUGH = 10, 1.003


@dataclass(frozen=True)
class TimedLeg:
    """A leg's trajectory, and how it was timed on each cell of a grid along its path.

    Attributes:
        move: Its `times` are 0, and when each of the leg's steps ends.
        grid: The cells' ends, as values of the path's s.
        times: When the move passes them.
        parts: For each cell, the index of its step in the leg.
        speeds: The tool's speed in each cell, in m/s.
        ceilings: The highest such speed at which the joints could pass each cell.
        window: The time over which those speeds are averaged, in s.
    """

    move: Trajectory
    grid: Array
    times: Array
    parts: IntArray
    speeds: Array
    ceilings: Array
    window: float

    def widened(self, first: int, last: int) -> Array:
        """The times between which the speeds from one grid point to another can be felt."""
        times = self.times[[max(first - 1, 0), min(last + 1, len(self.grid) - 1)]]
        return (times + self.window * np.array([-0.5, 0.5])).clip(0.0, self.move.duration)


def time_leg(leg: Leg) -> TimedLeg:
    """Time a leg within the limits of each of its steps.

    Where the fitted curve is still beyond a limit, that place is slowed and all is timed again.
    """
    path = PathLimits(leg)
    grid, is_smooth = path.grid, any(step.context.profile.is_smooth for step in leg.steps)
    window = _SMOOTH_WINDOW if is_smooth else _SHARP_WINDOW
    window = _quickest_window(path, window / max(step.speed_scale for step in leg.steps))
    limits = path.for_window(window)
    slowest = min(leg.steps, key=lambda step: step.speed_scale)
    for _ in range(_ROUNDS):
        law = AveragedLaw(grid, limits, window)
        move = fit_timed_path(leg.path, law, slowest.context.bounds)
        passed = law.states(move.breakpoints)[0]
        needed = _needed_slowing(leg, move, passed)
        if needed.max() < _NEAR_ENOUGH:
            break
        limits = _slowed(limits, grid, passed, needed)
    factor = max(float(needed.max()), 1.0)
    move = move.with_times([0.0, *law.times_at(leg.ends[:-1]), move.duration]).slowed(factor)
    speeds = path.rates * (law.speeds[:-1] + law.speeds[1:]) / 2 / factor
    ceilings = path.rates / law.limits.slowness[:, JOINTS] / factor
    return TimedLeg(move, grid, factor * law.times_at(grid), path.parts, speeds, ceilings, window)


def _quickest_window(path: PathLimits, shortest: float) -> float:
    """Under a jerk limit, a longer window allows harder ramps, but it also takes its own time."""
    window = max(path.longest_window, shortest)
    best = window, np.inf
    while window > shortest:
        duration = AveragedLaw(path.grid, path.for_window(window), window).duration
        if duration >= best[1]:
            break
        best, window = (window, duration), _WINDOW_STEP * window
    return best[0]


def _needed_slowing(leg: Leg, move: Trajectory, passed: Array) -> Array:
    """The factor on each piece's duration at which it keeps its limits, if that is above 1.

    `passed` is the s at each breakpoint.
    """
    lasts = ((passed[:-1] + passed[1:]) / 2).searchsorted(leg.ends)
    lasts[-1], first, needed = len(passed) - 1, 0, np.empty(len(passed) - 1)
    for bounds, run in groupby(zip(leg.steps, lasts), key=lambda each: each[0].context.bounds):
        last = max(end for _, end in run)
        part = Trajectory.trusted(move.breakpoints[first : last + 1], move.coefficients[first:last])
        needed[first:last], first = piece_time_scales(part, bounds), last
    if (torque := leg.steps[0].context.torque) is not None:
        for_torque = torque_time_scales(move, torque)
        if np.isfinite(for_torque).all():
            return np.maximum(needed, for_torque)
    return needed


def _slowed(limits: CellLimits, grid: Array, passed: Array, needed: Array) -> CellLimits:
    """Lower the joints' limits in the cells from `passed[i]` to `passed[i + 1]` by `needed[i]`."""
    factors = np.ones((len(grid) - 1, 1))
    cells = grid[1:-1].searchsorted(passed)
    for piece in np.flatnonzero(needed > _NEAR_ENOUGH):
        part = factors[cells[piece] : cells[piece + 1] + 1]
        np.maximum(part, min(1.01 * needed[piece], 2.0), out=part)
    slowness = limits.slowness.copy()
    slowness[:, JOINTS] *= factors[:, 0]
    return CellLimits(limits.slopes * factors**2, limits.bends * factors**2, slowness)
