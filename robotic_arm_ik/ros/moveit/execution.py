"""move_action and execute_trajectory, for the executor or for another group's controller."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any

from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from moveit_msgs.msg import PlanningScene, RobotState
from std_msgs.msg import String

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.external_trajectories import (
    expand_to_chain,
)
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.moveit.active_goal import ActiveGoal
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.controllers.dispatcher import Dispatcher
from robotic_arm_ik.ros.moveit.error_codes import EXECUTING, PLANNING, attempt
from robotic_arm_ik.ros.moveit.paths import read_path
from robotic_arm_ik.ros.moveit.planning import PlannedMove, PlanningServices
from robotic_arm_ik.ros.moveit.scene_edits import SceneEdit
from robotic_arm_ik.ros.moveit.scene_server import SceneEditor
from robotic_arm_ik.ros.moveit.scene_state import SceneState
from robotic_arm_ik.ros.runtime.actions import Goal, serve_action
from robotic_arm_ik.ros.runtime.calls import wait_until
from robotic_arm_ik.ros.runtime.node import RELIABLE
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_WAITING = 100  # goals

_LONGEST_WIND_DOWN = 3.0  # s


class ExecutionActions:
    """Goals are planned in order, in a thread of their own; the node's stays free for cancels."""

    def __init__(
        self,
        bridge: BridgeContext,
        plans: PlanningServices,
        editor: SceneEditor,
        dispatcher: Dispatcher,
    ) -> None:
        self._bridge, self._plans, self._editor, node = bridge, plans, editor, bridge.node
        self._dispatcher = dispatcher
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._active_goals: set[ActiveGoal] = set()
        threading.Thread(target=self._work, daemon=True).start()
        serve_action(node, MoveGroup, "move_action", self._on_move, self._reject_if_full)
        serve_action(
            node, ExecuteTrajectory, "execute_trajectory", self._on_execute, self._reject_if_full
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
        active.publish_state("PLANNING")
        if goal.request.planning_options.plan_only:
            self._jobs.put(partial(self._plan_only, active, goal.request))
        else:
            self._submit(active, partial(self._start_move, active, goal.request))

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

    def _plan_only(self, active: ActiveGoal, goal: Any) -> None:
        def work() -> str:
            present = self._with_scene_diff(goal.planning_options.planning_scene_diff)
            start = self._plans.start(goal.request.group_name, goal.request.start_state, present)
            return self._plan(active, goal.request, start).note

        if not active.request.cancelled:
            active.end(attempt(self._bridge.node, work))

    def _start_move(self, active: ActiveGoal, goal: Any) -> None:
        """Like move_group, this ignores the goal's start state."""
        name, chain = goal.request.group_name, self._bridge.cell.arm.joint_names
        if all({*part.joint_names} <= {*chain} for part in self._bridge.groups.parts(name)):
            active.run(partial(self._plan_own_arm, active, goal))
            return
        self._await_others(active)
        present = self._with_scene_diff(goal.planning_options.planning_scene_diff)
        self._plan(active, goal.request, self._plans.start(name, RobotState(), present))
        active.run_in_turn(
            partial(self._dispatcher.run, read_path(active.result.planned_trajectory))
        )

    def _plan_own_arm(
        self, active: ActiveGoal, goal: Any, planner: Planner, start: Array | Trajectory
    ) -> Plan:
        """Brake, and plan from there."""
        chain, brake = planner.arm.joint_names, planner.brake(start)
        q = brake(brake.duration)
        present = self._with_scene_diff(goal.planning_options.planning_scene_diff)
        (step,) = self._plan(active, goal.request, present.with_values(chain, q)).steps
        return planner.check(
            brake.then(expand_to_chain(step.move, step.part.joint_names, chain, q))
        )

    def _plan(self, active: ActiveGoal, request: Any, start: SceneState) -> PlannedMove:
        """Plans, and puts the plan into the goal's result."""
        result, began = active.result, time.monotonic()
        planned = self._plans.plan(request, start, active.unwanted)
        result.planning_time = time.monotonic() - began
        result.trajectory_start = state = RobotState()
        result.planned_trajectory = self._plans.write(planned, state)
        return planned

    def _with_scene_diff(self, diff: PlanningScene) -> SceneState:
        """A goal's own changes to the scene. Clients leave `is_diff` unset when there are none."""
        edit = SceneEdit(self._bridge, self._plans.current_state(), self._editor.settings)
        diff.is_diff = True
        edit.planning_scene(diff)
        edit.finish()
        return edit.state
