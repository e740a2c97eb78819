"""Shortens a path, and finds how widely its corners can be rounded. A path is rows of waypoints."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.collision.spheres.layout import Checker
from robotic_arm_ik.planning.sampling.lines import copy, distance, interpolate, is_free
from robotic_arm_ik.planning.sampling.regions import project
from robotic_arm_ik.planning.sampling.space import MARGIN, Space

_LOOK_AHEAD = 24  # waypoints
_ROUNDS = 6
_NEARLY_STRAIGHT = 1.15  # times the distance from start to goal
_STALLED = 0.95  # of the length before a round
_CUTS = (0.5, 0.25)  # how much of the lines around a corner is cut off
_PULLS = (1.0, 0.5)  # how much of its way to the straight line a joint is moved
_WORTH_A_CUT, _WORTH_A_PULL = 0.02, 0.08  # rad of length: a smaller gain is not tried for
_BLEND_MARGIN = 0.4  # of a waypoint's margin
_BLEND_TRIES = 8


@subroutine
def _skip_waypoints(checker: Checker, space: Space, path: Array, count: int) -> int:
    """Go from each waypoint to the farthest one in sight. Return how many are left."""
    kept, here = 1, 0
    while here < count - 1:
        farthest = min(here + _LOOK_AHEAD, count - 1)
        while farthest > here + 1 and not is_free(checker, space, path[here], path[farthest]):
            farthest -= 1
        if distance(space, path[kept - 1], path[farthest]) > 0.0:
            copy(path[farthest], path[kept])
            kept += 1
        here = farthest
    return kept


@inlined
def _cut_corners(checker: Checker, space: Space, path: Array, count: int, cut: Array) -> int:
    """Write into `cut` the path with a chord across each corner that has room for one."""
    copy(path[0], cut[0])
    size = 1
    for corner in range(1, count - 1):
        size += _cut_corner(checker, space, path[corner], path[corner + 1], cut, size)
    copy(path[count - 1], cut[size])
    return size + 1


@inlined
def _cut_corner(
    checker: Checker, space: Space, corner: Array, after: Array, cut: Array, size: int
) -> int:
    before, a, b = cut[size - 1], cut[size], cut[size + 1]
    for share in _CUTS:
        interpolate(corner, before, share, a)
        interpolate(corner, after, share, b)
        gain = distance(space, a, corner) + distance(space, corner, b) - distance(space, a, b)
        if gain > _WORTH_A_CUT and is_free(checker, space, a, b):
            return 2
    copy(corner, a)
    return 1


@inlined
def _length(space: Space, path: Array, count: int) -> float:
    length = 0.0
    for row in range(1, count):
        length += distance(space, path[row - 1], path[row])
    return length


@inlined
def _straighten(checker: Checker, space: Space, path: Array, corner: int, moved: Array) -> None:
    """Move a corner toward the line between its neighbours, one joint at a time.

    Mostly only a few joints need the corner, and the others got it by chance.
    """
    before, here, after = path[corner - 1], path[corner], path[corner + 1]
    for joint in range(len(space.survey.weights) - 1, -1, -1):
        way_in, way_out = distance(space, before, here), distance(space, here, after)
        on_line = before[joint] + (after[joint] - before[joint]) * way_in / (way_in + way_out)
        for share in _PULLS:
            copy(here, moved)
            moved[joint] += share * (on_line - here[joint])
            if len(space.regions):
                checker.work[0] += project(space, moved)
            gain = way_in + way_out - distance(space, before, moved) - distance(space, moved, after)
            if gain < _WORTH_A_PULL:
                break
            if is_free(checker, space, before, moved) and is_free(checker, space, after, moved):
                copy(moved, here)
                break


@kernel
def simplify(checker: Checker, space: Space, path: Array, count: int, spare: Array) -> int:
    """Shorten the first `count` rows of the path in place, and return how many there are then.

    Rounds go on for as long as the path is far from straight, and still gains.
    """
    count, length = _skip_waypoints(checker, space, path, count), np.inf
    straight = distance(space, path[0], path[count - 1])
    for _ in range(_ROUNDS):
        before, length = length, _length(space, path, count)
        if not _NEARLY_STRAIGHT * straight < length < _STALLED * before or 2 * count > len(spare):
            break
        for corner in range(1, count - 1):
            _straighten(checker, space, path, corner, spare[0])
        count = _cut_corners(checker, space, path, count, spare)
        count = _skip_waypoints(checker, space, spare, count)
        for row in range(count):
            copy(spare[row], path[row])
    return count


@inlined
def _point_on_blend(
    before: Array, corner: Array, after: Array, a: float, b: float, point: Array
) -> None:
    """The corner, moved by the share `a` of the way to `before` and `b` of the way to `after`."""
    for column in range(len(point)):
        value = corner[column]
        point[column] = value + a * (before[column] - value) + b * (after[column] - value)
    point[MARGIN] = min(point[MARGIN], _BLEND_MARGIN * point[MARGIN])


@kernel
def fit_blends(checker: Checker, space: Space, path: Array, blends: Array, spare: Array) -> None:
    """Shrink each corner's parabola until it is free. Its size is a share of each line (n - 2, 2).

    The parabola lies between the corner and the two chords from its ends to its apex.
    """
    start, apex, end = spare[0], spare[1], spare[2]
    for index, blend in enumerate(blends):
        before, corner, after = path[index], path[index + 1], path[index + 2]
        for _ in range(_BLEND_TRIES):
            _point_on_blend(before, corner, after, blend[0], 0.0, start)
            _point_on_blend(before, corner, after, blend[0] / 4, blend[1] / 4, apex)
            _point_on_blend(before, corner, after, 0.0, blend[1], end)
            if is_free(checker, space, start, apex) and is_free(checker, space, end, apex):
                break
            blend[0], blend[1] = 0.6 * blend[0], 0.6 * blend[1]
