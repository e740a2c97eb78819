"""Sends the nodes' servo its commands, and keeps what it last said."""

import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped, Vector3
from rclpy.node import Node

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.conversions.messages import to_pose
from robotic_arm_ik.ros.runtime.node import RELIABLE
from robotic_arm_ik.ros.runtime.status import read_status

_STATUS_LIFE = 0.5  # s; while it gets commands, the servo reports ten times a second
_NO_SERVO = Outcome(
    State.FAILED, Status.NO_ANSWER, "no servo has been found; start the nodes with servo:=true"
)
_SENT = Outcome(State.ACCEPTED, Status.SOLVED, "the command is sent, and not yet answered")


class ServoClient:
    """No call waits. Each returns the servo's latest status, which is about an earlier command."""

    def __init__(self, node: Node) -> None:
        self._node, self._status, self._heard_at = node, _SENT, 0.0
        self._twists = node.create_publisher(TwistStamped, "servo_twist", RELIABLE)
        self._poses = node.create_publisher(PoseStamped, "servo_node/pose_target_cmds", RELIABLE)
        node.create_subscription(DiagnosticArray, "servo_status", self._on_status, RELIABLE)

    def send_twist(self, twist: Array, frame: str) -> Outcome:
        message = TwistStamped()
        message.twist.angular, message.twist.linear = (
            Vector3(x=x, y=y, z=z) for x, y, z in twist.reshape(2, 3).tolist()
        )
        return self._send(self._twists, message, frame)

    def send_pose(self, pose: Array, frame: str) -> Outcome:
        return self._send(self._poses, PoseStamped(pose=to_pose(pose)), frame)

    def _send(self, publisher: Any, message: Any, frame: str) -> Outcome:
        message.header.frame_id = frame
        message.header.stamp = self._node.get_clock().now().to_msg()
        publisher.publish(message)
        if time.monotonic() - self._heard_at < _STATUS_LIFE:
            return self._status
        return _SENT if publisher.get_subscription_count() else _NO_SERVO

    def _on_status(self, message: DiagnosticArray) -> None:
        self._status, self._heard_at = read_status(message), time.monotonic()
