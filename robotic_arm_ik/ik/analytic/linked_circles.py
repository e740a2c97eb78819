"""The subproblem of two joints that are tied by two equations. It has up to four solutions."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.analytic.roots import find_roots, nearest_real_angle, off_circle, sample_turn
from robotic_arm_ik.ik.analytic.subproblems import VANISHING, free_turn, squared
from robotic_arm_ik.ik.problem import Work
from robotic_arm_ik.ik.trigonometry import turn_by

Swings = tuple[tuple[complex, float], tuple[complex, float]]

_NEARLY_REAL = 0.1


@subroutine
def linked_turns(
    work: Work, joint: int, left: Swings, right: Swings, constants: tuple[float, float]
) -> int:
    """Pairs (z, w) for which each left swing by z equals its right swing by w plus its constant.

    Writes them to `work.turn_pairs`, and returns how many. z is the turn of `joint`. The equations
    are linear, so one turn gives the other; that this must have length 1 is a quartic.
    """
    gaps = (left[0][1] - right[0][1] - constants[0], left[1][1] - right[1][1] - constants[1])
    known, unknown = (left[0][0], left[1][0]), (right[0][0], right[1][0])
    swapped = abs(_determinant(known)) > abs(_determinant(unknown))
    if swapped:
        known, unknown, gaps = unknown, known, (-gaps[0], -gaps[1])
    if squared(known[0]) + squared(known[1]) < VANISHING**2:
        work.roots[0], count = free_turn(work, joint), 1
    else:
        for index in range(5):
            other = _scaled_other(known, unknown, gaps, sample_turn(index, 2))
            work.samples[index] = squared(other) - _determinant(unknown) ** 2
        count = find_roots(work, 2)
    pairs = 0
    for k in range(count):
        if abs(off_circle(work.roots[k])) < _NEARLY_REAL:
            turn = turn_by(nearest_real_angle(work.roots[k]))
            other = _scaled_other(known, unknown, gaps, turn)
            other *= math.copysign(1.0 / math.sqrt(squared(other) + 1e-290), _determinant(unknown))
            work.turn_pairs[pairs, int(swapped)] = turn
            work.turn_pairs[pairs, 1 - int(swapped)] = other
            pairs += 1
    return pairs


@inlined
def _determinant(levers: tuple[complex, complex]) -> float:
    return (levers[0].conjugate() * levers[1]).imag


@inlined
def _scaled_other(
    known: tuple[complex, complex],
    unknown: tuple[complex, complex],
    gaps: tuple[float, float],
    turn: complex,
) -> complex:
    """The other turn times the determinant, by Cramer's rule."""
    first = (known[0].conjugate() * turn).real + gaps[0]
    second = (known[1].conjugate() * turn).real + gaps[1]
    return 1j * (second * unknown[0] - first * unknown[1])
