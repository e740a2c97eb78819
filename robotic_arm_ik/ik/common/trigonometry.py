"""Converts between angles and phasors. The phasor of θ is the complex number cos θ + i sin θ.

These are polynomials, good to about 1e-15. The C library's functions branch on their argument,
and the mispredictions cost a third of a closed-form solve.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from robotic_arm_ik.base.jit import inlined

TURN = 2.0 * math.pi

_TURN_HEAD, _TURN_TAIL = 6.28125, 0.0019353071795864769  # whole multiples of the head are exact
_EIGHTH = math.tan(math.pi / 8)
_TERMS = 11

# Factors of the powers of x², highest first.
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in reversed(range(_TERMS)))
_SINE_OVER_X = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(_TERMS)))
_FIT = Chebyshev.interpolate(lambda s: np.arctan(s**0.5) / s**0.5, _TERMS - 1, [0, _EIGHTH**2])
_ARCTANGENT_OVER_X = tuple(_FIT.convert(kind=Polynomial).coef[::-1].tolist())


@inlined
def phasor(angle: float) -> complex:
    turns = np.floor(angle * (1.0 / TURN) + 0.5)
    half = 0.5 * (angle - turns * _TURN_HEAD - turns * _TURN_TAIL)
    cosine, sine = _series(_COSINE, half * half), half * _series(_SINE_OVER_X, half * half)
    return complex(1.0 - 2.0 * sine * sine, 2.0 * sine * cosine)


@inlined
def angle_of(z: complex) -> float:
    x, y = abs(z.real), abs(z.imag)
    small, large = min(x, y), max(x, y)
    diagonal = 1.0 * (small > _EIGHTH * large)  # then measured from the diagonal
    tangent = (small - diagonal * large) / (large + diagonal * small + 1e-300)
    angle = diagonal * math.pi / 4 + tangent * _series(_ARCTANGENT_OVER_X, tangent * tangent)
    angle += (y > x) * (math.pi / 2 - 2.0 * angle)
    angle += (z.real < 0.0) * (math.pi - 2.0 * angle)
    return math.copysign(angle, z.imag)


@inlined
def wrapped(angle: float) -> float:
    """Return the same angle between -π and π."""
    return float(angle - TURN * np.floor(angle * (1.0 / TURN) + 0.5))


@inlined
def _series(factors: tuple[float, ...], x: float) -> float:
    total = 0.0
    for factor in factors:
        total = total * x + factor
    return total
