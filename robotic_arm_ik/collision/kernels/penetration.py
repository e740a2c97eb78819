"""Signed distance between two solids: how far apart, or how far one must move to come free."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, add, dot, norm, scale
from robotic_arm_ik.collision.kernels.convex import whole
from robotic_arm_ik.collision.kernels.epa import convex_depth
from robotic_arm_ik.collision.kernels.gjk import Gap
from robotic_arm_ik.collision.kernels.layout import HALF_SPACE, TOUCHING, Meshes, Row
from robotic_arm_ik.collision.kernels.separation import core_gap, hulls_decide
from robotic_arm_ik.lie.frames import NO_ROTATION, Frame, shifted

_CLEAR = 2e-6  # m: solids are drawn this far apart to find the points where they part
_SHALLOWEST = 3.0**-5  # of the hulls' depth: the first length of move that is tried
_SLIDES = 6
_BISECTIONS = 4


@inlined
def _frees(a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, move: Vector) -> bool:
    gap = core_gap(a, b, shifted(a_from_b, move), meshes, scratch, TOUCHING, TOUCHING)
    return gap[0] > TOUCHING


@inlined
def _gap_after(a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, move: Vector) -> Gap:
    """The solids touched before the move, so they are no farther apart than its length."""
    return core_gap(a, b, shifted(a_from_b, move), meshes, scratch, norm(move) + _CLEAR, TOUCHING)


@inlined
def _first_way_out(
    a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, off_hull: Vector
) -> Vector:
    """A short move that frees b: toward `off_hull`, which does, or along an axis of a or b."""
    longest = norm(off_hull)
    directions = (scale(off_hull, 1.0 / longest), *a_from_b[0], *NO_ROTATION)
    length = _SHALLOWEST * longest
    while length < 0.5 * longest:
        for attempt in range(2 * len(directions)):
            move = scale(directions[attempt // 2], -length if attempt % 2 else length)
            if _frees(a, b, a_from_b, meshes, scratch, move):
                return move
        length *= 3.0
    return off_hull


@inlined
def _shorten(a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, move: Vector) -> Vector:
    """Slide a move that frees b along the surfaces that it clears, while it still frees b."""
    for _slide in range(_SLIDES):
        gap = _gap_after(a, b, a_from_b, meshes, scratch, move)
        blocked = scale(gap[2], max(dot(move, gap[2]) - gap[0] + _CLEAR, 0.0))
        if norm(blocked) > norm(move) - 0.1 * _CLEAR:
            break
        trial = blocked
        for attempt in range(1 + _BISECTIONS):
            if _frees(a, b, a_from_b, meshes, scratch, trial):
                move = trial
                if attempt == 0:
                    break
            else:
                blocked = trial
            trial = scale(add(move, blocked), 0.5)
    return move


@subroutine
def signed_gap(a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, cutoff: float) -> Gap:
    """The gap between two solids with their margins, in a's frame; negative where they overlap.

    An overlap whose signed distance is plainly above `cutoff` is not measured closely. Between
    convex solids the depth is the least possible. With a concave mesh it is that of a local
    search: the move does free them, but a shorter one may exist.
    """
    margins = a["margin"] + b["margin"]
    distance, point, normal = core_gap(a, b, a_from_b, meshes, scratch, math.inf, TOUCHING)
    if distance <= TOUCHING and b["kind"] != HALF_SPACE:
        depth, normal = convex_depth(whole(a), whole(b), a_from_b, meshes.points, scratch)
        if -depth - margins > cutoff:
            return -depth - margins, point, normal
        move = scale(normal, max(depth, 0.0) + _CLEAR)
        if not hulls_decide(a, b):
            move = _first_way_out(a, b, a_from_b, meshes, scratch, move)
            move = _shorten(a, b, a_from_b, meshes, scratch, move)
        parted = _gap_after(a, b, a_from_b, meshes, scratch, move)
        if not hulls_decide(a, b):
            normal = scale(move, 1.0 / norm(move))
            depth = max(norm(move) - parted[0], 0.0)
        distance, point = min(-depth, TOUCHING), parted[1]
    return distance - margins, add(point, scale(normal, a["margin"])), normal
