"""Setpoints with names and velocities, for a driver that takes JointState."""

from sensor_msgs.msg import JointState

from robotic_arm_ik.ros.outputs.base import StreamOutput


class Output(StreamOutput):
    message_type, topic = JointState, "joint_commands"

    def publish(self, names: list[str], positions: list[float], velocities: list[float]) -> None:
        message = JointState(name=names, position=positions, velocity=velocities)
        message.header.stamp = self.node.get_clock().now().to_msg()
        self.publisher.publish(message)
