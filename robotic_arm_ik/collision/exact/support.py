"""Convex pieces, known only by their farthest point in any direction (their support)."""

import math
from typing import TypeAlias

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import ZERO, Vector, dot, load, scale, subtract
from robotic_arm_ik.collision.geometry.layout import CYLINDER, HULL, Row, Table
from robotic_arm_ik.lie.frames import Frame, transform, unrotate

# Kind, half extents, and the rows of `points` from which to which a hull's vertices lie.
Piece: TypeAlias = tuple[int, Vector, int, int]


@inlined
def convex_core(solid: Row) -> Piece:
    """A solid's core; for a mesh, its convex hull."""
    return solid["kind"], load(solid["half"], 0), solid["hull"], solid["probes"]


@inlined
def triangle(mesh: Row, index: int) -> Piece:
    first = mesh["triangles"] + 3 * index
    return HULL, ZERO, first, first + 3


@inlined
def support(piece: Piece, points: Table, direction: Vector) -> Vector:
    kind, half, start, stop = piece
    if kind == HULL:
        farthest, reach = start, -math.inf
        for row in range(start, stop):
            along = dot(load(points[row], 0), direction)
            if along > reach:
                farthest, reach = row, along
        return load(points[farthest], 0)
    x, y, z = direction
    if kind == CYLINDER:
        radial = math.sqrt(x * x + y * y)
        to_rim = half[0] / radial if radial > 0.0 else 0.0
        return x * to_rim, y * to_rim, math.copysign(half[2], z)
    return math.copysign(half[0], x), math.copysign(half[1], y), math.copysign(half[2], z)


@subroutine
def difference_support(
    a: Piece, b: Piece, a_from_b: Frame, points: Table, direction: Vector
) -> tuple[Vector, Vector]:
    """The support of the Minkowski difference a - b, and the point of a that it comes from."""
    on_a = support(a, points, direction)
    on_b = support(b, points, unrotate(a_from_b[0], scale(direction, -1.0)))
    return subtract(on_a, transform(a_from_b, on_b)), on_a
