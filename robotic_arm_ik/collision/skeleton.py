"""The robot's tree as the kernels see it: moving frames, hung from the arm's base."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.layout import PARENT
from robotic_arm_ik.lie.frames import packed
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.model.forward_kinematics import OFFSET
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.kinematic_tree import z_along
from robotic_arm_ik.model.robot import Robot

_FLIP = np.diag([1.0, -1.0, -1.0, 1.0])  # reverses z


class Skeleton:
    """`driven` names the joints in q. All others hold the positions that they are given."""

    def __init__(self, robot: Robot, base: str, driven: Sequence[str]) -> None:
        self.robot, self.base, self.driven = robot, base, list(driven)
        self.frame_of = {base: 0}
        self.in_frame = {base: np.eye(4)}  # each link's pose in its frame
        self.moved_with = [0]  # by frame: the nearest frame at or above it that q moves
        self._held: dict[int, Joint] = {}
        self._rows = [np.zeros(PARENT + 1)]

        joints_at = defaultdict(list)
        for joint in robot.joints.values():
            joints_at[joint.parent].append(joint)
            joints_at[joint.child].append(joint)
        pending = [base]
        while pending:
            link = pending.pop()
            for joint in joints_at[link]:
                beyond = joint.child if link == joint.parent else joint.parent
                if beyond not in self.frame_of:
                    self._cross(joint, link, beyond)
                    pending.append(beyond)

    def _cross(self, joint: Joint, link: str, beyond: str) -> None:
        """Hang `beyond` from `link`. Above the base, that goes from a child to its parent."""
        frame, downward = self.frame_of[link], beyond == joint.child
        before = self.in_frame[link] @ (joint.origin if downward else np.eye(4))
        after = np.eye(4) if downward else inverse(joint.origin)
        if not joint.moves:
            self.frame_of[beyond], self.in_frame[beyond] = frame, before @ after
            return
        turned = z_along(joint.axis) @ (np.eye(4) if downward else _FLIP)
        index = self.frame_of[beyond] = len(self._rows)
        self.in_frame[beyond] = turned.T @ after
        if joint.driver in self.driven:
            motion = self.driven.index(joint.driver), joint.multiplier, joint.offset
            self.moved_with.append(index)
        else:
            motion, self._held[index] = (0, 0.0, 0.0), joint
            self.moved_with.append(self.moved_with[frame])
        slides = joint.kind == "prismatic"
        self._rows.append(np.array([*packed(before @ turned), slides, *motion, frame]))

    def joints(self, positions: Mapping[str, float]) -> Array:
        """The kernels' table, with the joints outside q at these positions or else at rest."""
        table = np.array(self._rows)
        for index, joint in self._held.items():
            table[index, OFFSET] = self.robot.joint_value(joint, positions)
        return table

    def link_pose(self, link: str, positions: Mapping[str, float]) -> Array:
        """A link in the base's frame, with every joint at these positions."""
        if self.frame_of[link] == 0:
            return self.in_frame[link]
        poses = self.robot.link_poses(positions)
        return inverse(poses[self.base]) @ poses[link]
