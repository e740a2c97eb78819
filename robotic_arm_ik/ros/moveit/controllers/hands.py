"""Hands move by their controller's action. Fingers may stop on an object, so it judges the end."""

import math
import threading
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.polled_event import PolledEvent
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.giving_way import giving_way
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.external_trajectories import points_on_chain
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.bringup.moveit_config.controllers import Controller
from robotic_arm_ik.ros.client.gripper import EFFORT_FRACTION, GripperClient
from robotic_arm_ik.ros.conversions.messages import to_trajectory
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.controllers.hand_watch import HandWatch
from robotic_arm_ik.ros.moveit.controllers.mover import DISCOVERY_WAIT, Mover
from robotic_arm_ik.ros.runtime.calls import call, wait_until
from robotic_arm_ik.trajectory.points import controller_points
from robotic_arm_ik.trajectory.trajectory import Trajectory

_PATIENCE = 20.0  # s beyond the planned time, since a gripper goes at a speed of its own


class Hand(Mover):
    """What both kinds of hand controller share."""

    is_hand = True

    def __init__(self, bridge: BridgeContext, controller: Controller) -> None:
        super().__init__(bridge)
        self._controller, self._cancel = controller, threading.Event()
        self._goal: Any = None  # the handle of the one that runs

    @abstractmethod
    def is_ready(self) -> bool:
        """Whether the controller's action is there."""

    @abstractmethod
    def _send(self, move: Trajectory, timeout: float) -> Outcome | None:
        """The controller's answer, or None if there is none in time."""

    @property
    def arm(self) -> Arm:
        return self._bridge.groups.fingers(self._controller.joints)

    def run(self, path: JointPath, cancel: threading.Event) -> Outcome:
        bridge, action = self._bridge, self._controller.action
        if not wait_until(self.is_ready, DISCOVERY_WAIT):
            raise RefusalError(
                Status.NO_CONTROLLER, f"no action server at {action}; is it running?"
            )
        with giving_way(bridge.executor, action):
            return self._follow(path, cancel)

    def _follow(self, path: JointPath, cancel: threading.Event) -> Outcome:
        bridge, action = self._bridge, self._controller.action
        watch = HandWatch(bridge, self.arm)
        move = self.checked(path, bridge.current_state())
        self._cancel, self._goal = PolledEvent(lambda: cancel.is_set() or watch.look(move)), None
        outcome = None if self._cancel.is_set() else self._send(move, move.duration + _PATIENCE)
        if outcome is not None:
            is_excused = outcome.state is State.FAILED and self._controller.allow_failure
            return (
                Outcome(State.SUCCEEDED, Status.STALLED, outcome.message) if is_excused else outcome
            )
        if self._goal is not None:
            call(bridge.node, self._goal.cancel_goal_async, DISCOVERY_WAIT)
        if watch.hindrance is not None:
            return watch.hindrance
        if cancel.is_set():
            return Outcome(State.STOPPED, Status.CANCELLED, "the hand's move was cancelled")
        return Outcome(State.FAILED, Status.GRIPPER_ABORTED, f"{action} gave no result in time")

    def _call(self, send: Callable[[], Any], timeout: float) -> Any:
        """Waits for the goal's handle and keeps it; or then for the result, until a cancel."""
        if self._goal is None:
            self._goal = call(self._bridge.node, send, timeout)
            return self._goal

        def wait(is_done: Callable[[], object], seconds: float) -> bool:
            wait_until(lambda: is_done() or self._cancel.is_set(), seconds)
            return bool(is_done())

        return call(self._bridge.node, send, timeout, wait)


class GripperHand(Hand):
    """Gets only the path's last position, as from MoveIt."""

    def __init__(self, bridge: BridgeContext, controller: Controller) -> None:
        super().__init__(bridge, controller)
        self._client = GripperClient(bridge.node, controller.action, self._call)

    def is_ready(self) -> bool:
        return self._client.is_ready()

    def _plan(self, planner: Planner, path: JointPath, start: Array) -> Plan:
        goal = points_on_chain(path, planner.arm.joint_names, start).positions[-1]
        return planner.to_joints(goal, start)

    def _send(self, move: Trajectory, timeout: float) -> Outcome | None:
        arm, controller = self.arm, self._controller
        end = self._bridge.current_state().with_values(arm.joint_names, move(move.duration))
        joint = arm.robot.joints[controller.command_joints[0]]
        # Rounding must not take it past a limit, for which a gripper rejects the goal.
        position = round(float(end.values(controller.command_joints).sum()), 9)
        gentle = EFFORT_FRACTION * joint.effort if math.isfinite(joint.effort) else 0.0
        effort = controller.max_effort or self._bridge.cell.node.settings.gripper_effort or gentle
        return self._client.grip(position, effort, timeout)


class TrajectoryHand(Hand):
    """Fingers behind a joint_trajectory_controller."""

    def __init__(self, bridge: BridgeContext, controller: Controller) -> None:
        super().__init__(bridge, controller)
        self._client = ActionClient(bridge.node, FollowJointTrajectory, controller.action)

    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def _send(self, move: Trajectory, timeout: float) -> Outcome | None:
        arm, action = self.arm, self._controller.action
        points = controller_points(move, arm.limits)
        goal = FollowJointTrajectory.Goal(trajectory=to_trajectory(points, arm.joint_names))
        handle = self._call(lambda: self._client.send_goal_async(goal), timeout)
        if handle is not None and not handle.accepted:
            return Outcome(State.REFUSED, Status.GRIPPER_REJECTED, f"{action} rejected the goal")
        answer = handle and self._call(handle.get_result_async, timeout)
        if answer is None:
            return None
        if answer.status == GoalStatus.STATUS_SUCCEEDED and not answer.result.error_code:
            return Outcome(State.SUCCEEDED, Status.SOLVED, "the hand has arrived")
        words = f"{action} aborted the move: {answer.result.error_string}"
        return Outcome(State.FAILED, Status.GRIPPER_ABORTED, words)
