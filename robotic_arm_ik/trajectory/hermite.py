"""Hermite interpolation: pieces through given positions, velocities and accelerations."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import kernel, subroutine


def hermite_pieces(times: Array, *derivatives: Array) -> Array:
    """The pieces through positions and, as far as given, velocities and accelerations."""
    pieces = np.empty((len(times) - 1, 2 * len(derivatives), derivatives[0].shape[1]))
    _fit_all(times, np.ascontiguousarray(np.stack(derivatives, axis=1)), pieces)
    return pieces


@subroutine
def fit_piece(start: Array, end: Array, duration: float, piece: Array) -> None:
    """Fill `piece` with the polynomial of degree 1, 3 or 5 that meets 1, 2 or 3 rows at each end.

    `early` and `late` are how much the velocity changes from the start to the mean slope, and
    from there to the end, each divided by the duration t.
    """
    t = duration
    for joint in range(piece.shape[1]):
        piece[0, joint] = start[0, joint]
        slope = (end[0, joint] - start[0, joint]) / t
        if len(start) == 1:
            piece[1, joint] = slope
            continue
        piece[1, joint] = start[1, joint]
        early, late = (slope - start[1, joint]) / t, (end[1, joint] - slope) / t
        if len(start) == 2:
            piece[2, joint], piece[3, joint] = 2 * early - late, (late - early) / t
            continue
        a0, a1 = start[2, joint] / 2, end[2, joint] / 2
        piece[2, joint] = a0
        piece[3, joint] = (6 * early - 4 * late - 3 * a0 + a1) / t
        piece[4, joint] = (7 * late - 8 * early + 3 * a0 - 2 * a1) / (t * t)
        piece[5, joint] = (3 * early - 3 * late - a0 + a1) / (t * t * t)


@kernel
def _fit_all(times: Array, states: Array, pieces: Array) -> None:
    for i in range(len(pieces)):
        fit_piece(states[i], states[i + 1], times[i + 1] - times[i], pieces[i])
