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
_SLIDES = 16


@inlined
def _first_way_out(
    a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, off_hull: Vector
) -> Vector:
    """A short move that frees b: toward `off_hull`, which does, or along an axis of a or b."""
    longest = norm(off_hull)
    directions = (scale(off_hull, 1.0 / longest), *a_from_b[0], *NO_ROTATION)
    length, attempt = _SHALLOWEST * longest, 0
    while length < 0.5 * longest:
        move = scale(directions[attempt // 2], -length if attempt % 2 else length)
        gap = core_gap(a, b, shifted(a_from_b, move), meshes, scratch, TOUCHING, TOUCHING)
        if gap[0] > TOUCHING:
            return move
        attempt += 1
        if attempt == 2 * len(directions):
            length, attempt = 3.0 * length, 0
    return off_hull


@inlined
def _settle(
    a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, move: Vector, slide: bool
) -> tuple[Vector, Gap]:
    """The gap after a move that frees b. With `slide`, the move is first made as short as it can
    be by sliding along the surfaces that it clears, backing off halfway where others block that.
    """
    trial, parted = move, (0.0, move, move)
    for _attempt in range(_SLIDES if slide else 1):
        # The solids touched before the move, so they are no farther apart than its length.
        cutoff = norm(trial) + _CLEAR
        gap = core_gap(a, b, shifted(a_from_b, trial), meshes, scratch, cutoff, TOUCHING)
        if gap[0] > TOUCHING:
            move, parted = trial, gap
            trial = scale(gap[2], max(dot(move, gap[2]) - gap[0] + _CLEAR, 0.0))
        else:
            trial = scale(add(move, trial), 0.5)
        if norm(trial) > norm(move) - 0.1 * _CLEAR:
            break
    return move, parted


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
        concave = not hulls_decide(a, b)
        if concave:
            move = _first_way_out(a, b, a_from_b, meshes, scratch, move)
        move, parted = _settle(a, b, a_from_b, meshes, scratch, move, concave)
        if concave:
            normal = scale(move, 1.0 / norm(move))
            depth = max(norm(move) - parted[0], 0.0)
        distance, point = min(-depth, TOUCHING), (parted[1] if parted[0] > 0.0 else point)
    return distance - margins, add(point, scale(normal, a["margin"])), normal
