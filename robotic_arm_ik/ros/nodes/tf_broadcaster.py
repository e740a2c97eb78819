"""tf_broadcaster: joint states in; every link's frame, and the tool's pose and twists, out."""

import sys
from functools import lru_cache
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.conversions.joint_state_cdr import JointStateReader
from robotic_arm_ik.ros.conversions.messages import fill_twist, fill_xyz, fill_xyzw
from robotic_arm_ik.ros.conversions.templates import MessageTemplate, packed_stamp
from robotic_arm_ik.ros.conversions.transforms import JointTransforms, pose_numbers, to_transform
from robotic_arm_ik.ros.runtime.description import (
    describe,
    reads_description_topic,
    watch_description,
)
from robotic_arm_ik.ros.runtime.node import LATCHED, RELIABLE, SENSOR, ArmNode
from robotic_arm_ik.ros.runtime.process import run

_MOST_LAYOUTS = 32  # sets of joints, for drivers that each report their own
_TOOL_TOPICS = {
    "pose": "tool/pose",
    "body": "tool/body_twist",
    "spatial": "tool/spatial_twist",
    "aligned": "tool/velocity",
}


class _ToolTopic:
    """The tool's pose, or one kind of its twist. It is worked out only for a subscriber."""

    def __init__(self, publisher: Any, kind: str, arm: Arm, frame: str) -> None:
        self.publisher, self._kind, self._arm, self._frame = publisher, kind, arm, frame
        self._template = MessageTemplate(self._build, 7 if kind == "pose" else 6)
        self._state: list[float] = []
        self._fill(arm.default_seed, np.zeros(arm.dof))  # compiles

    def publish(self, q: list[float], q_dot: Array, stamp: bytes) -> None:
        if (state := q + q_dot.tolist()) != self._state:
            self._state = state
            self._fill(np.array(q), q_dot)
        self.publisher.publish(self._template.stamped(stamp))

    def _fill(self, q: Array, q_dot: Array) -> None:
        if self._kind == "pose":
            self._template.fill(pose_numbers(self._arm.fk(q)))
        else:
            self._template.fill(self._arm.twist(q, q_dot, self._kind).tolist())

    def _build(self, stamp: Time, numbers: list[float]) -> PoseStamped | TwistStamped:
        if self._kind == "pose":
            message = PoseStamped()
            fill_xyz(message.pose.position, numbers[:3])
            fill_xyzw(message.pose.orientation, numbers[3:])
        else:
            message = TwistStamped()
            fill_twist(message.twist, np.array(numbers))
        message.header.stamp, message.header.frame_id = stamp, self._frame
        return message


class TfBroadcaster(ArmNode):
    """Does the job of robot_state_publisher, and publishes the tool's pose and twists too."""

    def __init__(self) -> None:
        super().__init__("tf_broadcaster")
        self._tool_publishers = {
            kind: self.create_publisher(
                PoseStamped if kind == "pose" else TwistStamped, topic, RELIABLE
            )
            for kind, topic in _TOOL_TOPICS.items()
        }
        self._reader, self._has_warned_of_zeros = JointStateReader(), False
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
        self._moving = [joint for joint in joints if joint.moves]
        self._transforms = lru_cache(_MOST_LAYOUTS)(self._transforms_of)
        static = [(joint.parent, joint.child, joint.origin) for joint in joints if not joint.moves]
        tool_frame = arm.tip
        if self.settings.tool:
            tool_frame = f"{arm.tip}_tool"
            static.append((arm.tip, tool_frame, arm.tool))
        stamp = self.get_clock().now().to_msg()
        transforms = [
            to_transform(prefix + parent, prefix + child, pose_numbers(pose), stamp)
            for parent, child, pose in static
        ]
        self._publish("static", TFMessage(transforms=transforms))
        self._publish("description", String(data=arm.robot.urdf))
        self._tool_topics = [
            _ToolTopic(publisher, kind, arm, prefix + (tool_frame if kind == "body" else arm.base))
            for kind, publisher in self._tool_publishers.items()
        ]
        if not self.ready:
            self.create_subscription(
                JointState, "joint_states", self._on_joint_state, SENSOR, raw=True
            )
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

    def _on_joint_state(self, message: bytes) -> None:
        state, names = self._reader.read(message), self._arm.joint_names
        measured = self._joints.update(
            state.names, state.positions, state.velocities, state.stamp, self.now()
        )
        if not self._has_warned_of_zeros and (zeros := self._joints.zero_filled & {*names}):
            self._has_warned_of_zeros = True
            self.get_logger().warning(
                f"{min(zeros)} moves while joint_states gives its velocity "
                "as 0, so velocities are taken from differences of the positions"
            )
        positions, packed = self._joints.positions(), packed_stamp(state.sec, state.nanosec)
        if measured and self._robot_topics:
            transforms = self._transforms(tuple(measured), len(positions))
            values = [self._arm.robot.joint_value(joint, positions) for joint in transforms.joints]
            self._publish("tf", transforms.message(values, packed))
        topics = [topic for topic in self._tool_topics if topic.publisher.get_subscription_count()]
        if topics and not {*names}.isdisjoint(measured) and positions.keys() >= {*names}:
            q, q_dot = [positions[name] for name in names], self._joints.velocities(names)
            for topic in topics:
                topic.publish(q, q_dot, packed)

    def _transforms_of(self, measured: tuple[str, ...], _known: int) -> JointTransforms:
        """The joints in a message, and those off the chain that nobody reports, at rest.

        `_known` counts the joints that were ever reported, so that the cache follows them.
        """
        others = {*self._joints.positions(), *self._arm.joint_names} - {*measured}
        joints = [joint for joint in self._moving if joint.driver not in others]
        return JointTransforms(joints, self.settings.frame_prefix)


def main() -> int:
    return run(lambda: [TfBroadcaster()])


if __name__ == "__main__":
    sys.exit(main())
