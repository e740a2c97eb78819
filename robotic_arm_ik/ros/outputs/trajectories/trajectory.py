"""Trajectories on a controller's `joint_trajectory` topic."""

from rclpy.callback_groups import CallbackGroup
from trajectory_msgs.msg import JointTrajectory

from robotic_arm_ik.ros.outputs.base import ControllerOutput, missing_subscriber
from robotic_arm_ik.ros.runtime.node import RELIABLE, ArmNode, controller_topic
from robotic_arm_ik.trajectory.points import Points
from robotic_arm_ik.trajectory.trajectory import Trajectory


class Output(ControllerOutput):
    def __init__(self, node: ArmNode, feedback: CallbackGroup) -> None:
        super().__init__(node, feedback)
        topic = controller_topic(node.settings, "joint_trajectory")
        self._publisher = node.create_publisher(JointTrajectory, topic, RELIABLE)

    def problem(self) -> str:
        return missing_subscriber(self._publisher)

    def build(self, curve: Trajectory, points: Points, stamp: float) -> JointTrajectory:
        return self.trajectory(points, stamp)

    def send(self, message: JointTrajectory) -> None:
        self._publisher.publish(message)
