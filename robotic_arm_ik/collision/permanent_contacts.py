"""Finds the contacts that no joint can end: overlapping link shapes, and links on the floor."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import AABB, TOUCHING
from robotic_arm_ik.collision.geometry.solids import Solids
from robotic_arm_ik.collision.snapshot_builder import SnapshotBuilder
from robotic_arm_ik.collision.state import SceneObject, SceneState
from robotic_arm_ik.model.kinematic_tree import KinematicTree
from robotic_arm_ik.model.robot import Robot

_SAMPLES = 200
_STANDING = 1e-3  # m: a link that is never farther than this above the floor stands on it


def always_touching(
    robot: Robot, links: Mapping[str, Solids], known: set[frozenset[str]]
) -> set[frozenset[str]]:
    """The pairs of links, other than those `known`, that touch in every sampled configuration."""
    builder = SnapshotBuilder(robot.tree, links, lambda a, b: frozenset((a, b)) in known, 0.0, AABB)
    pairs = _always_within(builder.snapshot(SceneState()), robot, TOUCHING)
    return {frozenset(pair) for pair in pairs}


def standing_on(
    floor: SceneObject, robot: Robot, links: Mapping[str, Solids], padding: float
) -> frozenset[str]:
    """The links that stay on the floor in every sampled configuration."""
    tree = KinematicTree(robot.joints, floor.frame, list(robot.drivers))
    builder = SnapshotBuilder(tree, links, lambda a, b: True, padding, AABB)
    snapshot = builder.snapshot(SceneState({floor.name: floor}))
    return frozenset(link for link, _ in _always_within(snapshot, robot, _STANDING))


def _always_within(snapshot: Snapshot, robot: Robot, near: float) -> set[tuple[str, str]]:
    lower = np.array([joint.lower for joint in robot.drivers.values()])
    upper = np.array([joint.upper for joint in robot.drivers.values()])
    rest = np.array([joint.rest for joint in robot.drivers.values()])
    lower, upper = np.maximum(lower, rest - np.pi), np.minimum(upper, rest + np.pi)
    samples = lower + (upper - lower) * np.random.default_rng(0).random((_SAMPLES, len(rest)))

    def touching(sample: int) -> set[tuple[str, str]]:
        return {snapshot.bodies(*pair) for pair in snapshot.within(samples[sample], near)}

    always = touching(0)
    # A floor is the last solid, which is also where ALL_OBSTACLES points.
    still = [snapshot.bodies(*pair) in always for pair in snapshot.pairs.tolist()]
    snapshot = replace(snapshot, pairs=snapshot.pairs[np.array(still, bool)])
    for sample in range(1, _SAMPLES):
        always = always and always & touching(sample)
    return always
