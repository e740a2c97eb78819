"""A hand's joints, which need not be one chain."""

from collections.abc import Sequence

from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.kinematic_tree import KinematicTree
from robotic_arm_ik.model.parsers.urdf_warnings import chain_limits
from robotic_arm_ik.model.robot import Robot


class Fingers(Arm):
    """Lets a scene and a move in joint space take these joints for q.

    The tip is on the first finger, so kinematics say nothing about the others.
    """

    def __init__(self, robot: Robot, joint_names: Sequence[str]) -> None:
        drivers = [robot.joints[name] for name in joint_names]
        super().__init__(robot, drivers[0].parent, drivers[0].child)
        self.joint_names, self.dof = list(joint_names), len(drivers)
        self.limits = chain_limits(drivers)
        self.tree = KinematicTree(robot.joints, self.base, self.joint_names)
