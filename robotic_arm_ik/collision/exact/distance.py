"""The exact gap between two solids, concave meshes included.

GJK measures the convex hulls first. Concave meshes then go by branch and bound through their trees
of oriented boxes. Here `a` and `b` are the solids, and `a_from_b` is the pose of b in a's frame.
"""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, dot, load, scale
from robotic_arm_ik.collision.exact.bounding_volumes import box_extent, oriented_gap
from robotic_arm_ik.collision.exact.containment import contains
from robotic_arm_ik.collision.exact.gjk import Gap, convex_gap
from robotic_arm_ik.collision.exact.support import Piece, convex_core, triangle
from robotic_arm_ik.collision.geometry.layout import CLOUD, HALF_SPACE, NONE, Meshes, Row, Table
from robotic_arm_ik.lie.frames import IDENTITY, Frame, compose, load_frame, relative, unrotate

Box = tuple[Frame, Vector]  # pose and half extents

TIE = 1e-10  # m


@inlined
def is_convex_pair(a: Row, b: Row) -> bool:
    """Whether the solids are exactly as far apart as their convex hulls."""
    return bool((a["convex"] and b["convex"]) or (b["kind"] == HALF_SPACE and a["kind"] != CLOUD))


@inlined
def _box(solid: Row, nodes: Table, index: int) -> Box:
    """A node's box. A primitive is a tree of one leaf."""
    if solid["tree"] == NONE:
        return IDENTITY, load(solid["half"], 0)
    node = nodes[solid["tree"] + index]
    return load_frame(node["pose"], 0), load(node["half"], 0)


@inlined
def _box_gap(a: Box, b: Box, a_from_b: Frame, axis: Vector, cutoff: float) -> float:
    (pose_a, half_a), (pose_b, half_b) = a, b
    backward = unrotate(a_from_b[0], scale(axis, -1.0))
    gap = (
        dot(a_from_b[1], axis)
        - box_extent(pose_a, half_a, axis)
        - box_extent(pose_b, half_b, backward)
    )
    if gap > cutoff:
        return gap
    b_in_a = relative(pose_a, compose(a_from_b, pose_b))
    return max(gap, oriented_gap(half_a, half_b, b_in_a, cutoff))


@inlined
def _branch(solid: Row, nodes: Table, index: int) -> tuple[int, float]:
    """A node's first child, and its size if it can be split."""
    if solid["tree"] == NONE:
        return NONE, -1.0
    node = nodes[solid["tree"] + index]
    return node["child"], (-1.0 if node["child"] == NONE else node["radius"])


@inlined
def _leaf(solid: Row, nodes: Table, index: int) -> Piece:
    if solid["tree"] == NONE:
        return convex_core(solid)
    return triangle(solid, nodes[solid["tree"] + index]["item"])


@inlined
def push_pair(
    pairs: Table, gaps: Table, size: int, below: int, node_a: int, node_b: int, gap: float
) -> None:
    """Stack a pair of nodes, under its sibling if that is nearer and so should be opened first."""
    if size > below and gaps[below] < gap:
        pairs[size, 0], pairs[size, 1], gaps[size] = pairs[below, 0], pairs[below, 1], gaps[below]
        size = below
    pairs[size, 0], pairs[size, 1], gaps[size] = node_a, node_b, gap


@inlined
def _surface_gap(
    a: Row,
    b: Row,
    a_from_b: Frame,
    meshes: Meshes,
    scratch: Row,
    cutoff: float,
    enough: float,
    hulls: Gap,
) -> Gap:
    """Descend both trees, nearest boxes first, to the nearest pair of leaves within `cutoff`.

    Most boxes are apart across the normal of the `hulls`' gap, and no leaves are nearer than that.
    """
    axis, least = hulls[2], (hulls[0] + TIE if hulls[0] > enough else enough)
    nodes, pairs, gaps = meshes.nodes, scratch["node_pairs"], scratch["node_gaps"]
    best = (math.inf, a_from_b[1], a_from_b[0][2])
    pairs[0, 0], pairs[0, 1], gaps[0], size = 0, 0, 0.0, 1
    while size > 0 and best[0] > least:
        size -= 1
        node_a, node_b = pairs[size, 0], pairs[size, 1]
        if gaps[size] > cutoff:
            continue
        child_a, size_a = _branch(a, nodes, node_a)
        child_b, size_b = _branch(b, nodes, node_b)
        if child_a == NONE and child_b == NONE:
            leaf_a, leaf_b = _leaf(a, nodes, node_a), _leaf(b, nodes, node_b)
            gap = convex_gap(leaf_a, leaf_b, a_from_b, meshes.points, cutoff, enough)
            if gap[0] <= cutoff:
                # Flat faces tie in thousands of pairs; only a real gain is worth a further look.
                best, cutoff = gap, gap[0] - TIE
            continue
        below = size
        for side in range(2):
            next_a, next_b = (
                (child_a + side, node_b) if size_a > size_b else (node_a, child_b + side)
            )
            box_a, box_b = _box(a, nodes, next_a), _box(b, nodes, next_b)
            apart = _box_gap(box_a, box_b, a_from_b, axis, cutoff)
            if apart <= cutoff:
                push_pair(pairs, gaps, size, below, next_a, next_b, apart)
                size += 1
    return best


@subroutine
def solid_gap(
    a: Row, b: Row, a_from_b: Frame, meshes: Meshes, scratch: Row, cutoff: float, enough: float
) -> Gap:
    """The gap between two primitives or meshes without their margins, as `convex_gap` gives it.

    Two links meet as surfaces, as in MoveIt and Pinocchio: neither can enter the other otherwise.
    """
    gap = convex_gap(convex_core(a), convex_core(b), a_from_b, meshes.points, cutoff, enough)
    if gap[0] > cutoff or is_convex_pair(a, b):
        return gap
    may_nest = gap[0] <= enough and not (a["is_link"] and b["is_link"])
    gap = _surface_gap(a, b, a_from_b, meshes, scratch, cutoff, enough, gap)
    if may_nest and gap[0] > enough:
        b_from_a = relative(a_from_b, IDENTITY)
        if contains(a, b, a_from_b, meshes, scratch) or contains(b, a, b_from_a, meshes, scratch):
            return 0.0, gap[1], gap[2]
    return gap
