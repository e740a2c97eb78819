"""Pairs of solids in a scene at one configuration: the broad phase, feeding the narrow one."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.collision.exact.bounding_volumes import bound, volume_gap
from robotic_arm_ik.collision.exact.distance import core_gap
from robotic_arm_ik.collision.geometry.layout import ALL_OBSTACLES, NONE, PARENT, Row, Table, Tables
from robotic_arm_ik.lie.frames import IDENTITY, Frame, compose, load_frame, relative, store_frame
from robotic_arm_ik.model.forward_kinematics import moved


@subroutine
def place_frames(joints: Table, q: Table, frames: Table) -> None:
    store_frame(frames[0], 0, IDENTITY)
    for index in range(1, len(joints)):
        joint = joints[index]
        at_zero = compose(load_frame(frames[int(joint[PARENT])], 0), load_frame(joint, 0))
        store_frame(frames[index], 0, moved(at_zero, joint, q))


@inlined
def solid_pose(solid: Row, frames: Table) -> Frame:
    return compose(load_frame(frames[solid["frame"]], 0), load_frame(solid["pose"], 0))


@inlined
def _volume(tables: Tables, scratch: Row, solid: int) -> Row:
    """Each carried solid has its own, and any other borrows the spare one after those."""
    return scratch["volumes"][min(solid, len(tables.exempt))]


@inlined
def place_volume(tables: Tables, scratch: Row, index: int) -> None:
    solid = tables.solids[index]
    volume = _volume(tables, scratch, index)
    bound(solid, solid_pose(solid, scratch["frames"]), tables.broad_phase, volume)


@inlined
def _distance(
    tables: Tables, scratch: Row, first: int, second: int, cutoff: float, enough: float
) -> float:
    a, b = tables.solids[first], tables.solids[second]
    a_from_b = relative(solid_pose(a, scratch["frames"]), solid_pose(b, scratch["frames"]))
    margins: float = a["margin"] + b["margin"]
    gap = core_gap(a, b, a_from_b, tables.meshes, scratch, cutoff + margins, enough + margins)
    return math.inf if gap[0] > cutoff + margins else min(gap[0] - margins, cutoff)


@subroutine
def search_pair(
    tables: Tables,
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
