"""One goal of an action that can move the robot, from its acceptance to its result."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from builtin_interfaces.msg import Time
from moveit_msgs.action import MoveGroup

from robotic_arm_ik.base.polled_event import PolledEvent
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.request import Planning, Request
from robotic_arm_ik.execution.submission import submit
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.error_codes import fill_code
from robotic_arm_ik.ros.runtime.actions import Goal
from robotic_arm_ik.ros.runtime.status import request_stamp

_CANCELLED = Outcome(State.REFUSED, Status.STOPPED, "cancelled before the move began")


class ActiveGoal:
    """Passes a goal to the executor, and turns its one final outcome into the action's result."""

    def __init__(
        self,
        bridge: BridgeContext,
        goal: Goal,
        source: str,
        action: Any,
        refusals: Mapping[Status, int],
    ) -> None:
        self.result = action.Result()
        self.request = Request(None, self._report)
        self.unwanted = PolledEvent(self._is_unwanted)  # by a cancel, or by `stop`
        self._is_in_turn = False
        self.on_end: Callable[[ActiveGoal], None] | None = None  # set if it is to move the arm
        self._bridge, self._goal, self._source = bridge, goal, source
        self._action, self._refusals = action, refusals
        self._stamp = request_stamp(bridge.node, Time())
        self._ended = threading.Lock()  # taken once, and never released
        goal.on_cancel = self.cancel

    def run(self, plan: Planning) -> None:
        """Starts a move of the configured chain, and returns once it is under way."""
        bridge, request = self._bridge, self.request
        request.plan = plan
        submit(bridge.executor, request)
        if request.trajectory is not None:
            bridge.reporter.show_path(request.trajectory, self._stamp)

    def run_in_turn(self, run: Callable[[threading.Event], Outcome]) -> None:
        """Returns once `run` has ended. That gets the event which asks it to end early."""
        self._is_in_turn = True
        if self.unwanted.is_set():
            self.end(_CANCELLED)
        else:
            self.publish_state("MONITOR")
            self.end(run(self.unwanted))

    def cancel(self) -> None:
        """A move ends once the arm is at rest, and a goal that is still being planned at once."""
        self._bridge.executor.cancel(self.request)
        if self.request.trajectory is None and not self._is_in_turn:
            self.end(_CANCELLED)

    def _is_unwanted(self) -> bool:
        request = self.request
        return request.cancelled or request.stop_epoch not in (
            None,
            self._bridge.executor.stop_epoch,
        )

    def publish_state(self, state: str) -> None:
        self._goal.publish_feedback(self._action.Feedback(state=state))

    def _report(self, outcome: Outcome) -> None:
        if outcome.state is State.ACCEPTED:
            self._bridge.reporter.report(outcome, self._source, self._stamp)
            self.publish_state("MONITOR")
        else:
            self.end(outcome)

    def end(self, outcome: Outcome) -> None:
        if not self._ended.acquire(blocking=False):
            return
        result = self.result if outcome is not _CANCELLED else self._action.Result()
        fill_code(getattr(result, "response", result).error_code, outcome, self._refusals)
        if self.on_end is not None:
            self.on_end(self)
            self._bridge.reporter.report(outcome, self._source, self._stamp)
            if outcome.success and self._action is MoveGroup:
                result.executed_trajectory = result.planned_trajectory
        elif not outcome.success:
            self._bridge.node.get_logger().error(f"{self._source} {outcome}")
        self.publish_state("IDLE")
        self._goal.finish(result, outcome.success)
