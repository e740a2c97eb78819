"""Trajectories as goals of a controller's `follow_joint_trajectory` action."""

import time
from collections import deque
from functools import partial
from statistics import median
from typing import Any

from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.callback_groups import CallbackGroup

from robotic_arm_ik.ros.outputs.base import ControllerOutput
from robotic_arm_ik.ros.runtime.node import ArmNode, controller_topic
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.trajectory.points import Points
from robotic_arm_ik.trajectory.trajectory import Trajectory

_LONGEST_ROUND_TRIP = 0.1  # s; a longer one is a hiccup, which the next goal may not have


class Output(ControllerOutput):
    """Only the newest goal's answers count: the controller aborts each one that is replaced."""

    def __init__(
        self, node: ArmNode, feedback: CallbackGroup, settings: Settings | None = None
    ) -> None:
        super().__init__(node, feedback, settings)
        self._name = controller_topic(settings or node.settings, "follow_joint_trajectory")
        self._client = ActionClient(node, FollowJointTrajectory, self._name)
        # Goals leave from the node's own thread: from another, an answer can overtake its request.
        self._wake = node.create_guard_condition(self._send_newest)
        self._has_compared_versions = False
        self._node = node
        self._round_trips: deque[float] = deque(maxlen=5)
        self._newest: Any = None
        self._sent: Any = None
        self._running: Any = None

    def problem(self) -> str:
        if self._client.server_is_ready():
            return ""
        return f"no action server at {self._name}; is the controller running?"

    def build(self, curve: Trajectory, points: Points, stamp: float) -> Any:
        return FollowJointTrajectory.Goal(trajectory=self.trajectory(points, stamp))

    def send(self, message: Any) -> None:
        self._newest = message
        self._wake.trigger()

    def cancel(self) -> None:
        self.send(None)

    def _send_newest(self) -> None:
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
            if len(self._round_trips) > 2:
                self.delivery_time = min(median(self._round_trips), _LONGEST_ROUND_TRIP) / 2
        if not self._has_compared_versions:
            self._compare_versions()
        if handle.accepted:
            self._running = handle
            handle.get_result_async().add_done_callback(partial(self._on_result, goal, handle))
            if self._newest is None:  # it was cancelled on its way
                handle.cancel_goal_async()
        elif goal is self._newest:
            self.executor.controller_rejected(was_moving=self._running is not None)

    def _compare_versions(self) -> None:
        """Explains the errors that DDS prints when it cannot read the controller's feedback."""
        node, self._has_compared_versions = self._node, True
        topic = node.resolve_topic_name(f"{self._name}/_action/feedback")
        ends = node.get_publishers_info_by_topic(topic) + node.get_subscriptions_info_by_topic(
            topic
        )
        if len({str(getattr(end, "topic_type_hash", "")) for end in ends}) > 1:  # none on Humble
            node.get_logger().warning(
                f"{self._name} is used with two versions of control_msgs, so DDS may print "
                "'sequence size exceeds remaining buffer' for its feedback, which we do not need. "
                "Run these nodes on the controller's ROS 2 release, or use output:=trajectory"
            )

    def _on_result(self, goal: Any, handle: Any, answer: Any) -> None:
        if handle is self._running:
            self._running = None
        status, result = answer.result().status, answer.result().result
        if goal is self._newest and (status != GoalStatus.STATUS_SUCCEEDED or result.error_code):
            cause = "cancelled" if status == GoalStatus.STATUS_CANCELED else result.error_string
            self.executor.controller_aborted(f"{cause} (error code {result.error_code})")
