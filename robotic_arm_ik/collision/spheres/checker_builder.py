"""Lays out a snapshot of a scene for the vector kernels."""

import threading
from functools import lru_cache
from itertools import accumulate

import numpy as np

from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.jit.lanes import LANES, LaneTable, lane_table
from robotic_arm_ik.base.vectors import Vector, dot, load, norm, scale, store
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import HALF_SPACE, NONE, Row, Table
from robotic_arm_ik.collision.spheres.layout import FAR, OBSTACLE, STACK, Checker
from robotic_arm_ik.collision.spheres.robot_spheres import robot_spheres
from robotic_arm_ik.lie.frames import Frame, load_frame, store_frame
from robotic_arm_ik.model.forward_kinematics import MAX_CHAIN_JOINTS

ROUNDING = 1e-6  # of a length or an angle in float32, after a few operations

_SLAB = 50.0  # m: half the thickness of a half-space, which float32 cannot hold at its full size


def checker_for(snapshot: Snapshot) -> Checker:
    """Return this thread's checker for a snapshot. The first for a robot fits its spheres."""
    return _new_checker(snapshot, threading.get_ident())


@lru_cache(maxsize=4)
def _new_checker(snapshot: Snapshot, thread: int) -> Checker:
    robot, tables = robot_spheres(snapshot), snapshot.tables
    carried = len(tables.exempt)
    obstacles = np.empty(len(tables.solids) - carried, OBSTACLE)
    rows = (
        6 * -(-len(obstacles) // LANES),
        2 * MAX_CHAIN_JOINTS,
        len(robot.checks),
        12 * len(tables.joints),
    )
    lanes, ends = lane_table(sum(rows)), list(accumulate(rows))
    boxes, q, margins, frames = (lanes[end - count : end] for end, count in zip(ends, rows))
    _fill_obstacles(tables.solids[carried:], obstacles, boxes)
    return Checker(
        joints=tables.joints.astype(np.float32),
        spheres=robot.spheres,
        checks=robot.checks,
        roots=robot.roots,
        obstacles=obstacles,
        boxes=boxes,
        exempt=tables.exempt[:, carried:].copy(),
        meshes=tables.meshes,
        q=q,
        margins=margins,
        frames=frames,
        selected=np.empty(len(robot.checks), np.int64),
        stack=np.empty((STACK, 2), np.int64),
        work=np.zeros(1, np.int64),
    )


@inlined
def for_float32(solid: Row) -> tuple[Frame, Vector]:
    """Return a solid's pose and half extents, with a half-space as a slab near the base."""
    (axes, origin), half = load_frame(solid["pose"], 0), load(solid["half"], 0)
    if solid["kind"] == HALF_SPACE:
        origin = scale(axes[2], dot(axes[2], origin) + half[2] - _SLAB)
        half = half[0], half[1], _SLAB
    return (axes, origin), half


@kernel
def _fill_obstacles(solids: Table, obstacles: Table, boxes: LaneTable) -> None:
    for row in range(len(boxes)):
        for lane in range(LANES):
            boxes[row, lane] = FAR
    for index in range(len(solids)):
        solid, obstacle = solids[index], obstacles[index]
        ((x, y, z), origin), half = for_float32(solid)
        store_frame(obstacle["pose"], 0, ((x, y, z), origin))
        store(obstacle["half"], 0, half)
        size = norm(origin) + (solid["radius"] if solid["tree"] != NONE else 0.0)
        obstacle["margin"] = solid["margin"] + ROUNDING * size
        obstacle["kind"], obstacle["tree"] = solid["kind"], solid["tree"]
        obstacle["triangles"], obstacle["resolution"] = solid["triangles"], solid["resolution"]
        for axis in range(3):
            reach = dot(half, (abs(x[axis]), abs(y[axis]), abs(z[axis]))) + obstacle["margin"]
            row, lane = 6 * (index // LANES) + axis, index % LANES
            boxes[row, lane], boxes[row + 3, lane] = origin[axis] - reach, origin[axis] + reach
