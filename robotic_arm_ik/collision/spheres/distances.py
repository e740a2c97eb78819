"""Squared distances from a point in each lane to one shape. They are 0 inside a solid."""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.jit.lanes import Lanes, broadcast, maximum, minimum, square_root
from robotic_arm_ik.base.vectors import Vector, add_scaled, cross, dot, load, norm, scale, subtract
from robotic_arm_ik.collision.geometry.layout import CYLINDER, Table
from robotic_arm_ik.collision.spheres.layout import FAR

_TINY = 1e-30
_STEEP = 1e6  # beside a triangle, the distance to its plane is made this much too large


@inlined
def to_point(point: Vector, other: Vector) -> Lanes:
    offset = subtract(point, other)
    return dot(offset, offset)


@inlined
def beyond_faces(point: Vector, kind: int, half: Vector) -> Vector:
    """How far a point is beyond each pair of faces of a box or a cylinder; negative within."""
    x, y, z = point
    if kind == CYLINDER:
        return square_root(x * x + y * y) - half[0], broadcast(-FAR), abs(z) - half[2]
    return abs(x) - half[0], abs(y) - half[1], abs(z) - half[2]


@inlined
def to_core(point: Vector, kind: int, half: Vector) -> Lanes:
    """To a box or a cylinder, in whose frame the point is given."""
    x, y, z = beyond_faces(point, kind, half)
    outside = maximum(x, 0.0), maximum(y, 0.0), maximum(z, 0.0)
    return dot(outside, outside)


@subroutine
def to_triangle(point: Vector, points: Table, row: int) -> Lanes:
    """To the triangle of three `points` from `row` on: to its plane, or to the nearest edge."""
    a = load(points[row], 0)
    normal = cross(subtract(load(points[row + 1], 0), a), subtract(load(points[row + 2], 0), a))
    to_edges, beside = broadcast(FAR), broadcast(0.0)
    for corner in range(3):
        start, end = load(points[row + corner], 0), load(points[row + (corner + 1) % 3], 0)
        edge, offset = subtract(end, start), subtract(point, start)
        share = minimum(maximum(dot(offset, edge) * (1 / (dot(edge, edge) + _TINY)), 0.0), 1.0)
        across = add_scaled(offset, edge, -share)
        to_edges = minimum(to_edges, dot(across, across))
        outward = cross(edge, normal)
        beside = maximum(beside, dot(offset, scale(outward, _STEEP / (norm(outward) + _TINY))))
    if dot(normal, normal) < _TINY:
        return to_edges
    height = dot(subtract(point, a), scale(normal, 1 / norm(normal)))
    return minimum(to_edges, height * height + beside * beside)
