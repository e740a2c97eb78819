"""Times another planner's path: straight lines in joint space, with their corners rounded."""

from functools import partial
from itertools import pairwise

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import POSITION, Bounds
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.parameterization.denoising import noise_shifts
from robotic_arm_ik.trajectory.parameterization.sampled_path import (
    parameterize_samples,
    without_progress,
)
from robotic_arm_ik.trajectory.snap.curves import without_repeats
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

_SIMPLIFYING_SHARE = 0.3  # of the tolerance
_REVERSAL = np.radians(120)


def parameterize_polyline(
    waypoints: Array, tolerance: float, bounds: Bounds, is_smooth: bool
) -> Trajectory:
    """Return a move within `tolerance` of the polyline, which stops only where that turns back."""
    shifts = tolerance * noise_shifts(waypoints / tolerance)
    denoised = (waypoints + shifts).clip(*bounds.exact[:, POSITION])
    points, visits = without_repeats(np.where(shifts == 0, waypoints, denoised))
    tolerance -= np.linalg.norm(shifts, axis=1).max()
    if len(points) == 1:
        return Trajectory.hold(points[0]).with_times(np.zeros(len(waypoints)))
    marks = cumulative_sum(np.linalg.norm(np.diff(points, axis=0), axis=1))
    kept = simplify_polyline(points, _SIMPLIFYING_SHARE * tolerance)
    samples = np.column_stack((points, marks))[kept]

    stops = sharp_turns(np.diff(points[kept], axis=0), _REVERSAL)
    # Each run between stops is timed by itself, so time and memory grow in proportion.
    runs, arrivals, clock = [], np.zeros(len(marks)), 0.0
    for first, last in pairwise(stops):
        run_samples, passed = samples[first : last + 1], slice(kept[first], kept[last] + 1)
        deviation = partial(_deviation, run_samples, (1 - _SIMPLIFYING_SHARE) * tolerance)
        run = parameterize_samples(run_samples, deviation, bounds, is_smooth)
        runs.append(without_progress(run, marks[passed]))
        arrivals[passed], clock = clock + runs[-1].times, clock + run.duration
    return concatenate(runs).with_times(arrivals[visits])


def _deviation(samples: Array, tolerance: float, rows: Array) -> Array:
    on_path = [np.interp(rows[:, -1], samples[:, -1], joint) for joint in samples[:, :-1].T]
    return np.linalg.norm(rows[:, :-1] - np.column_stack(on_path), axis=1) / tolerance


def simplify_polyline(points: Array, tolerance: float) -> list[int]:
    """The indices that keep a polyline within the tolerance (Ramer, Douglas and Peucker)."""
    kept, spans = [0], [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        inner = points[first : last + 1] - points[first]
        lengths = cumulative_sum(np.linalg.norm(np.diff(inner, axis=0), axis=1))
        # Measured from the chord's point at the same share of the way, so doubling back counts.
        off = np.linalg.norm(inner - np.outer(lengths / lengths[-1], inner[-1]), axis=1)
        if last - first < 2 or off.max() <= tolerance:
            kept.append(last)
            continue
        # Splitting a long span near its middle keeps the work from growing with the square.
        margin = (last - first) // 4 if last - first > 1000 else 1
        split = first + margin + int(off[margin:-margin].argmax())
        spans += [(split, last), (first, split)]
    return kept


def sharp_turns(moves: Array, angle: float) -> list[int]:
    """Return the indices of a polyline's ends, and of its corners sharper than `angle`."""
    directions = moves / np.linalg.norm(moves, axis=1, keepdims=True)
    is_sharp = (directions[:-1] * directions[1:]).sum(axis=1) < np.cos(angle)
    return [0, *(np.flatnonzero(is_sharp) + 1).tolist(), len(moves)]
