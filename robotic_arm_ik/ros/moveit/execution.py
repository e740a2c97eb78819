"""The actions that move the robot, through the executor or another group's controller."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeAlias

from moveit_msgs.action import ExecuteTrajectory, MoveGroup, MoveGroupSequence
from moveit_msgs.msg import PlanningScene, RobotState, RobotTrajectory
from std_msgs.msg import String

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.external_trajectories import (
    expand_to_chain,
)
from robotic_arm_ik.planning.outcome import Outcome
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.moveit.active_goal import ActiveGoal
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.controllers.dispatcher import Dispatcher
from robotic_arm_ik.ros.moveit.error_codes import EXECUTING, PLANNING, attempt
from robotic_arm_ik.ros.moveit.paths import read_path
from robotic_arm_ik.ros.moveit.planning import PlannedMove, PlanningServices, notes_of
from robotic_arm_ik.ros.moveit.scene.state import SceneState
from robotic_arm_ik.ros.moveit.scene_server.edits import SceneEdit
from robotic_arm_ik.ros.moveit.scene_server.server import SceneEditor
from robotic_arm_ik.ros.moveit.sequences import SequenceServices
from robotic_arm_ik.ros.runtime.actions import Goal, serve_action
from robotic_arm_ik.ros.runtime.calls import wait_until
from robotic_arm_ik.ros.runtime.node import RELIABLE
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_WAITING = 100  # goals

_LONGEST_WIND_DOWN = 3.0  # s

_Planned: TypeAlias = list[tuple[PlannedMove, RobotTrajectory]]
# Plans from the present state, or with the request's own start state, into the goal's result.
_Planning: TypeAlias = Callable[[SceneState, bool], _Planned]


class ExecutionActions:
    """Goals are planned in order, in a thread of their own; the node's stays free for cancels."""

    def __init__(
        self,
        bridge: BridgeContext,
        plans: PlanningServices,
        sequences: SequenceServices,
        editor: SceneEditor,
        dispatcher: Dispatcher,
    ) -> None:
        self._bridge, self._plans, self._editor, node = bridge, plans, editor, bridge.node
        self._sequences, self._dispatcher = sequences, dispatcher
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._active_goals: set[ActiveGoal] = set()
        threading.Thread(target=self._work, daemon=True).start()
        serve_action(node, MoveGroup, "move_action", self._on_move, self._reject_if_full)
        serve_action(
            node, ExecuteTrajectory, "execute_trajectory", self._on_execute, self._reject_if_full
        )
        serve_action(
            node, MoveGroupSequence, "sequence_move_group", self._on_sequence, self._reject_if_full
        )
        node.create_subscription(String, "trajectory_execution_event", self._on_event, RELIABLE)

    def _work(self) -> None:
        while True:
            attempt(self._bridge.node, self._jobs.get())

    def _reject_if_full(self, _: Any) -> None:
        if self._jobs.qsize() >= MAX_WAITING:
            raise InputError(f"{MAX_WAITING} goals are waiting already")

    def _on_event(self, event: String) -> None:
        if event.data != "stop":
            words = f"trajectory_execution_event knows only 'stop', not {event.data!r:.60}"
            self._bridge.node.get_logger().warning(words, throttle_duration_sec=1.0)
            return
        for active in self._active_goals.copy():
            active.cancel()

    def wind_down(self) -> None:
        """Brings other groups to rest, as trajectory_node does the configured chain."""
        for active in self._active_goals.copy():
            active.cancel()
        wait_until(lambda: not self._active_goals, _LONGEST_WIND_DOWN)

    def _on_execute(self, goal: Goal) -> None:
        active = ActiveGoal(self._bridge, goal, "execute_trajectory", ExecuteTrajectory, EXECUTING)
        message, dispatcher = goal.request.trajectory, self._dispatcher

        def start() -> None:
            path = read_path(message)
            if dispatcher.moves_own_arm_only(path):
                active.run(partial(dispatcher.own_arm.plan_from_rest, path))
            else:
                self._await_others(active)
                active.run_in_turn(partial(dispatcher.run, path))

        self._submit(active, start)

    def _on_move(self, goal: Goal) -> None:
        active = ActiveGoal(self._bridge, goal, "move_action", MoveGroup, PLANNING)
        request = goal.request.request

        def plan(start: SceneState, has_start_state: bool) -> _Planned:
            if has_start_state:
                start = self._plans.start(request.group_name, request.start_state, start)
            result, began = active.result, time.monotonic()
            planned = self._plans.plan(request, start, active.unwanted)
            result.planning_time = time.monotonic() - began
            result.trajectory_start = state = RobotState()
            result.planned_trajectory = self._plans.write(planned, state)
            return [(planned, result.planned_trajectory)]

        self._take(active, goal.request.planning_options, [request.group_name], plan)

    def _on_sequence(self, goal: Goal) -> None:
        active = ActiveGoal(self._bridge, goal, "sequence_move_group", MoveGroupSequence, PLANNING)
        items, answer = goal.request.request.items, active.result.response

        def plan(start: SceneState, has_start_state: bool) -> _Planned:
            planned = self._sequences.plan(items, start, answer, active.unwanted, has_start_state)
            return list(zip(planned, answer.planned_trajectories))

        groups = list(dict.fromkeys(item.req.group_name for item in items))
        self._take(active, goal.request.planning_options, groups, plan)

    def _take(self, active: ActiveGoal, options: Any, groups: list[str], plan: _Planning) -> None:
        active.publish_state("PLANNING")
        if options.plan_only or not groups:
            self._jobs.put(partial(self._plan_only, active, options, plan))
        else:
            self._submit(active, partial(self._start_move, active, options, groups, plan))

    def _submit(self, active: ActiveGoal, start: Callable[[], None]) -> None:
        def job() -> None:
            if not (outcome := attempt(self._bridge.node, start)).success:
                active.end(outcome)

        active.request.stop_epoch = self._bridge.executor.stop_epoch
        self._active_goals.add(active)
        active.on_end = self._active_goals.discard
        self._jobs.put(job)

    def _await_others(self, active: ActiveGoal) -> None:
        """One group moves at a time, so the goal of another waits for the arm's."""

        def is_next() -> bool:
            return not any(other.request.trajectory for other in self._active_goals.copy())

        wait_until(lambda: active.unwanted.is_set() or is_next(), math.inf)

    def _plan_only(self, active: ActiveGoal, options: Any, plan: _Planning) -> None:
        def work() -> str:
            present = self._with_scene_diff(options.planning_scene_diff)
            return notes_of([planned for planned, _ in plan(present, True)])

        if not active.request.cancelled:
            active.end(attempt(self._bridge.node, work))

    def _start_move(
        self, active: ActiveGoal, options: Any, groups: list[str], plan: _Planning
    ) -> None:
        """Like move_group, this ignores the goal's start state."""
        parts = [part for name in groups for part in self._bridge.groups.parts(name)]
        joints = [name for part in parts for name in part.joint_names]
        if {*joints} <= {*self._bridge.cell.arm.joint_names}:
            active.run(partial(self._plan_own_arm, options, plan))
            return
        self._await_others(active)
        self._bridge.require_known(RobotState(), joints)
        planned = plan(self._with_scene_diff(options.planning_scene_diff), False)
        active.run_in_turn(partial(self._run_each, [message for _, message in planned]))

    def _run_each(self, messages: list[RobotTrajectory], cancel: threading.Event) -> Outcome:
        for message in messages:
            if not (outcome := self._dispatcher.run(read_path(message), cancel)).success:
                break
        return outcome

    def _plan_own_arm(
        self, options: Any, plan: _Planning, planner: Planner, start: Array | Trajectory
    ) -> Plan:
        """Brake, and plan from there."""
        chain, whole = planner.arm.joint_names, planner.brake(start)
        present = self._with_scene_diff(options.planning_scene_diff)
        for planned, _ in plan(present.with_values(chain, whole(whole.duration)), False):
            for part, move, _ in planned.steps:
                whole = whole.then(
                    expand_to_chain(move, part.joint_names, chain, whole(whole.duration))
                )
        return planner.check(whole)

    def _with_scene_diff(self, diff: PlanningScene) -> SceneState:
        """A goal's own changes to the scene. Clients leave `is_diff` unset when there are none."""
        edit = SceneEdit(self._bridge, self._plans.current_state(), self._editor.settings)
        diff.is_diff = True
        edit.planning_scene(diff)
        edit.finish()
        return edit.state
