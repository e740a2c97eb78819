"""The frame above the robot that an SRDF's virtual joint names, and where TF has it."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.ros.moveit.scene.collision_objects import MoveItShape, ReceivedOctomap
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.scene.frame_tree import RobotFrames
from robotic_arm_ik.ros.scene.workcell import Workcell

UNMOVED = 1e-5  # m or rad, as in MoveIt

_PERIOD = 0.1  # s between looks at TF
_RECENT = 1.0  # s of /tf that a look reads


class PlanningFrame:
    """As in MoveIt: the parent of a floating or planar virtual joint, or else the root link.

    The parent of any virtual joint coincides with the root link until TF says otherwise.
    """

    def __init__(self, node: ArmNode, cell: Workcell) -> None:
        self._node, self._cell, self._prefix = node, cell, node.settings.frame_prefix
        self._in_parent = np.eye(4)  # the root link's pose
        self._timer = node.create_timer(_PERIOD, self._look, clock=node.steady_clock)
        self.parent, self.joint = "", ""  # `joint` only if it is not fixed

    def load(self) -> None:
        """Takes the virtual joint of the cell's present description."""
        srdf = self._cell.scene.srdf
        joint = srdf.virtual_joint if srdf else None
        self.parent = joint.parent if joint else ""
        self.joint = joint.name if joint and joint.moves else ""
        (self._timer.reset if joint else self._timer.cancel)()

    @property
    def name(self) -> str:
        return self.parent if self.joint else self._prefix + self._cell.arm.robot.root

    @property
    def root_pose(self) -> Array:
        """The root link in the planning frame."""
        return self._in_parent if self.joint else np.eye(4)

    @property
    def parent_pose(self) -> Array:
        """The virtual joint's parent in the planning frame."""
        return np.eye(4) if self.joint else lie.inverse(self._in_parent)

    def beside_robot(self, frame: str) -> Array | None:
        """A frame's pose in the virtual joint's parent, which TF need not join to the robot."""
        now, max_age = self._node.now(), self._node.settings.max_transform_age
        with self._cell.frames.tree(since=now - 2 * max_age) as tree, suppress(InputError):
            return tree.pose(frame, self.parent, now, max_age)
        return None

    def _look(self) -> None:
        pose = self._latest_transform() if self.parent else None
        if pose is not None and abs(pose - self._in_parent).max() > UNMOVED:
            self._cell.updater.put(self._move_robot, pose)

    def _latest_transform(self) -> Array | None:
        cell, now = self._cell, self._node.now()
        links = {self._prefix + link for link in cell.arm.robot.links}
        with cell.frames.tree(since=math.inf) as tree:
            outside = {self.parent, *tree.frames()} - links
        # Most of /tf is the robot's own joints, which are not worth reading all day.
        since = now - _RECENT if cell.frames.mentions(outside) else math.inf
        with cell.frames.tree(since) as tree:
            frames = RobotFrames(tree, cell.arm, cell.joints, self._prefix, 0.0)
            root = self._prefix + cell.arm.robot.root
            try:
                return frames.pose(root, self.parent, now, lenient=tree.frames())
            except InputError:
                return None

    def _move_robot(self, poses: list[Array]) -> None:
        if self.joint:
            keep_objects_in_place(self._cell.scene, self._in_parent, poses[-1])
        self._in_parent = poses[-1]


def keep_objects_in_place(scene: Scene, before: Array, after: Array) -> None:
    """MoveIt's obstacles stay in the planning frame when the root link goes to another pose."""
    shift = lie.inverse(after) @ before
    scene._update(
        [
            replace(item, pose=shift @ item.pose)
            for item in scene.objects.values()
            if isinstance(item.shape, MoveItShape | ReceivedOctomap) and not item.held
        ]
    )
