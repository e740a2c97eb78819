"""The spheres of a robot and of what it holds, and the checks that they need."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import NONE, Table
from robotic_arm_ik.collision.geometry.solids import Solids, concatenated
from robotic_arm_ik.collision.spheres.fitting.cache import sphere_tree_of
from robotic_arm_ik.collision.spheres.fitting.sphere_tree import worst_excess
from robotic_arm_ik.collision.spheres.layout import CHECK, SPHERE
from robotic_arm_ik.model.forward_kinematics import MULTIPLIER, PARENT

Value = TypeVar("Value")

_BASE = np.zeros(3), 0.0, 0  # a BALL that no joint moves, in place of the obstacles


@dataclass(frozen=True, eq=False)
class RobotSpheres:
    """The tables of a `Checker` that do not depend on the obstacles."""

    spheres: Table
    checks: Table
    roots: Table
    excess: float  # m: the most that any leaf stands out


@dataclass(frozen=True)
class ByKey(Generic[Value]):
    """Lets `lru_cache` take a value that cannot be hashed."""

    key: Hashable
    value: Value = field(compare=False)


@lru_cache(maxsize=4)
def robot_spheres(snapshot: Snapshot) -> RobotSpheres:
    """Return the spheres of what the robot carries. Scenes that differ in obstacles share them."""
    joints, exempt = snapshot.tables.joints, snapshot.tables.exempt
    frames = snapshot.tables.solids["frame"][: len(exempt)]
    arrays = (
        snapshot.carried_poses,
        frames,
        exempt[:, : len(exempt)],
        joints[:, (MULTIPLIER, PARENT)],
    )
    key = *map(id, snapshot.carried), *(array.tobytes() for array in arrays)
    # The cache keeps the snapshot, so no other body can get one of these ids.
    return _assemble(ByKey(key, snapshot))


def sphere_trees(snapshot: Snapshot) -> list[Table]:
    """Return the tree of each carried body, in that body's frame."""
    return [_tree(ByKey((body.rows.tobytes(), body.meshes), body)) for body in snapshot.carried]


@lru_cache(maxsize=256)
def _tree(solids: ByKey[Solids]) -> Table:
    return sphere_tree_of(solids.value)


@lru_cache(maxsize=8)
def _assemble(keyed: ByKey[Snapshot]) -> RobotSpheres:
    snapshot, trees = keyed.value, sphere_trees(keyed.value)
    root_of = np.cumsum([0, *map(len, trees)])[:-1]
    spheres = concatenated(map(_placed, trees, snapshot.carried_poses, root_of), SPHERE)
    solid_of = snapshot.body_of.searchsorted(np.arange(len(trees)))  # each body's first
    frame_of, exempt = snapshot.tables.solids["frame"][solid_of], snapshot.tables.exempt
    moved_with = _moved_with(snapshot.tables.joints)[frame_of]

    # What the chain cannot move stays as free as it is at the start, and so needs no check.
    by_frames = defaultdict(list)
    for a in np.flatnonzero(moved_with)[::-1]:  # the tip first, since it hits the most
        by_frames[frame_of[a], NONE].append((root_of[a], solid_of[a]))
    for a, b in np.argwhere(np.triu(~exempt[np.ix_(solid_of, solid_of)])):
        if moved_with[a] != moved_with[b]:
            by_frames[frame_of[a], frame_of[b]].append((root_of[a], root_of[b]))

    checks, roots = np.zeros(len(by_frames), CHECK), list[tuple[int, int]]()
    for index, ((first, second), rows) in enumerate(by_frames.items()):
        ours, theirs = np.array(rows).T
        other = _BASE if second == NONE else _ball_around(spheres[theirs], second)
        span = len(roots), len(roots) + len(rows)
        checks[index] = _ball_around(spheres[ours], first), other, *span, second != NONE
        roots += rows
    excess = max(map(worst_excess, trees), default=0.0)
    return RobotSpheres(spheres, checks, np.array(roots, np.int64).reshape(-1, 2), excess)


def _placed(tree: Table, pose: Array, first_row: int) -> Table:
    spheres = np.zeros(len(tree), SPHERE)
    for name in ("outer", "children"):
        spheres[name] = tree[name]
    spheres["centre"] = tree["centre"] @ pose[:3, :3].T + pose[:3, 3]
    spheres["solid"] = np.where(tree["children"], tree["inner"], tree["outer"])
    spheres["child"] = tree["child"] + first_row
    return spheres


def _moved_with(joints: Table) -> Table:
    """For each frame, the nearest one at or above it that the chain moves, or else 0."""
    frames = np.arange(len(joints))
    for frame in np.flatnonzero(joints[:, MULTIPLIER] == 0):
        frames[frame] = frames[int(joints[frame, PARENT])]
    return frames


def _ball_around(spheres: Table, frame: int) -> tuple[Array, float, int]:
    centres, radii = spheres["centre"], spheres["outer"][:, None]
    centre = ((centres - radii).min(axis=0) + (centres + radii).max(axis=0)) / 2
    return centre, (np.linalg.norm(centres - centre, axis=1) + spheres["outer"]).max(), frame
