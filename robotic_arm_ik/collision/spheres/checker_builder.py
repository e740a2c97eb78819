"""Lays out a snapshot of a scene for the vector kernels."""

from functools import lru_cache

import numpy as np

from robotic_arm_ik.base.jit.lanes import LANES, LaneTable, lane_table
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import HALF_SPACE, HULL, ORIGIN, Table
from robotic_arm_ik.collision.spheres.layout import FAR, OBSTACLE, STACK, Checker
from robotic_arm_ik.collision.spheres.robot_spheres import RobotSpheres, robot_spheres
from robotic_arm_ik.model.forward_kinematics import MAX_CHAIN_JOINTS

ROUNDING = 1e-6  # of a length or an angle in float32, after a few operations

_SLAB = 50.0  # m: half the thickness of a half-space, which float32 cannot hold at its full size


def new_checker(snapshot: Snapshot) -> Checker:
    """Return a checker with scratch memory of its own. The first for a robot fits its spheres."""
    robot, joints, obstacles, boxes, exempt = shared_tables(snapshot)
    margins, frames = 2 * MAX_CHAIN_JOINTS, 2 * MAX_CHAIN_JOINTS + len(robot.checks)
    lanes = lane_table(frames + 12 * len(joints))
    return Checker(
        *(joints, robot.spheres, robot.checks, robot.roots),
        *(obstacles, boxes, exempt, snapshot.tables.meshes),
        *(lanes[:margins], lanes[margins:frames], lanes[frames:]),
        stack=np.empty((STACK, 2), np.int64),
        work=np.zeros(1, np.int64),
    )


@lru_cache(maxsize=2)
def shared_tables(snapshot: Snapshot) -> tuple[RobotSpheres, Table, Table, LaneTable, Table]:
    """Return what all checkers of a snapshot share: spheres, joints, obstacles, boxes, exempt."""
    tables, carried = snapshot.tables, len(snapshot.tables.exempt)
    obstacles, exempt = _obstacles(tables.solids[carried:]), tables.exempt[:, carried:].copy()
    joints = tables.joints.astype(np.float32)
    return robot_spheres(snapshot), joints, obstacles, _boxes(obstacles), exempt


def _obstacles(solids: Table) -> Table:
    pose, half, kind = solids["pose"].copy(), solids["half"].copy(), solids["kind"]
    for row in np.flatnonzero(kind == HALF_SPACE):
        up = pose[row, ORIGIN - 3 : ORIGIN]
        pose[row, ORIGIN:] = up * (up @ pose[row, ORIGIN:] + half[row, 2] - _SLAB)
        half[row, 2] = _SLAB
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
