"""The whole robot at one moment, and its links as some of its joints move on from there."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.robot import Robot


class Tip(NamedTuple):
    """A frame that a link carries: the link's own, or that of something held."""

    link: str
    offset: Array | None = None


@dataclass(frozen=True)
class Posture:
    """Poses are in the root link's frame. A joint left out of `positions` is at rest."""

    scene: Scene
    positions: Mapping[str, float]

    @property
    def robot(self) -> Robot:
        return self.scene.arm.robot

    def values(self, names: Sequence[str]) -> Array:
        robot = self.robot
        return np.array([robot.joint_value(robot.joints[name], self.positions) for name in names])

    def moved(self, names: Sequence[str], q: Array) -> "Posture":
        return replace(self, positions={**self.positions, **dict(zip(names, q.tolist()))})

    def pose(self, tip: Tip, names: Sequence[str] = (), rows: Array | None = None) -> Array:
        """(4, 4), or (n, 4, 4) with the named joints at each of the (n, len(names)) rows."""
        pose = np.eye(4) if rows is None else np.tile(np.eye(4), (len(rows), 1, 1))
        for joint in self.robot.joints_to(tip.link):
            if not joint.moves:
                pose = pose @ joint.origin
            elif rows is not None and joint.driver in names:
                pose = pose @ _children_in_parent(joint, rows[:, names.index(joint.driver)])
            else:
                pose = pose @ joint.child_in_parent(self.robot.joint_value(joint, self.positions))
        return pose if tip.offset is None else pose @ tip.offset

    def scene_for(self, arm: Arm) -> Scene:
        """The scene in which that chain moves while all other joints stand as they do here."""
        scene = self.scene
        is_own = arm.joint_names == scene.arm.joint_names and arm.base == scene.arm.base
        others = {
            name: value
            for name, value in self.positions.items()
            if name not in arm.joint_names and value != scene.joint_positions.get(name)
        }
        if others:
            scene = scene.copy()
            scene.set_joints(others)
        return scene if is_own else scene.for_arm(arm)


def _children_in_parent(joint: Joint, driver_values: Array) -> Array:
    """A joint's transform is affine in its value, or in that value's sine and cosine."""
    values = (joint.multiplier * driver_values + joint.offset)[:, None, None]
    at = joint.child_in_parent
    if joint.kind == "prismatic":
        return at(0.0) + values * (at(1.0) - at(0.0))
    mean = (at(0.0) + at(math.pi)) / 2
    return mean + np.cos(values) * (at(0.0) - mean) + np.sin(values) * (at(math.pi / 2) - mean)
