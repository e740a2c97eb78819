"""The positions of all of a robot's joints at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.robot import Robot


@dataclass(frozen=True)
class RobotState:
    """A robot with a position for each joint. Poses are in the frame of its root link.

    Attributes:
        robot: The robot.
        positions: By joint name, in rad or m. A joint that is left out is at rest, and a mimic
            joint follows its driver.
    """

    robot: Robot
    positions: Mapping[str, float]

    def values(self, names: Sequence[str]) -> Array:
        """Return the positions of these joints, which may be mimic joints."""
        robot = self.robot
        return np.array([robot.joint_value(robot.joints[name], self.positions) for name in names])

    def with_values(self, names: Sequence[str], q: Array) -> "RobotState":
        """Return the state in which these joints are at `q`, and all others as they are here."""
        return RobotState(self.robot, {**self.positions, **dict(zip(names, q.tolist()))})

    def link_pose(self, link: str, names: Sequence[str] = (), rows: Array | None = None) -> Array:
        """Return a link's pose, in this state or as some joints move.

        Args:
            link: The link's name.
            names: The joints that move. None of them may be a mimic joint.
            rows: Their positions, of shape (n, len(names)).

        Returns:
            A (4, 4) pose, or (n, 4, 4) poses if `rows` is given.
        """
        tree = self.robot.tree
        qs = np.tile(self.values(tree.joint_names), (1 if rows is None else len(rows), 1))
        if rows is not None:
            qs[:, [tree.joint_names.index(name) for name in names]] = rows
        poses = tree.kinematics([link], self.positions).poses(qs)[:, 0]
        return poses[0] if rows is None else poses
