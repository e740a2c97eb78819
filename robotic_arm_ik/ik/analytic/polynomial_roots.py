"""Roots of a trigonometric polynomial that is known by its values round the circle.

With z = exp(iθ) one of degree d is an ordinary polynomial of degree 2d, and a real θ is a root on
the unit circle. LAPACK is out of a kernel's reach, and Aberth's iteration is faster at this size.
"""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.analytic.subproblems import squared
from robotic_arm_ik.ik.common.problem import WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of, phasor

_ROUNDING = 1e-12
_MAX_ROUNDS = 30
_SETTLED = 1e-5  # convergence is cubic, so a step this small leaves nothing to correct


@inlined
def sample_phasor(index: int, degree: int) -> complex:
    """Where sample `index` of the 2 · degree + 1 is to be taken."""
    return phasor(2.0 * math.pi * index / (2 * degree + 1))


@subroutine
def find_roots(work: WorkMemory, degree: int) -> int:
    """From `work.samples` to `work.roots`. Returns how many there are; none for a constant."""
    count = 2 * _fit_coefficients(work, degree)
    step, start = phasor(2.0 * math.pi / max(count, 1)), phasor(0.4)
    for k in range(count):
        work.roots[k] = start * (1.3 if k % 2 else 0.8)
        start *= step
    unsettled = (1 << count) - 1
    for _ in range(_MAX_ROUNDS):
        for k in range(count):
            if unsettled >> k & 1:
                correction = _aberth_correction(work, k, count)
                work.roots[k] -= correction
                if squared(correction) < _SETTLED**2 * squared(work.roots[k]):
                    unsettled ^= 1 << k
        if not unsettled:
            break
    return count


@inlined
def off_circle(root: complex) -> float:
    """Near the circle, the imaginary part of θ."""
    size = squared(root)
    return (size - 1.0) / (size + 1.0)


@inlined
def uncertainty(work: WorkMemory, k: int, count: int) -> float:
    """How far the rounding of the samples may have moved a root near the circle."""
    slope_squared = squared(work.coefficients[count])
    for other in range(count):
        slope_squared *= 1.0 if other == k else squared(work.roots[k] - work.roots[other])
    return _ROUNDING / math.sqrt(slope_squared + 1e-290)


@inlined
def nearest_real_angle(root: complex) -> float:
    """A pair just off the circle may be two close real roots, so its angles are set apart."""
    return angle_of(root) + off_circle(root)


@inlined
def _fit_coefficients(work: WorkMemory, degree: int) -> int:
    """A discrete Fourier transform. Returns the degree without the terms that vanish."""
    count = 2 * degree + 1
    step, harmonic = sample_phasor(-1, degree), complex(1.0, 0.0)
    largest = 0.0
    for order in range(degree + 1):
        total = complex(0.0, 0.0)
        for index in range(count - 1, -1, -1):
            total = total * harmonic + work.samples[index]
        work.harmonics[order] = total
        largest = max(largest, squared(total))
        harmonic *= step
    while degree > 0 and not squared(work.harmonics[degree]) > 1e-26 * largest:
        degree -= 1
    scale = 1.0 / math.sqrt(largest) if largest > 0.0 else 0.0
    for order in range(degree + 1):
        work.coefficients[degree + order] = scale * work.harmonics[order]
        work.coefficients[degree - order] = scale * work.harmonics[order].conjugate()
    return degree


@inlined
def _aberth_correction(work: WorkMemory, k: int, count: int) -> complex:
    """Newton's step for the polynomial with all the other roots divided out."""
    z = work.roots[k]
    value, slope, repulsion = work.coefficients[count], complex(0.0, 0.0), complex(0.0, 0.0)
    for other in range(count - 1, -1, -1):
        slope = slope * z + value
        value = value * z + work.coefficients[other]
        repulsion += _reciprocal(z - work.roots[other])
    return value * _reciprocal(slope - value * repulsion)


@inlined
def _reciprocal(z: complex) -> complex:
    """Zero for zero, which also leaves a root out of its own repulsion."""
    factor = 1.0 / (squared(z) + 1e-290)
    return complex(z.real * factor, -z.imag * factor)
