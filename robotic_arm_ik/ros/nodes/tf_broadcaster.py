"""tf_broadcaster: joint states in; every link's frame, and the tool's pose and twists, out."""

import math
import sys
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TransformStamped, TwistStamped
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.lie.twists import from_aligned
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.ros.conversions.messages import (
    fill_twist,
    fill_xyz,
    fill_xyzw,
    seconds,
    to_pose,
)
from robotic_arm_ik.ros.runtime.description import (
    describe,
    reads_description_topic,
    watch_description,
)
from robotic_arm_ik.ros.runtime.node import LATCHED, RELIABLE, SENSOR, ArmNode
from robotic_arm_ik.ros.runtime.process import run

_TWIST_TOPICS = {
    "body": "tool/body_twist",
    "spatial": "tool/spatial_twist",
    "aligned": "tool/velocity",
}


class _Edge:
    """One joint's transform, as a message that is filled again only when the joint moves."""

    def __init__(self, prefix: str, parent: str, child: str, origin: Array) -> None:
        self.message = TransformStamped(child_frame_id=prefix + child)
        self.message.header.frame_id = prefix + parent
        self._value = math.nan
        self._fill(origin)

    def move(self, joint: Joint, value: float) -> None:
        if value != self._value:
            self._value = value
            self._fill(joint.child_in_parent(value))

    def _fill(self, pose: Array) -> None:
        fill_xyz(self.message.transform.translation, pose[:3, 3].tolist())
        fill_xyzw(self.message.transform.rotation, lie.quaternion(pose).tolist())


class TfBroadcaster(ArmNode):
    """Does the job of robot_state_publisher, and publishes the tool's pose and twists too."""

    def __init__(self) -> None:
        super().__init__("tf_broadcaster")
        self._pose = self.create_publisher(PoseStamped, "tool/pose", RELIABLE)
        self._twists = {
            kind: self.create_publisher(TwistStamped, topic, RELIABLE)
            for kind, topic in _TWIST_TOPICS.items()
        }
        self._has_warned_of_zeros = False
        self._robot_topics: dict[str, Any] = {}
        if self.settings.publish_tf:
            self._robot_topics = {
                "tf": self.create_publisher(TFMessage, "/tf", QoSProfile(depth=100)),
                "static": self.create_publisher(TFMessage, "/tf_static", LATCHED),
            }
            if not reads_description_topic(self.settings):
                description = self.create_publisher(String, "robot_description", LATCHED)
                self._robot_topics["description"] = description
            self._rival_timer = self.create_timer(1.0, self._yield_to_robot_state_publisher)
        watch_description(self, self._on_arm)

    def _on_arm(self, arm: Arm) -> None:
        self._arm, self._joints = arm, JointStates(arm.robot)
        prefix, joints = self.settings.frame_prefix, arm.robot.joints.values()
        edges = {joint: _Edge(prefix, joint.parent, joint.child, joint.origin) for joint in joints}
        self._moving = {joint: edge for joint, edge in edges.items() if joint.moves}
        static = [edge.message for joint, edge in edges.items() if not joint.moves]
        self._tool_frame = arm.tip
        if self.settings.tool:
            self._tool_frame = f"{arm.tip}_tool"
            static.append(_Edge(prefix, arm.tip, self._tool_frame, arm.tool).message)
        for message in static:
            message.header.stamp = self.get_clock().now().to_msg()
        self._publish("static", TFMessage(transforms=static))
        self._publish("description", String(data=arm.robot.urdf))
        self._tool_state: list[float] = []
        self._tool_messages = self._make_tool_messages(
            arm.default_seed, np.zeros(arm.dof)
        )  # compiles
        if not self.ready:
            self.create_subscription(JointState, "joint_states", self._on_joint_state, SENSOR)
        self.announce_ready(describe(arm))

    def _publish(self, topic: str, message: Any) -> None:
        if topic in self._robot_topics:
            self._robot_topics[topic].publish(message)

    def _yield_to_robot_state_publisher(self) -> None:
        """Two owners of one frame conflict silently."""
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name("robot_description"))
        if any(publisher.node_name == "robot_state_publisher" for publisher in publishers):
            self.get_logger().warning("leaving TF and the description to robot_state_publisher")
            self._rival_timer.cancel()
            while self._robot_topics:
                self.destroy_publisher(self._robot_topics.popitem()[1])

    def _on_joint_state(self, state: JointState) -> None:
        stamp, names = state.header.stamp, self._arm.joint_names
        measured = self._joints.update(
            state.name, state.position, state.velocity, seconds(stamp), self.now()
        )
        if not self._has_warned_of_zeros and (zeros := self._joints.zero_filled & {*names}):
            self._has_warned_of_zeros = True
            self.get_logger().warning(
                f"{min(zeros)} moves while joint_states gives its velocity "
                "as 0, so velocities are taken from differences of the positions"
            )
        positions = self._joints.positions()
        if measured and self._robot_topics:
            self._publish_frames(measured, positions, stamp)
        if any(name in measured for name in names) and all(name in positions for name in names):
            self._publish_tool([positions[name] for name in names], stamp)

    def _publish_frames(self, measured: list[str], positions: dict[str, float], stamp: Any) -> None:
        """The joints in this message, and those off the chain that nobody reports, at rest."""
        transforms = TFMessage()
        for joint, edge in self._moving.items():
            unreported = joint.driver not in positions and joint.driver not in self._arm.joint_names
            if joint.driver in measured or unreported:
                edge.move(joint, self._arm.robot.joint_value(joint, positions))
                edge.message.header.stamp = stamp
                transforms.transforms.append(edge.message)
        self._publish("tf", transforms)

    def _publish_tool(self, q: list[float], stamp: Any) -> None:
        q_dot = self._joints.velocities(self._arm.joint_names)
        state = q + q_dot.tolist()
        if state != self._tool_state:
            self._tool_state = state
            self._tool_messages = self._make_tool_messages(np.array(q), q_dot)
        for publisher, message in self._tool_messages:
            message.header.stamp = stamp
            publisher.publish(message)

    def _make_tool_messages(self, q: Array, q_dot: Array) -> list[tuple[Any, Any]]:
        arm, prefix = self._arm, self.settings.frame_prefix
        pose, aligned = arm.fk(q), arm.twist(q, q_dot, "aligned")
        message = PoseStamped(pose=to_pose(pose))
        message.header.frame_id = prefix + arm.base
        messages = [(self._pose, message)]
        for kind, publisher in self._twists.items():
            message = TwistStamped()
            message.header.frame_id = prefix + (self._tool_frame if kind == "body" else arm.base)
            fill_twist(message.twist, from_aligned(pose, kind) @ aligned)
            messages.append((publisher, message))
        return messages


def main() -> int:
    return run(lambda: [TfBroadcaster()])


if __name__ == "__main__":
    sys.exit(main())
