"""Takes the noise out of a dense recorded path, so that a move need not slow down for each kink.

The points are replaced by a smoothing spline (Whittaker's smoother), which trades their shifts
against the path's curvature. A point that moves too far gets more weight, until all are close
enough. Lengths here are in units of the path's tolerance.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array

MAX_SHIFT = 0.85  # the rest of the tolerance is left for timing the path

_SMOOTHING_LENGTH = 50.0  # shorter wiggles are smoothed, and longer segments are left alone
_SHORTEST_GAP = 0.5  # keeps the system well conditioned where the recording stands still
_FEWEST_POINTS = 6
_SMALLEST_TURN = 0.005  # rad at each point; less noise than this costs no time
_LARGEST_KINK = 4.0  # what noise within the tolerance can cause
_REWEIGHTINGS = 40


def noise_shifts(points: Array) -> Array:
    """Find the shifts that remove the noise from a path. A clean path gets none.

    Args:
        points: (n, d) coordinates, each divided by its tolerance.

    Returns:
        (n, d) shifts to add, none longer than `MAX_SHIFT`. The path's ends do not move.
    """
    shifts = np.zeros_like(points)
    is_long = np.linalg.norm(np.diff(points, axis=0), axis=1) > _SMOOTHING_LENGTH
    for run in np.split(np.arange(len(points)), np.flatnonzero(is_long) + 1):
        if len(run) < _FEWEST_POINTS:
            continue
        turns, kinks = _turns(points[run])
        if turns.sum() < _SMALLEST_TURN * len(run) or np.median(kinks) > _LARGEST_KINK:
            continue
        smoothing = _smoothing_shifts(points[run])
        # Smoothing takes away the turns of noise, but not those of a curve or a corner.
        if _turns(points[run] + smoothing)[0].sum() < turns.sum() / 2:
            shifts[run] = smoothing
    return shifts


def _turns(points: Array) -> tuple[Array, Array]:
    """Return about the angle at each corner, and that times the shorter of its two sides."""
    moves = np.diff(points, axis=0)
    lengths = np.linalg.norm(moves, axis=1)
    moves, lengths = moves[lengths > 0], lengths[lengths > 0]
    angles = np.linalg.norm(np.diff(moves / lengths[:, None], axis=0), axis=1)
    return angles, angles * np.minimum(lengths[:-1], lengths[1:])


def _smoothing_shifts(points: Array) -> Array:
    """Minimise Σ weight · |shift|² + length⁴ · ∫ |curvature|², with both ends fixed."""
    from scipy.linalg import solveh_banded
    from scipy.sparse import diags

    gaps = np.linalg.norm(np.diff(points, axis=0), axis=1).clip(min=_SHORTEST_GAP)
    before, after, weights = 1 / gaps[:-1], 1 / gaps[1:], (gaps[:-1] + gaps[1:]) / 2
    turning = diags((before, -before - after, after), (0, 1, 2), (len(weights), len(points)))
    stiffness = (turning.T @ diags(_SMOOTHING_LENGTH**4 / weights) @ turning).tocsr()
    forces = -(stiffness @ (points - points[0]))[1:-1]
    band = np.array([np.pad(stiffness.diagonal(k), (0, k))[1:-1] for k in range(3)])
    diagonal = band[0].copy()
    for _ in range(_REWEIGHTINGS):
        band[0] = diagonal + weights
        shifts = solveh_banded(band, forces, lower=True)
        excess = np.linalg.norm(shifts, axis=1) / MAX_SHIFT
        if excess.max() <= 1:
            break
        weights *= np.where(excess > 1, (excess**2).clip(2.0, 100.0), 1.0)
    return np.pad(shifts / excess.clip(min=1.0)[:, None], ((1, 1), (0, 0)))
