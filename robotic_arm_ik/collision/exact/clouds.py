"""The exact gap between two solids of which one or both may be a point cloud.

Branch and bound goes through the cloud's tree of boxes, and each leaf is then measured as a box
like any other. Here `a` and `b` are the solids, and `a_from_b` is the pose of b in a's frame.
"""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import ZERO, Vector, add, load, store, subtract
from robotic_arm_ik.collision.exact.bounding_volumes import oriented_gap
from robotic_arm_ik.collision.exact.distance import TIE, push_pair, solid_gap
from robotic_arm_ik.collision.exact.gjk import Gap, convex_gap
from robotic_arm_ik.collision.exact.support import convex_core
from robotic_arm_ik.collision.geometry.layout import CLOUD, HALF_SPACE, Meshes, Row, Table
from robotic_arm_ik.collision.geometry.voxel_tree import placed_box
from robotic_arm_ik.lie.frames import Frame, transform


@inlined
def _load_part(solid: Row, boxes: Table, row: int, part: Row) -> tuple[Vector, int]:
    """Give `part` the size of one box of a cloud, and return that box's centre and `child`.

    Any other solid is its own part: a tree of one leaf.
    """
    if solid["kind"] != CLOUD:
        return ZERO, 0
    centre, half, part["radius"], child = placed_box(solid, boxes[row])
    store(part["half"], 0, half)
    return centre, child


@subroutine
def _cloud_gap(
    a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, cutoff: float, enough: float
) -> Gap:
    """A pair of boxes is visited twice: to bound its gap, and then in its turn to be opened."""
    pairs, gaps = scratch["box_pairs"], scratch["box_gaps"]
    part_a = scratch["box_solids"][0] if a["kind"] == CLOUD else a
    part_b = scratch["box_solids"][1] if b["kind"] == CLOUD else b
    least = -math.inf if b["kind"] == HALF_SPACE else enough  # only that gap tells a depth
    best = (math.inf, a_from_b[1], a_from_b[0][2])
    row_a, row_b, step_a, step_b = a["tree"], b["tree"], 0, 0
    size, below, to_bound = 0, 0, 1
    while (size or to_bound) and best[0] > least:
        if not to_bound:
            size = below = size - 1
            row_a, row_b = pairs[size, 0], pairs[size, 1]
            if gaps[size] > cutoff:
                continue
        centre_a, child_a = _load_part(a, meshes.voxel_boxes, row_a, part_a)
        centre_b, child_b = _load_part(b, meshes.voxel_boxes, row_b, part_b)
        pose = a_from_b[0], subtract(transform(a_from_b, centre_b), centre_a)
        if to_bound:
            bound = _bound(part_a, part_b, pose, meshes.points, cutoff, least)
            if bound <= cutoff:
                push_pair(pairs, gaps, size, below, row_a, row_b, bound)
                size += 1
            row_a, row_b, to_bound = row_a + step_a, row_b + step_b, to_bound - 1
        elif child_a or child_b:
            step_a = int(child_b == 0 or (child_a != 0 and part_a["radius"] > part_b["radius"]))
            step_b, to_bound = 1 - step_a, 2
            row_a, row_b = row_a + step_a * child_a, row_b + step_b * child_b
        else:
            gap = solid_gap(part_a, part_b, pose, meshes, scratch, cutoff, enough)
            if gap[0] <= cutoff:
                best, cutoff = (gap[0], add(gap[1], centre_a), gap[2]), gap[0] - TIE
    return best


@inlined
def _bound(a: Row, b: Row, a_from_b: Frame, points: Table, cutoff: float, enough: float) -> float:
    """A lower bound on the gap: by the solids' boxes, and for a smaller b by a's convex hull."""
    gap = oriented_gap(load(a["half"], 0), load(b["half"], 0), a_from_b, cutoff)
    if b["kind"] != HALF_SPACE and (gap > cutoff or b["radius"] > a["radius"]):
        return gap
    return convex_gap(convex_core(a), convex_core(b), a_from_b, points, cutoff, enough)[0]


@inlined
def core_gap(
    a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, cutoff: float, enough: float
) -> Gap:
    """The gap between any two solids without their margins, as `convex_gap` gives it for pieces."""
    if a["kind"] == CLOUD or b["kind"] == CLOUD:
        return _cloud_gap(a, b, a_from_b, meshes, scratch, cutoff, enough)
    return solid_gap(a, b, a_from_b, meshes, scratch, cutoff, enough)
