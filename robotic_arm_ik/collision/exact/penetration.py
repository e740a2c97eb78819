"""Signed distance between two solids: how far apart, or how far one must move to come free.

EPA gives the depth of convex solids. For a concave mesh or a cloud, a local search shortens a
separating move.
"""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, add, dot, norm, scale
from robotic_arm_ik.collision.exact.clouds import core_gap
from robotic_arm_ik.collision.exact.distance import is_convex_pair
from robotic_arm_ik.collision.exact.epa import convex_depth
from robotic_arm_ik.collision.exact.gjk import Gap
from robotic_arm_ik.collision.exact.support import convex_core
from robotic_arm_ik.collision.geometry.layout import HALF_SPACE, TOUCHING, Meshes, Row
from robotic_arm_ik.lie.frames import NO_ROTATION, Frame, rotate, shifted

_CLEAR = 2e-6  # m: solids are drawn this far apart to find the points where they part
_SHALLOWEST = 3.0**-5  # of the hulls' depth: the first length of move that is tried
_SLIDES = 16
_S = 3.0**-0.5
# The axes lead away from a wall, and the diagonals out of a corner. Each is tried forward and
# backward, in the frames of both solids.
_DIRECTIONS = (*NO_ROTATION, (_S, _S, _S), (_S, _S, -_S), (_S, -_S, _S), (-_S, _S, _S))


@inlined
def _separating_move(
    a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, guess: Vector, off_hull: Vector
) -> Vector:
    """A short move that frees b: the guess, one of ever longer tries, or else `off_hull`."""
    apart = a["margin"] + b["margin"] + TOUCHING
    tries = 4 * (len(NO_ROTATION) if a["is_link"] and b["is_link"] else len(_DIRECTIONS))
    longest = norm(off_hull)
    move, length, attempt = guess, _SHALLOWEST * longest, 0
    while core_gap(a, b, shifted(a_from_b, move), meshes, scratch, apart, apart)[0] <= apart:
        if attempt > tries:
            length, attempt = 3.0 * length, 0
        if length > 0.5 * longest:
            return off_hull
        if attempt == 0:
            move = scale(off_hull, length / longest)
        else:
            move = scale(_DIRECTIONS[(attempt - 1) // 4], length if attempt % 2 else -length)
            move = rotate(a_from_b[0], move) if attempt % 4 < 2 else move
        attempt += 1
    return move


@inlined
def _gap_after_move(
    a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, move: Vector, slide: bool
) -> tuple[Vector, Gap]:
    """The cores' gap after a move that frees b.

    With `slide`, the move is first shortened by sliding it along the nearest surface, backing
    off halfway where another surface blocks that.
    """
    apart = a["margin"] + b["margin"] if slide else 0.0
    trial, parted = move, (0.0, move, move)
    for _attempt in range(_SLIDES if slide else 1):
        # The solids touched before the move, so they are no farther apart than its length.
        cutoff, near = apart + norm(trial) + _CLEAR, apart + TOUCHING
        gap = core_gap(a, b, shifted(a_from_b, trial), meshes, scratch, cutoff, near)
        if gap[0] > near:
            move, parted = trial, gap
            trial = scale(gap[2], max(dot(move, gap[2]) - gap[0] + apart + _CLEAR, 0.0))
        else:
            trial = scale(add(move, trial), 0.5)
        if norm(trial) > norm(move) - 0.1 * _CLEAR:
            break
    return move, parted


@subroutine
def signed_gap(a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, cutoff: float) -> Gap:
    """The gap between two solids with their margins, in a's frame; negative where they overlap.

    A signed distance that is plainly above `cutoff` is not measured closely. Between
    convex solids the depth is the least possible. With a concave mesh it is that of a local
    search: the move does free them, but a shorter one may exist.
    """
    margins, concave = a["margin"] + b["margin"], not is_convex_pair(a, b)
    # Rounding a convex solid shifts its distances and no more. A concave one must be searched.
    rounding = margins if concave else 0.0
    reach = max(cutoff, 0.0) + margins + TOUCHING
    distance, point, normal = core_gap(a, b, a_from_b, meshes, scratch, reach, TOUCHING)
    if distance <= rounding + TOUCHING and b["kind"] != HALF_SPACE:
        guess = scale(normal, rounding - distance + _CLEAR)
        depth, normal = convex_depth(
            convex_core(a), convex_core(b), a_from_b, meshes.points, scratch
        )
        if -depth - margins > cutoff:
            return -depth - margins, point, normal
        move = scale(normal, max(depth + rounding, 0.0) + _CLEAR)
        if concave:
            move = _separating_move(a, b, a_from_b, meshes, scratch, guess, move)
        move, parted = _gap_after_move(a, b, a_from_b, meshes, scratch, move, concave)
        if concave:
            normal = scale(move, 1.0 / norm(move))
            depth = max(norm(move) - parted[0], -rounding)
        distance = min(-depth, rounding + TOUCHING)
        point = parted[1] if parted[0] > 0.0 else point
    return distance - margins, add(point, scale(normal, a["margin"])), normal
