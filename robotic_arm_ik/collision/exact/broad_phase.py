"""The broad phase: a depth-first search of the obstacles' bounding volume hierarchy.

Only pairs whose volumes are near enough go on to the exact distance.
"""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.collision.exact.bounding_volumes import store_volume, volume_gap
from robotic_arm_ik.collision.exact.clouds import core_gap
from robotic_arm_ik.collision.geometry.layout import ALL_OBSTACLES, NONE, Row, SceneTables, Table
from robotic_arm_ik.lie.frames import Frame, compose, load_frame, relative


@inlined
def solid_pose(solid: Row, frames: Table) -> Frame:
    return compose(load_frame(frames[solid["frame"]], 0), load_frame(solid["pose"], 0))


@inlined
def _volume(tables: SceneTables, scratch: Row, solid: int) -> Row:
    """Return a carried solid's bounding volume. All other solids share one spare row."""
    return scratch["volumes"][min(solid, len(tables.exempt))]


@inlined
def place_volume(tables: SceneTables, scratch: Row, index: int) -> None:
    solid = tables.solids[index]
    volume = _volume(tables, scratch, index)
    store_volume(solid, solid_pose(solid, scratch["frames"]), tables.broad_phase, volume)


@inlined
def _distance(
    tables: SceneTables, scratch: Row, first: int, second: int, cutoff: float, enough: float
) -> float:
    a, b = tables.solids[first], tables.solids[second]
    a_from_b = relative(solid_pose(a, scratch["frames"]), solid_pose(b, scratch["frames"]))
    margins: float = a["margin"] + b["margin"]
    gap = core_gap(a, b, a_from_b, tables.meshes, scratch, cutoff + margins, enough + margins)
    return math.inf if gap[0] > cutoff + margins else min(gap[0] - margins, cutoff)


@subroutine
def search_pair(
    tables: SceneTables,
    scratch: Row,
    first: int,
    second: int,
    cutoff: float,
    enough: float,
    listed: Table,
) -> tuple[float, int]:
    """Find what is within `cutoff` of a carried solid: `second`, or any of ALL_OBSTACLES.

    Gives the least distance and the solid at it, or infinity and NONE. Pairs within `enough` join
    those already `listed`, and the search ends when that is full.
    """
    least, nearest = math.inf, NONE
    in_tree = second == ALL_OBSTACLES
    stack = scratch["obstacle_nodes"]
    stack[0], size = 0, 1
    while size > 0 and scratch["listed"] < len(listed):
        size -= 1
        volume = tables.obstacle_tree[stack[size]] if in_tree else _volume(tables, scratch, second)
        if volume_gap(scratch["volumes"][first], volume, tables.broad_phase, cutoff) > cutoff:
            continue
        if in_tree:
            if volume["child"] != NONE:
                stack[size], stack[size + 1] = volume["child"], volume["child"] + 1
                size += 2
                continue
            second = volume["item"]
            if tables.exempt[first, second]:
                continue
        distance = _distance(tables, scratch, first, second, cutoff, enough)
        if distance < least:
            least, nearest, cutoff = distance, second, max(distance, enough)
        if distance <= enough:
            listed[scratch["listed"], 0], listed[scratch["listed"], 1] = first, second
            scratch["listed"] += 1
    return least, nearest
