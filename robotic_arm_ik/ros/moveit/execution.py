"""move_action and execute_trajectory, as requests to the one executor."""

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
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.request import Planning
from robotic_arm_ik.planning.external_trajectories import (
    expand_to_chain,
    plan_external,
    points_on_chain,
)
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.moveit.active_goal import ActiveGoal
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.error_codes import EXECUTING, PLANNING, attempt
from robotic_arm_ik.ros.moveit.paths import read_path
from robotic_arm_ik.ros.moveit.planning import PlanningServices
from robotic_arm_ik.ros.moveit.scene_edits import SceneEdit
from robotic_arm_ik.ros.moveit.scene_server import SceneEditor
from robotic_arm_ik.ros.moveit.scene_state import SceneState
from robotic_arm_ik.ros.runtime.actions import Goal, serve_action
from robotic_arm_ik.ros.runtime.node import RELIABLE
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_WAITING = 100  # goals


class ExecutionActions:
    """Goals are planned in order, in a thread of their own; the node's stays free for cancels."""

    def __init__(self, bridge: BridgeContext, plans: PlanningServices, editor: SceneEditor) -> None:
        self._editor = editor
        self._bridge, self._plans, node = bridge, plans, bridge.node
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

    def _on_execute(self, goal: Goal) -> None:
        def plan(planner: Planner, start: Array | Trajectory) -> Plan:
            if isinstance(start, Trajectory):
                raise RefusalError(
                    Status.ARM_MOVING, "the arm is moving; wait, or cancel that move"
                )
            points = points_on_chain(
                read_path(goal.request.trajectory), planner.arm.joint_names, start
            )
            return plan_external(
                planner, points, start, self._bridge.executor.tolerances.start_tolerance
            )

        active = ActiveGoal(self._bridge, goal, "execute_trajectory", ExecuteTrajectory, EXECUTING)
        self._submit(active, plan)

    def _on_move(self, goal: Goal) -> None:
        active = ActiveGoal(self._bridge, goal, "move_action", MoveGroup, PLANNING)
        active.publish_state("PLANNING")
        if goal.request.planning_options.plan_only:
            self._jobs.put(partial(self._plan_only, active, goal.request))
        else:
            self._submit(active, partial(self._plan_move, active.result, goal.request))

    def _submit(self, active: ActiveGoal, plan: Planning) -> None:
        active.request.stop_epoch = self._bridge.executor.stop_epoch
        self._active_goals.add(active)
        active.plan, active.on_end = plan, self._active_goals.discard
        self._jobs.put(active.run)

    def _plan_only(self, active: ActiveGoal, goal: Any) -> None:
        def work() -> str:
            asked, present = (
                goal.request,
                self._with_scene_diff(goal.planning_options.planning_scene_diff),
            )
            start = self._plans.start(asked.group_name, asked.start_state, present)
            began, planned = time.monotonic(), self._plans.plan(asked, start)
            active.result.planning_time = time.monotonic() - began
            result.planned_trajectory = self._plans.write(planned, result.trajectory_start)
            return planned.note

        result = active.result
        if not active.request.cancelled:
            active.end(attempt(self._bridge.node, work))

    def _plan_move(
        self, result: Any, goal: Any, planner: Planner, start: Array | Trajectory
    ) -> Plan:
        """Brake, and plan from there. Like move_group, this ignores the goal's start state."""
        chain, group = planner.arm.joint_names, self._bridge.groups[goal.request.group_name]
        if others := [name for name in group.joint_names if name not in chain]:
            raise RefusalError(
                Status.NO_CONTROLLER,
                f"{others[0]} is not among the joints that we move: {', '.join(chain)}",
            )
        brake, began = planner.brake(start), time.monotonic()
        q = brake(brake.duration)
        present = self._with_scene_diff(goal.planning_options.planning_scene_diff)
        planned = self._plans.plan(goal.request, present.with_values(chain, q))
        result.planning_time = time.monotonic() - began
        result.trajectory_start = state = RobotState()
        result.planned_trajectory = self._plans.write(planned, state)
        return planner.check(brake.then(expand_to_chain(planned.move, group.joint_names, chain, q)))

    def _with_scene_diff(self, diff: PlanningScene) -> SceneState:
        """A goal's own changes to the scene. Clients leave `is_diff` unset when there are none."""
        edit = SceneEdit(self._bridge, self._plans.current_state(), self._editor.settings)
        diff.is_diff = True
        edit.planning_scene(diff)
        edit.finish()
        return edit.state
