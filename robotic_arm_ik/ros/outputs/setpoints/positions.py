"""Setpoints without names, for a forward position controller."""

from std_msgs.msg import Float64MultiArray

from robotic_arm_ik.ros.outputs.base import StreamOutput


class Output(StreamOutput):
    message_type, topic = Float64MultiArray, "commands"

    def publish(self, names: list[str], positions: list[float], velocities: list[float]) -> None:
        self.publisher.publish(Float64MultiArray(data=positions))
