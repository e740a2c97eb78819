"""Lays out a snapshot of a scene for the vector kernels."""

import threading
from functools import lru_cache

import numpy as np

from robotic_arm_ik.base.jit.lanes import LANES, LaneTable, lane_table
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import HALF_SPACE, HULL, ORIGIN, Table
from robotic_arm_ik.collision.spheres.layout import FAR, OBSTACLE, STACK, Checker
from robotic_arm_ik.collision.spheres.robot_spheres import robot_spheres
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
    obstacles = _obstacles(tables.solids[carried:])
    return Checker(
        joints=tables.joints.astype(np.float32),
        spheres=robot.spheres,
        checks=robot.checks,
        roots=robot.roots,
        obstacles=obstacles,
        boxes=_boxes(obstacles),
        exempt=tables.exempt[:, carried:].copy(),
        meshes=tables.meshes,
        q=lane_table(2 * MAX_CHAIN_JOINTS),
        margins=lane_table(len(robot.checks)),
        frames=lane_table(12 * len(tables.joints)),
        selected=np.empty(len(robot.checks), np.int64),
        stack=np.empty((STACK, 2), np.int64),
        work=np.zeros(1, np.int64),
    )


def for_float32(solids: Table) -> tuple[Table, Table]:
    """Return the poses and half extents of solids, with each half-space as a slab near the base."""
    pose, half = solids["pose"].copy(), solids["half"].copy()
    for row in (solids["kind"] == HALF_SPACE).nonzero()[0]:
        up = pose[row, ORIGIN - 3 : ORIGIN]
        pose[row, ORIGIN:] = up * (up @ pose[row, ORIGIN:] + half[row, 2] - _SLAB)
        half[row, 2] = _SLAB
    return pose, half


def _obstacles(solids: Table) -> Table:
    (pose, half), kind = for_float32(solids), solids["kind"]
    size = abs(pose[:, ORIGIN:]).sum(axis=1) + solids["radius"] * (kind == HULL)
    obstacles = np.empty(len(solids), OBSTACLE)
    obstacles["pose"], obstacles["half"], obstacles["kind"] = pose, half, kind
    obstacles["margin"] = solids["margin"] + ROUNDING * size
    obstacles["tree"], obstacles["triangles"] = solids["tree"], solids["triangles"]
    return obstacles


def _boxes(obstacles: Table) -> LaneTable:
    poses, blocks = obstacles["pose"].reshape(-1, 4, 3), -(-len(obstacles) // LANES)
    half = (obstacles["half"][:, None] @ abs(poses[:, :3]))[:, 0] + obstacles["margin"][:, None]
    corners = np.full((blocks * LANES, 6), FAR)
    corners[: len(poses), :3], corners[: len(poses), 3:] = poses[:, 3] - half, poses[:, 3] + half
    boxes = lane_table(6 * blocks)
    boxes.reshape(blocks, 6, LANES)[:] = corners.reshape(blocks, LANES, 6).swapaxes(1, 2)
    return boxes
