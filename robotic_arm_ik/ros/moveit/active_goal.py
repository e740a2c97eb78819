"""The life of one goal of move_action or execute_trajectory."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from builtin_interfaces.msg import Time
from moveit_msgs.action import MoveGroup

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.moveit.error_codes import attempt, fill_code
from robotic_arm_ik.ros.moveit.world import World
from robotic_arm_ik.ros.nodes.trajectory_node import Planning
from robotic_arm_ik.ros.runtime.actions import Goal
from robotic_arm_ik.ros.runtime.status import request_stamp

_CANCELLED = Outcome(State.REFUSED, Status.STOPPED, "cancelled before the move began")


class ActiveGoal:
    plan: Planning  # of a goal that is to move the arm

    def __init__(
        self, world: World, goal: Goal, source: str, action: Any, refusals: Mapping[Status, int]
    ) -> None:
        self.result = action.Result()
        self.request = Request(lambda planner, start: self.plan(planner, start), self._report)
        self.on_end: Callable[[ActiveGoal], None] | None = None  # set if it is to move the arm
        self._world, self._goal, self._source = world, goal, source
        self._action, self._refusals = action, refusals
        self._stamp = request_stamp(world.node, Time())
        self._ended = threading.Lock()  # taken once, and never released
        goal.on_cancel = self.cancel

    def run(self, ticket: int) -> None:
        world, request = self._world, self.request
        outcome = attempt(world.node, lambda: world.motion.submit(request, ticket))
        if request.trajectory is not None:
            world.trajectory_node.show_path(request.trajectory, self._stamp)
        elif not outcome.success:
            self.end(outcome)

    def cancel(self) -> None:
        """A move ends once the arm is at rest, and a goal that is still being planned at once."""
        self._world.motion.cancel(self.request)
        if self.request.trajectory is None:
            self.end(_CANCELLED)

    def say(self, state: str) -> None:
        self._goal.publish_feedback(self._action.Feedback(state=state))

    def _report(self, outcome: Outcome) -> None:
        if outcome.state is State.ACCEPTED:
            self._world.trajectory_node.report(outcome, self._source, self._stamp)
            self.say("MONITOR")
        else:
            self.end(outcome)

    def end(self, outcome: Outcome) -> None:
        if not self._ended.acquire(blocking=False):
            return
        result = self.result if outcome is not _CANCELLED else self._action.Result()
        fill_code(result.error_code, outcome, self._refusals)
        if self.on_end is not None:
            self.on_end(self)
            self._world.trajectory_node.report(outcome, self._source, self._stamp)
            if outcome.success and self._action is MoveGroup:
                result.executed_trajectory = result.planned_trajectory
        elif not outcome.success:
            self._world.node.get_logger().error(f"{self._source} {outcome}")
        self.say("IDLE")
        self._goal.finish(result, outcome.success)
