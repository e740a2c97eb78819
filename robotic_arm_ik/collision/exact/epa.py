"""Depth of overlap between convex pieces, by the expanding polytope algorithm.

A polytope grows inside the Minkowski difference a - b, always at the face nearest the origin,
until that face lies on the difference's surface.
"""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import (
    ZERO,
    Vector,
    add_scaled,
    cross,
    dot,
    load,
    norm,
    scale,
    store,
    subtract,
)
from robotic_arm_ik.collision.exact.support import Piece, difference_support
from robotic_arm_ik.collision.geometry.layout import POLYTOPE_FACES, POLYTOPE_VERTICES, Row, Table
from robotic_arm_ik.lie.frames import Frame

_TOLERANCE = 1e-9  # m
_COPLANAR = 1e-12  # m
_SEED_HEIGHT = 1e-3  # m: high enough for a seed whose faces have accurate normals


@inlined
def _unit(v: Vector) -> Vector:
    length = norm(v)
    return scale(v, 1.0 / length) if length > 0.0 else v


@inlined
def _perpendicular(spanned: int, first: Vector, second: Vector, attempt: int) -> Vector:
    """A unit vector at right angles to the `spanned` edges found so far; attempts differ."""
    if spanned == 2:
        direction = cross(first, second)
    else:
        direction = (1.0 * (attempt == 0), 1.0 * (attempt == 1), 1.0 * (attempt == 2))
        if spanned == 1:
            direction = cross(first, direction)
    return _unit(direction) if spanned != 1 or norm(direction) > 0.1 * norm(first) else ZERO


@inlined
def _seed(
    a: Piece, b: Piece, a_from_b: Frame, points: Table, vertices: Table
) -> tuple[bool, Vector]:
    """Store a tetrahedron of the difference. Where that is flat, give False and its normal."""
    normal = first = second = (0.0, 0.0, 1.0)
    corner = difference_support(a, b, a_from_b, points, normal)[0]
    store(vertices[0], 0, corner)
    for spanned in range(3):
        height, attempt = -1.0, 0
        while attempt < 6 and height < _SEED_HEIGHT:
            side = -1.0 if attempt % 2 else 1.0
            direction = scale(_perpendicular(spanned, first, second, attempt // 2), side)
            attempt += 1
            vertex = difference_support(a, b, a_from_b, points, direction)[0]
            rise = dot(subtract(vertex, corner), direction)
            if rise > height and dot(direction, direction) > 0.0:
                height, normal = rise, direction
                store(vertices[spanned + 1], 0, vertex)
        if height <= _TOLERANCE:
            return False, normal
        first, second = subtract(load(vertices[spanned + 1], 0), corner), first
    return True, normal


@inlined
def _set_face(scratch: Row, face: int, i: int, j: int, k: int) -> None:
    vertices, planes = scratch["vertices"], scratch["planes"]
    corner = load(vertices[i], 0)
    normal = cross(subtract(load(vertices[j], 0), corner), subtract(load(vertices[k], 0), corner))
    length = norm(normal)
    normal = scale(normal, 1.0 / length) if length > 0.0 else normal
    faces = scratch["faces"]
    faces[face, 0], faces[face, 1], faces[face, 2] = i, j, k
    store(planes[face], 0, normal)
    planes[face, 3] = dot(normal, corner) if length > 0.0 else math.inf


@inlined
def _toggle_edge(horizon: Table, edges: int, start: int, end: int) -> int:
    """Add an edge of a removed face, or drop it if the face on its other side went too."""
    for edge in range(edges):
        if horizon[edge, 0] == end and horizon[edge, 1] == start:
            horizon[edge, 0], horizon[edge, 1] = horizon[edges - 1, 0], horizon[edges - 1, 1]
            return edges - 1
    horizon[edges, 0], horizon[edges, 1] = start, end
    return edges + 1


@inlined
def _expand(scratch: Row, count: int, apex: int) -> int:
    """Replace the faces that a new vertex sees by a fan about it; give the new count of faces."""
    faces, planes, horizon = scratch["faces"], scratch["planes"], scratch["horizon"]
    vertex = load(scratch["vertices"][apex], 0)
    edges = 0
    for face in range(count - 1, -1, -1):
        if dot(load(planes[face], 0), vertex) - planes[face, 3] > _COPLANAR:
            count -= 1
            for side in range(3):
                edges = _toggle_edge(horizon, edges, faces[face, side], faces[face, (side + 1) % 3])
            for column in range(3):
                faces[face, column] = faces[count, column]
            for column in range(4):
                planes[face, column] = planes[count, column]
    edges = min(edges, POLYTOPE_FACES - count)
    for edge in range(edges):
        _set_face(scratch, count + edge, horizon[edge, 0], horizon[edge, 1], apex)
    return count + edges


@subroutine
def convex_depth(
    a: Piece, b: Piece, a_from_b: Frame, points: Table, scratch: Row
) -> tuple[float, Vector]:
    """The shortest move of b that ends its overlap with a: length and direction, in a's frame."""
    vertices, planes = scratch["vertices"], scratch["planes"]
    has_volume, normal = _seed(a, b, a_from_b, points, vertices)
    if not has_volume:
        return 0.0, normal
    # The seed's last vertex lies on the side from which the first three turn clockwise, or not.
    base = load(vertices[0], 0)
    upward = cross(subtract(load(vertices[1], 0), base), subtract(load(vertices[2], 0), base))
    j, k = (2, 1) if dot(upward, subtract(load(vertices[3], 0), base)) > 0.0 else (1, 2)
    for face, corners in enumerate(((0, j, k), (j, 0, 3), (k, j, 3), (0, k, 3))):
        _set_face(scratch, face, corners[0], corners[1], corners[2])

    count, depth = 4, math.inf
    for apex in range(4, POLYTOPE_VERTICES):
        nearest = 0
        for face in range(count):
            if planes[face, 3] < planes[nearest, 3]:
                nearest = face
        direction = load(planes[nearest], 0)
        vertex = difference_support(a, b, a_from_b, points, direction)[0]
        reach = dot(vertex, direction)
        if reach < depth:
            depth, normal = reach, direction
        if depth - planes[nearest, 3] <= _TOLERANCE:
            return depth, normal
        store(vertices[apex], 0, vertex)
        count = _expand(scratch, count | 0, apex)  # or Numba compiles it for the first count too
    # Around a cylinder's axis all directions are equally deep, so the polytope never converges.
    # Those directions are perpendicular to the axis.
    for axis in ((0.0, 0.0, 1.0), a_from_b[0][2]):
        direction = _unit(add_scaled(normal, axis, -dot(normal, axis)))
        reach = dot(difference_support(a, b, a_from_b, points, direction)[0], direction)
        if reach < depth and norm(direction) > 0.0:
            depth, normal = reach, direction
    return depth, normal
