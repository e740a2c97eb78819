"""The ways in which commands reach an arm."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.execution.gripper import Gripper
from robotic_arm_ik.execution.motion import Motion
from robotic_arm_ik.execution.output import Output
from robotic_arm_ik.planning.joint_path import joint_order
from robotic_arm_ik.ros.conversions.messages import to_trajectory
from robotic_arm_ik.ros.moveit import require_moveit_msgs
from robotic_arm_ik.ros.runtime.node import RELIABLE, ArmNode, under_controller
from robotic_arm_ik.trajectory.points import controller_points
from robotic_arm_ik.trajectory.trajectory import Trajectory

_LONGEST_ROUND_TRIP = 0.02  # s; a longer one is a hiccup, which the next goal may not have
_FORGOTTEN_AFTER = 0.5  # s without a sample, after which the gripper may have been moved


class RosOutput(Output):
    """Made before the robot is known, so that its peer is found by the time that we are ready."""

    motion: Motion

    def attach(self, motion: Motion) -> None:
        self.motion = motion

    def message(self, trajectory: Trajectory) -> JointTrajectory:
        planner = self.motion.planner
        points = controller_points(trajectory, planner.limits)
        return to_trajectory(points, planner.arm.joint_names)


def make_output(node: ArmNode) -> RosOutput:
    settings = node.settings
    kinds: dict[str, Callable[[ArmNode], RosOutput]] = {
        "action": ActionOutput,
        "trajectory": TopicOutput,
        "positions": PositionsOutput,
        "joint_state": JointStateOutput,
        "move_group": _move_group_output,
    }
    usual = "action" if settings["controller"] else "trajectory"
    usual = "move_group" if settings["moveit"] == "beside" else usual
    return kinds[settings["output"] or usual](node)


def _move_group_output(node: ArmNode) -> RosOutput:
    if node.settings["moveit"] != "beside":
        raise InputError("output:=move_group needs moveit:=beside, to know move_group's scene")
    require_moveit_msgs()
    from robotic_arm_ik.ros.moveit.handover import MoveGroupOutput

    return MoveGroupOutput(node)


def _unheard(publisher: Any) -> str:
    if publisher.get_subscription_count():
        return ""
    return f"nothing listens on {publisher.topic_name}; is the controller or driver running?"


class TopicOutput(RosOutput):
    def __init__(self, node: ArmNode) -> None:
        topic = under_controller(node.settings, "joint_trajectory")
        self._publisher = node.create_publisher(JointTrajectory, topic, RELIABLE)

    def problem(self) -> str:
        return _unheard(self._publisher)

    def follow(self, trajectory: Trajectory) -> None:
        self._publisher.publish(self.message(trajectory))


class ActionOutput(RosOutput):
    """Only the newest goal's answers count: the controller aborts each one that is replaced."""

    def __init__(self, node: ArmNode) -> None:
        self._name = under_controller(node.settings, "follow_joint_trajectory")
        self._client = ActionClient(node, FollowJointTrajectory, self._name)
        # Goals leave from the node's own thread: from another, an answer can overtake its request.
        self._wake = node.create_guard_condition(self._send)
        self._round_trips: deque[float] = deque(maxlen=5)
        self._newest: Any = None
        self._sent: Any = None
        self._running: Any = None

    def problem(self) -> str:
        if self._client.server_is_ready():
            return ""
        return f"no action server at {self._name}; is the controller running?"

    def follow(self, trajectory: Trajectory) -> None:
        self._newest = FollowJointTrajectory.Goal(trajectory=self.message(trajectory))
        self._wake.trigger()

    def halt(self) -> None:
        self._newest = None
        self._wake.trigger()

    def _send(self) -> None:
        goal = self._newest
        if goal is None and self._running is not None:
            self._running.cancel_goal_async()
        elif goal is not None and goal is not self._sent:
            self._sent, self._sent_at = goal, time.monotonic()
            self._client.send_goal_async(goal).add_done_callback(partial(self._on_answer, goal))

    def _on_answer(self, goal: Any, answer: Any) -> None:
        handle = answer.result()
        if goal is self._sent:
            self._round_trips.append(time.monotonic() - self._sent_at)
            self.delivery_time = min(*self._round_trips, _LONGEST_ROUND_TRIP) / 2
        if handle.accepted:
            self._running = handle
            handle.get_result_async().add_done_callback(partial(self._on_result, goal, handle))
        elif goal is self._newest:
            running, self._running = self._running, None
            if running is not None:  # it may reject our hold as well; a cancel holds too
                running.cancel_goal_async()
            self.motion.controller_rejected(was_moving=running is not None)

    def _on_result(self, goal: Any, handle: Any, answer: Any) -> None:
        if handle is self._running:
            self._running = None
        status, result = answer.result().status, answer.result().result
        if goal is self._newest and (status != GoalStatus.STATUS_SUCCEEDED or result.error_code):
            cause = "cancelled" if status == GoalStatus.STATUS_CANCELED else result.error_string
            self.motion.controller_aborted(f"{cause} (error code {result.error_code})")


class StreamOutput(RosOutput):
    """Samples, with the gripper as one more joint."""

    streams = True

    def __init__(self, node: ArmNode, message_type: Any, topic: str) -> None:
        self.gripper: Gripper | None = None  # once it has been commanded
        self._node, self._streamed_at = node, 0.0
        topic = under_controller(node.settings, topic)
        self._publisher = node.create_publisher(message_type, topic, RELIABLE)

    def attach(self, motion: Motion) -> None:
        self._gripper_joint = self._node.settings["gripper_joint"]
        ours = [*motion.planner.arm.joint_names, *filter(None, [self._gripper_joint])]
        self._names = self._node.settings["command_joints"] or ours
        joint_order(self._names, ours)
        self._order = joint_order(ours, self._names)
        super().attach(motion)

    def problem(self) -> str:
        if self._gripper_joint and not self.motion.joints.has(self._gripper_joint):
            return f"no joint state for the gripper, {self._gripper_joint}, which is streamed too"
        return _unheard(self._publisher)

    def jump(self, q: Array, q_dot: Array) -> None:
        positions, velocities = q.tolist(), q_dot.tolist()
        if self._gripper_joint:
            positions.append(self.commanded_gripper().position)
            velocities.append(0.0)
        self._streamed_at = time.monotonic()
        self.publish([positions[i] for i in self._order], [velocities[i] for i in self._order])

    def commanded_gripper(self) -> Gripper:
        """Its standing command, unless something else has moved it while we sent nothing."""
        joint, gripper = self.motion.planner.arm.robot.joints[self._gripper_joint], self.gripper
        if gripper is not None and time.monotonic() - self._streamed_at < _FORGOTTEN_AFTER:
            return gripper
        measured = self.motion.joints.positions()[joint.name]
        if gripper is None or not (self.motion.rules.open_loop or gripper.explains(measured)):
            gripper = self.gripper = Gripper(joint, min(max(measured, joint.lower), joint.upper))
        return gripper

    def publish(self, positions: list[float], velocities: list[float]) -> None:
        raise NotImplementedError


class PositionsOutput(StreamOutput):
    def __init__(self, node: ArmNode) -> None:
        super().__init__(node, Float64MultiArray, "commands")

    def publish(self, positions: list[float], velocities: list[float]) -> None:
        self._publisher.publish(Float64MultiArray(data=positions))


class JointStateOutput(StreamOutput):
    def __init__(self, node: ArmNode) -> None:
        super().__init__(node, JointState, "joint_commands")

    def publish(self, positions: list[float], velocities: list[float]) -> None:
        message = JointState(name=self._names, position=positions, velocity=velocities)
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
