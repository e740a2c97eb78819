"""Times a path that is given as close samples, and keeps the result near it.

A sample is a row of joint values and, last, its progress along the path. The progress travels
with the joints as one more column, so that a point of the timed curve can always
be compared with the point of the path that it stands for.
"""

from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import HIGH, LOW, POSITION, Bounds
from robotic_arm_ik.trajectory.hermite import hermite_pieces
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.limit_check import piece_time_scales
from robotic_arm_ik.trajectory.parameterization.parameterizer import (
    Path,
    PathParameterizer,
    StepTimes,
)
from robotic_arm_ik.trajectory.snap.curves import curve_at_times, rest_state
from robotic_arm_ik.trajectory.trajectory import Trajectory

# From rows, how far each is from the path, as a share of the tolerance.
Deviation = Callable[[Array], Array]

_SPLINE_SHARE, _CURVE_SHARE = 0.6, 0.9  # of the tolerance, after fitting and after timing
_FITTING_ROUNDS = 14
_LARGEST_CUT, _SHORTEST_CHORD = 1e-4, 1e-8
_FINENESS = (1, 2, 4, 8, 16)
# Far above any arm's, yet a stretch on which no joint moves still takes some time.
_PROGRESS_LIMITS = np.array([np.inf, 1e4, 1e7, np.inf])
_LOCAL_SLOWINGS, _EVEN_ENOUGH = 8, 1.02
_CELLS, _TAPS = 100, 6
_PROBES = np.array([0.0, 0.25, 0.5, 0.75])


class PathDeviationError(Exception):
    """No timed curve was found that stays within the tolerance."""

    def __init__(self, progress: float) -> None:
        self.progress = progress


def parameterize_samples(
    samples: Array,
    deviation: Deviation,
    bounds: Bounds,
    is_smooth: bool,
    min_step_times: StepTimes | None = None,
) -> Trajectory:
    """Return the quickest move found through the samples, from rest to rest.

    The result still has the progress column.

    Raises:
        PathDeviationError: If even the finest grid leaves the tolerance.
    """
    bounds = Bounds(np.dstack((bounds.exact, [-_PROGRESS_LIMITS, _PROGRESS_LIMITS])))
    path, knots = _fit_spline(samples, deviation, bounds)
    for fineness in _FINENESS:
        grid = _grid(knots, 2 if is_smooth else fineness)
        parameterizer, found = PathParameterizer(path, grid, bounds, min_step_times), []
        for _ in range(_LOCAL_SLOWINGS):
            if is_smooth:
                curve, s = _smooth_curve(parameterizer, bounds, fineness)
            else:
                curve, s = _ramped_curve(path, parameterizer, bounds), grid
            times = np.append(_probes(curve.breakpoints), curve.duration)
            rows = curve(times)
            off = deviation(rows)
            if off.max() > _CURVE_SHARE:
                break
            needed = piece_time_scales(curve, bounds)
            if min_step_times is not None:
                for_speed = min_step_times(rows) / np.diff(times)
                needed = np.maximum(needed, for_speed.reshape(len(needed), -1).max(axis=1))
            found.append(curve.slowed(needed.max()))
            if needed.max() < _EVEN_ENOUGH:
                break
            # Scaling the whole curve to its worst piece would slow all of it for one spot.
            parameterizer.slow_down(s, needed)
        if found:
            return min(found, key=lambda curve: curve.duration)
    raise PathDeviationError(float(rows[off.argmax(), -1]))


def without_progress(curve: Trajectory, marks: Array) -> Trajectory:
    """Drop the progress column. The new `times` are when the progress reaches each mark."""
    times = np.append(_probes(curve.breakpoints), curve.duration)
    progress = np.maximum.accumulate(curve(times)[:, -1])
    reached = np.interp(marks, progress, times)
    reached[marks >= progress[-1] - 1e-12], reached[marks <= progress[0]] = curve.duration, 0.0
    return Trajectory.trusted(curve.breakpoints, curve.coefficients[:, :, :-1].copy(), reached)


def _fit_spline(samples: Array, deviation: Deviation, bounds: Bounds) -> tuple[Path, Array]:
    """Fit a cubic spline by chord length, adding midpoints where it deviates too far."""
    from scipy.interpolate import CubicSpline

    knots = cumulative_sum(np.linalg.norm(np.diff(samples, axis=0), axis=1))
    for _ in range(_FITTING_ROUNDS):
        spline = CubicSpline(knots, samples, bc_type="natural")
        rows = spline(_probes(knots))
        inside = rows.clip(bounds.exact[LOW, POSITION], bounds.exact[HIGH, POSITION])
        # What swings past a limit will be cut off, which must leave next to no kink.
        off = np.maximum(deviation(inside), abs(rows - inside).max(axis=1) / _LARGEST_CUT)
        off = off.reshape(-1, len(_PROBES)).max(axis=1)
        too_far = np.flatnonzero((off > _SPLINE_SHARE) & (np.diff(knots) > _SHORTEST_CHORD))
        if len(too_far) == 0:
            break
        samples = np.insert(samples, too_far + 1, (samples[too_far] + samples[too_far + 1]) / 2, 0)
        knots = np.insert(knots, too_far + 1, (knots[too_far] + knots[too_far + 1]) / 2)
    return spline, spline.x


def _probes(knots: Array) -> Array:
    return (knots[:-1, None] + np.diff(knots)[:, None] * _PROBES).ravel()


def _grid(knots: Array, fineness: int) -> Array:
    """The knots, with each gap cut into at least `fineness` cells, and the whole into many."""
    counts = fineness * np.ceil(_CELLS * np.diff(knots) / knots[-1] - 1e-9).clip(min=1)
    return np.interp(np.arange(counts.sum() + 1), cumulative_sum(counts), knots)


def _smooth_curve(
    parameterizer: PathParameterizer, bounds: Bounds, fineness: int
) -> tuple[Trajectory, Array]:
    """Return the curve, and the path parameter s at its breakpoints."""
    step, s = parameterizer.smoothed(_TAPS * fineness)
    rows = parameterizer.positions(s)
    times = step * np.arange(len(s), dtype=np.float64)
    return curve_at_times(rows, times, rest_state(rows[0]), rest_state(rows[-1]), bounds), s


def _ramped_curve(path: Path, parameterizer: PathParameterizer, bounds: Bounds) -> Trajectory:
    times, speeds = parameterizer.fastest()
    rows = parameterizer.positions(parameterizer.grid)
    velocities = path(parameterizer.grid, 1) * speeds[:, None]
    # A cubic stays within the position limits if the inner Bézier points of each piece do.
    thirds = np.pad(np.diff(times), 1, "edge")[:, None] / 3
    below, above = bounds.exact[LOW, POSITION] - rows, bounds.exact[HIGH, POSITION] - rows
    velocities = velocities.clip(below / thirds[1:], above / thirds[1:])
    velocities = velocities.clip(-above / thirds[:-1], -below / thirds[:-1])
    return Trajectory.trusted(times, hermite_pieces(times, rows, velocities))
