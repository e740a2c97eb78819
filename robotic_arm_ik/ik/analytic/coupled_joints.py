"""The subproblem of two joints that are tied by two equations. It has up to four solutions."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.analytic.polynomial_roots import (
    find_roots,
    nearest_real_angle,
    off_circle,
    sample_phasor,
)
from robotic_arm_ik.ik.analytic.subproblems import MIN_LEVER, free_phasor, squared
from robotic_arm_ik.ik.common.problem import WorkMemory
from robotic_arm_ik.ik.common.trigonometry import phasor

Sinusoids = tuple[tuple[complex, float], tuple[complex, float]]

_NEARLY_REAL = 0.1


@subroutine
def solve_coupled_joints(
    work: WorkMemory, joint: int, left: Sinusoids, right: Sinusoids, constants: tuple[float, float]
) -> int:
    """Find the phasors z and w for which left(z) = right(w) + constant, in both equations.

    Writes them to `work.phasor_pairs`, and returns how many. z belongs to `joint`. The equations
    are linear, so one phasor gives the other. That this one must have length 1 is a quartic.
    """
    gaps = (left[0][1] - right[0][1] - constants[0], left[1][1] - right[1][1] - constants[1])
    known, unknown = (left[0][0], left[1][0]), (right[0][0], right[1][0])
    swapped = abs(_determinant(known)) > abs(_determinant(unknown))
    if swapped:
        known, unknown, gaps = unknown, known, (-gaps[0], -gaps[1])
    if squared(known[0]) + squared(known[1]) < MIN_LEVER**2:
        work.roots[0], count = free_phasor(work, joint), 1
    else:
        for index in range(5):
            other = _scaled_other(known, unknown, gaps, sample_phasor(index, 2))
            work.samples[index] = squared(other) - _determinant(unknown) ** 2
        count = find_roots(work, 2)
    pairs = 0
    for k in range(count):
        if abs(off_circle(work.roots[k])) < _NEARLY_REAL:
            turn = phasor(nearest_real_angle(work.roots[k]))
            other = _scaled_other(known, unknown, gaps, turn)
            other *= math.copysign(1.0 / math.sqrt(squared(other) + 1e-290), _determinant(unknown))
            work.phasor_pairs[pairs, int(swapped)] = turn
            work.phasor_pairs[pairs, 1 - int(swapped)] = other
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
    """Return the other phasor times the determinant, by Cramer's rule."""
    first = (known[0].conjugate() * turn).real + gaps[0]
    second = (known[1].conjugate() * turn).real + gaps[1]
    return 1j * (second * unknown[0] - first * unknown[1])
