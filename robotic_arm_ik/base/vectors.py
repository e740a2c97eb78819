"""3-vectors for kernels. They are tuples, which Numba keeps in registers."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined

Vector = tuple[float, float, float]

ZERO = (0.0, 0.0, 0.0)


@inlined
def load(row: Array, start: int) -> Vector:
    """Read three numbers of a row, from index `start` on."""
    return row[start], row[start + 1], row[start + 2]


@inlined
def store(row: Array, start: int, v: Vector) -> None:
    """Write three numbers into a row, from index `start` on."""
    row[start], row[start + 1], row[start + 2] = v


@inlined
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scale(v: Vector, factor: float) -> Vector:
    return v[0] * factor, v[1] * factor, v[2] * factor


@inlined
def add_scaled(a: Vector, b: Vector, factor: float) -> Vector:
    """Return a + factor · b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def norm(v: Vector) -> float:
    return math.sqrt(dot(v, v))
