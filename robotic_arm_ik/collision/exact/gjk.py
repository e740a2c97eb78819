"""Distance between convex pieces, by the method of Gilbert, Johnson and Keerthi.

The distance is that of the origin from the Minkowski difference a - b. A simplex of points of the
difference bounds it from above, each support plane from below, until the two bounds meet.
The simplex's vertices are p (the newest), q, r and s; `a_from_b` is the pose of b in a's frame.
"""

import math
from typing import TypeAlias

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, add, cross, dot, norm, scale, subtract
from robotic_arm_ik.collision.exact.support import Piece, difference_support, support
from robotic_arm_ik.collision.geometry.layout import HALF_SPACE, Table
from robotic_arm_ik.lie.frames import Frame

# A distance, the nearest point of the first body, and the unit normal toward the second.
Gap: TypeAlias = tuple[float, Vector, Vector]

_TOLERANCE = 1e-10  # m
_UNPROVEN = 1e-6  # m: a smaller gap counts only if a plane was found to lie in it
_STEPS = 128
_STALLS = 6  # rounding can hide the progress of one step, but not of several
_SLIVER = 1e-18  # squared sine of an angle below which a triangle is a line


@inlined
def _nearest_on_segment(p: Vector, q: Vector) -> tuple[Vector, float]:
    """The point nearest the origin, and q's weight in it."""
    edge = subtract(q, p)
    along = -dot(p, edge)
    if along <= 0.0:
        return p, 0.0
    weight = along / max(dot(edge, edge), along)
    return add(p, scale(edge, weight)), weight


@inlined
def _nearest_on_triangle(p: Vector, q: Vector, r: Vector) -> tuple[Vector, float, float]:
    """The point nearest the origin, and the weights of q and r. The newest vertex is p."""
    pq, pr = subtract(q, p), subtract(r, p)
    normal = cross(pq, pr)
    area = dot(normal, normal)
    if area > _SLIVER * dot(pq, pq) * dot(pr, pr):
        weight_q = dot(cross(pr, p), normal) / area
        weight_r = dot(cross(p, pq), normal) / area
        if weight_q > 0.0 and weight_r > 0.0 and weight_q + weight_r <= 1.0:
            return scale(normal, dot(p, normal) / area), weight_q, weight_r
    on_pq, weight_q = _nearest_on_segment(p, q)
    on_pr, weight_r = _nearest_on_segment(p, r)
    if dot(on_pq, on_pq) <= dot(on_pr, on_pr):
        return on_pq, weight_q, 0.0
    return on_pr, 0.0, weight_r


@inlined
def _encloses_origin(p: Vector, q: Vector, r: Vector, s: Vector) -> bool:
    pq, pr, ps = subtract(q, p), subtract(r, p), subtract(s, p)
    volume = dot(pq, cross(pr, ps))
    if volume * volume <= _SLIVER * dot(pq, pq) * dot(pr, pr) * dot(ps, ps):
        return False
    weight_q = -dot(p, cross(pr, ps)) / volume
    weight_r = -dot(p, cross(ps, pq)) / volume
    weight_s = -dot(p, cross(pq, pr)) / volume
    return min(weight_q, weight_r, weight_s) >= 0.0 and weight_q + weight_r + weight_s <= 1.0


@subroutine
def convex_gap(
    a: Piece, b: Piece, a_from_b: Frame, points: Table, cutoff: float, enough: float
) -> Gap:
    """The gap between two pieces, in a's frame; its distance is 0 or less if they overlap.

    The search ends early, with a distance that says only this, once the gap is known to be more
    than `cutoff` or at most `enough`.
    """
    if b[0] == HALF_SPACE:
        down = scale(a_from_b[0][2], -1.0)
        lowest = support(a, points, down)
        return dot(subtract(a_from_b[1], lowest), down) - b[1][2], lowest, down

    length = norm(a_from_b[1])
    direction = scale(a_from_b[1], 1.0 / length) if length > _TOLERANCE else (1.0, 0.0, 0.0)
    lower, upper = -math.inf, math.inf
    point = normal = direction
    # The simplex: each vertex is a point of the difference with the point of a behind it.
    # Short of three vertices, it repeats some.
    q = r = s = (direction, direction)
    is_triangle, stalls = False, 0
    for step in range(_STEPS):
        p = difference_support(a, b, a_from_b, points, direction)
        plane = -dot(p[0], direction)
        if plane > lower:
            lower, normal = plane, direction
        if lower > cutoff:
            return lower, point, normal
        if upper - lower <= _TOLERANCE or stalls > _STALLS:
            break
        if step == 0:
            q = r = p
        elif is_triangle and _encloses_origin(p[0], q[0], r[0], s[0]):
            return 0.0, point, normal

        nearest, distance = p[0], math.inf
        kept_q, kept_r, weight_q, weight_r = q, r, 0.0, 0.0
        for _face in range(3 if is_triangle else 1):
            candidate, to_q, to_r = _nearest_on_triangle(p[0], q[0], r[0])
            length = norm(candidate)
            if length < distance:
                nearest, distance = candidate, length
                kept_q, kept_r, weight_q, weight_r = q, r, to_q, to_r
            q, r, s = r, s, q

        if distance < upper:
            upper = distance
            point = add(p[1], scale(subtract(kept_q[1], p[1]), weight_q))
            point = add(point, scale(subtract(kept_r[1], p[1]), weight_r))
        else:
            stalls += 1
        if upper <= max(enough, _TOLERANCE):
            break
        direction = scale(nearest, -1.0 / distance)
        is_triangle = weight_q > 0.0 and weight_r > 0.0
        q, r, s = p, (kept_q if weight_q > 0.0 else kept_r if weight_r > 0.0 else p), kept_r
    return (0.0 if lower <= 0.0 and upper < _UNPROVEN else upper), point, normal
