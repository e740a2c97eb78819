"""Which of many points are near some solids: the filter that keeps a robot from seeing itself.

Measuring one point settles a ball around it: all in it are near too, or else all are not. The last
ball is kept, and one for each cell of a grid, so that few of a camera's points need measuring.
"""

import math
from collections.abc import Collection

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import ZERO, Vector, dot, load, store, subtract
from robotic_arm_ik.collision.exact.bounding_volumes import aligned_gap
from robotic_arm_ik.collision.exact.broad_phase import place_volume, search_pair, solid_pose
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import (
    AABB,
    ALL_OBSTACLES,
    ORIGIN,
    SOLID,
    TOUCHING,
    Row,
    SceneTables,
    Table,
    per_thread,
)
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, Sphere
from robotic_arm_ik.collision.geometry.solids import concatenated, obstacle_tree, solids_of
from robotic_arm_ik.lie.frames import store_frame
from robotic_arm_ik.model.forward_kinematics import forward_kinematics

_CELLS = 1 << 14  # cells of the grid share these rows, by a hash
_LEAST_CELL = 0.005  # m
_FARTHEST = 4 * MAX_LENGTH  # m: no solid reaches so far
_LOOK_BEYOND = 2.0  # cells past the padding: a wider search settles a larger ball, but costs more
_NEAR_ENOUGH = 0.1  # of the padding: a smaller distance is not measured more closely

# A ball is its centre, its squared radius, and whether its points are outside.
_SQUARE, _IS_OUTSIDE = 3, 4


def outside_bodies(
    snapshot: Snapshot, points: Array, q: Array, padding: float, names: Collection[str]
) -> BoolArray:
    """Return whether each point is over `padding` from all of the named links and objects."""
    tables, mask = snapshot.tables, np.ones(len(points), bool)
    is_chosen = np.array([name in names for name in snapshot.names], bool)[snapshot.body_of]
    if is_chosen.any():
        # A scene in which a point is all that is carried, and the chosen solids are the obstacles.
        rows = concatenated([solids_of(Sphere(0.0)).rows, tables.solids[is_chosen]], SOLID)
        _into_base_frame(tables.joints, q, rows, per_thread.scratch)
        tables = tables._replace(
            solids=rows,
            obstacle_tree=obstacle_tree(rows, 1, AABB),
            exempt=np.zeros((1, len(rows)), bool),
            broad_phase=AABB,
        )
        balls = np.full((_CELLS, _IS_OUTSIDE + 1), -1.0)
        _mark(tables, points, padding, balls, per_thread.scratch, per_thread.one_pair, mask)
    return mask


@kernel
def _into_base_frame(joints: Table, q: Array, solids: Table, memory: Table) -> None:
    forward_kinematics(joints, q, memory[0]["frames"])
    for index in range(len(solids)):
        solid = solids[index]
        store_frame(solid["pose"], 0, solid_pose(solid, memory[0]["frames"]))
        solid["frame"] = 0


@inlined
def _is_within(ball: Array, point: Vector) -> bool:
    offset = subtract(point, load(ball, 0))
    return bool(dot(offset, offset) <= ball[_SQUARE])


@inlined
def _cell_of(point: Vector, side: float) -> int:
    x, y, z = math.floor(point[0] / side), math.floor(point[1] / side), math.floor(point[2] / side)
    return (x + 1231 * y + 7717 * z) % _CELLS


@inlined
def _distance(
    tables: SceneTables, scratch: Row, point: Vector, cutoff: float, enough: float, listed: Table
) -> float:
    """The point's distance. One beyond `cutoff` may be too small, one below `enough` too large."""
    root = tables.obstacle_tree[0]
    to_all = aligned_gap(subtract(point, load(root["pose"], ORIGIN)), load(root["half"], 0), ZERO)
    if to_all > cutoff:
        return to_all
    store(tables.solids[0]["pose"], ORIGIN, point)
    place_volume(tables, scratch, 0)
    scratch["listed"] = 0
    return min(search_pair(tables, scratch, 0, ALL_OBSTACLES, cutoff, enough, listed)[0], cutoff)


@kernel
def _mark(
    tables: SceneTables,
    points: Array,
    padding: float,
    balls: Array,
    memory: Table,
    listed: Table,
    mask: BoolArray,
) -> None:
    side, near = max(padding, _LEAST_CELL), padding + TOUCHING
    cutoff, enough, ball = near + _LOOK_BEYOND * side, _NEAR_ENOUGH * padding + TOUCHING, balls[0]
    for row in range(len(points)):
        point = load(points[row], 0)
        if not _is_within(ball, point):
            if not dot(point, point) < _FARTHEST**2:  # or it is not finite
                continue
            ball = balls[_cell_of(point, side)]
            if not _is_within(ball, point):
                distance = _distance(tables, memory[0], point, cutoff, enough, listed)
                store(ball, 0, point)
                ball[_SQUARE], ball[_IS_OUTSIDE] = (distance - near) ** 2, distance > near
        mask[row] = ball[_IS_OUTSIDE] != 0.0
