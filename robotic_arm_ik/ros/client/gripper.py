"""Drives a gripper through whichever of the two standard action types its controller serves."""

import math
from collections.abc import Callable
from typing import Any

import control_msgs.action
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.gripper import gripper_joint
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.outcome import Outcome, State

EFFORT_FRACTION = 0.2  # of the joint's effort limit, where no effort is configured

_PARALLEL = "ParallelGripperCommand"


def gentle_effort(arm: Arm, joint_name: str) -> float:
    """A share of the gripper joint's effort limit, or 0 if the description does not give one."""
    joint = gripper_joint(arm, joint_name)
    return EFFORT_FRACTION * joint.effort if joint and math.isfinite(joint.effort) else 0.0


class GripperClient:
    """The action's client, which is made once a server has shown its type."""

    def __init__(self, node: Node, action: str, call: Callable[[Any, float], Any]) -> None:
        """`call` waits for the future that a function makes, as `runtime.calls.call` does."""
        self._node, self._action, self._call = node, action, call
        self._client: Any = None
        self._type: Any = None

    def is_ready(self) -> bool:
        feedback = self._node.resolve_topic_name(f"{self._action}/_action/feedback")
        served = {info.topic_type for info in self._node.get_publishers_info_by_topic(feedback)}
        for name in ("GripperCommand", _PARALLEL):
            if f"control_msgs/action/{name}_FeedbackMessage" in served:
                self._use_action_type(name)
                return bool(self._client.server_is_ready())
        return False

    def grip(self, position: float, effort: float, timeout: float) -> Outcome | None:
        """The outcome, or None if the gripper does not answer. An effort of 0 means unknown."""
        is_parallel, goal = self._type.__name__ == _PARALLEL, self._type.Goal()
        if is_parallel:  # without an effort, the controller uses its own
            goal.command.position, goal.command.effort = [position], [effort] if effort else []
        else:
            goal.command.position, goal.command.max_effort = position, effort
        handle = self._call(lambda: self._client.send_goal_async(goal), timeout)
        if handle is not None and not handle.accepted:
            return Outcome(State.REFUSED, Status.GRIPPER_REJECTED, "the gripper rejected the goal")
        answer = handle and self._call(handle.get_result_async, timeout)
        if answer is None:
            return None
        result = answer.result
        reached = result.state.position if is_parallel else [result.position]
        words = f"the gripper is at {reached[0]:.4g}" if reached else "the gripper gave no position"
        if not (effort or is_parallel):
            words += "; it was sent an effort of 0, so give max_effort or set gripper_effort"
        details = {"position": repr(float(reached[0]))} if reached else {}
        if result.stalled:
            return Outcome(State.SUCCEEDED, Status.STALLED, words, details=details)
        if answer.status == GoalStatus.STATUS_SUCCEEDED:
            return Outcome(State.SUCCEEDED, Status.SOLVED, words, details=details)
        return Outcome(State.FAILED, Status.GRIPPER_ABORTED, words)

    def _use_action_type(self, name: str) -> None:
        action_type = getattr(control_msgs.action, name, None)
        if action_type is None:
            raise InputError(
                f"{self._action} takes {name}, which this control_msgs lacks; "
                "without an installed ROS 2, run `robotic-arm-ik setup-ros` again"
            )
        if action_type is not self._type:
            if self._client is not None:
                self._client.destroy()
            self._client = ActionClient(self._node, action_type, self._action)
            self._type = action_type
