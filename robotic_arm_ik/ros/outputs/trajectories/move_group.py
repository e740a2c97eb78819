"""Trajectories as goals of move_group's `execute_trajectory` action."""

import time
from contextlib import suppress
from functools import partial
from typing import Any

from moveit_msgs.action import ExecuteTrajectory
from moveit_msgs.msg import MoveItErrorCodes, RobotTrajectory
from rclpy.action import ActionClient
from rclpy.callback_groups import CallbackGroup
from std_msgs.msg import String

from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.ros.outputs.base import ControllerOutput
from robotic_arm_ik.ros.runtime.node import RELIABLE, ArmNode
from robotic_arm_ik.trajectory.points import Points
from robotic_arm_ik.trajectory.trajectory import Trajectory

_PERIOD = 0.02  # s
_STOP_PERIOD = 0.1  # s
_TIMEOUT = 3.0  # s for the result of an earlier goal


class Output(ControllerOutput):
    """move_group runs one trajectory at a time, so a goal waits for the result of the last.

    It ignores a cancel while it executes, and a "stop" before it has begun: both are sent, and
    "stop" again until the result is in. All of this happens in the node's own thread.
    """

    can_splice = False

    def __init__(self, node: ArmNode, feedback: CallbackGroup) -> None:
        super().__init__(node, feedback)
        self._client = ActionClient(node, ExecuteTrajectory, "execute_trajectory")
        self._events = node.create_publisher(String, "trajectory_execution_event", RELIABLE)
        self._wake = node.create_guard_condition(self._advance)
        self._timer = node.create_timer(_PERIOD, self._advance, clock=node.steady_clock)
        self._timer.cancel()
        self._has_reports = bool(node.settings.controller or not node.settings.output)
        self._wanted: Any = None
        self._sent: Any = None  # until its result is in
        self._closed: Any = None  # the last that has ended
        self._handle: Any = None
        self._is_halting = False
        self._changed = self._stopped = 0.0

    def problem(self) -> str:
        if self._client.server_is_ready():
            return ""
        return "no action server at execute_trajectory; is move_group running?"

    def build(self, curve: Trajectory, points: Points, stamp: float) -> Any:
        whole = RobotTrajectory(joint_trajectory=self.trajectory(points, stamp))
        return ExecuteTrajectory.Goal(trajectory=whole)

    def send(self, message: Any) -> None:
        self._set_goal(message)

    def cancel(self) -> None:
        self._events.publish(String(data="stop"))
        self._is_halting, self._stopped = True, time.monotonic()
        self._set_goal(None)

    def _set_goal(self, goal: Any) -> None:
        self._wanted, self._changed = goal, time.monotonic()
        self._wake.trigger()

    def _advance(self) -> None:
        now, wanted = time.monotonic(), self._wanted
        if self._sent is not None and self._sent is not wanted:
            if now - self._changed > _TIMEOUT:
                self._sent = self._handle = None
            elif self._is_halting or wanted is None:
                self._repeat_stop(now)
        if self._sent is None and wanted is not None and wanted is not self._closed:
            self._sent, self._handle, self._is_halting = wanted, None, False
            self._client.send_goal_async(wanted).add_done_callback(partial(self._on_answer, wanted))
        if self._sent is None and not self.executor.is_moving:
            self._timer.cancel()
        elif self._timer.is_canceled():
            self._timer.reset()
        if not self._has_reports:
            self._report_measured()

    def _repeat_stop(self, now: float) -> None:
        handle, self._handle = self._handle, None
        if handle is not None:
            handle.cancel_goal_async()
        if now - self._stopped > _STOP_PERIOD:
            self._events.publish(String(data="stop"))
            self._stopped = now

    def _report_measured(self) -> None:
        """move_group starts late by an unknown time, so the clock cannot tell the progress."""
        executor = self.executor
        with suppress(RefusalError):
            measured, names = executor.measured(), executor.planner.arm.joint_names
            executor.controller_reported(measured, executor.joints.oldest_stamp(names))

    def _on_answer(self, goal: Any, answer: Any) -> None:
        handle = answer.result()
        if handle.accepted:
            self._handle = handle if goal is self._sent else self._handle
            handle.get_result_async().add_done_callback(partial(self._on_result, goal))
        elif self._close(goal):
            self.executor.controller_rejected(was_moving=False)

    def _on_result(self, goal: Any, answer: Any) -> None:
        code = answer.result().result.error_code.val
        if self._close(goal) and code != MoveItErrorCodes.SUCCESS:
            self.executor.controller_aborted(f"move_group answered with error code {code}")

    def _close(self, goal: Any) -> bool:
        """Whether the goal that has ended was still the one wanted."""
        if goal is self._sent:
            self._sent, self._handle, self._closed = None, None, goal
        return goal is self._wanted
