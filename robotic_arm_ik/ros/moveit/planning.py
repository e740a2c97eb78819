"""The services plan_kinematic_path and compute_cartesian_path."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from moveit_msgs.msg import DisplayTrajectory, MotionPlanRequest, RobotState, RobotTrajectory

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.constraints.constraint import Constraint
from robotic_arm_ik.planning.context import PlanningContext
from robotic_arm_ik.planning.external_trajectories import subdivide, without_cruising_breakpoints
from robotic_arm_ik.planning.groups.group_planner import (
    ArcPoint,
    Goals,
    GroupPlanner,
    SearchOptions,
    SpeedScaling,
)
from robotic_arm_ik.planning.groups.in_turn import Step, joined, plan_in_turn
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroup
from robotic_arm_ik.planning.outcome import Outcome, RefusalError
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import MAX_STOPS
from robotic_arm_ik.planning.state_validator import StateValidator
from robotic_arm_ik.ros.conversions.messages import from_pose, to_trajectory
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.constraints import MAX_CONSTRAINTS, read_constraints
from robotic_arm_ik.ros.moveit.error_codes import attempt, fill_code
from robotic_arm_ik.ros.moveit.pilz import on_the_tool, read_arc_point, refusing_bad_arcs
from robotic_arm_ik.ros.moveit.planner_settings import PlannerSettings
from robotic_arm_ik.ros.moveit.planners import DIRECT, Method, choose_method
from robotic_arm_ik.ros.moveit.scene.state import SceneState
from robotic_arm_ik.ros.moveit.scene_server.request_state import read_scene_state
from robotic_arm_ik.ros.runtime.node import RELIABLE
from robotic_arm_ik.trajectory.points import Points, controller_points
from robotic_arm_ik.trajectory.trajectory import Trajectory

_TRY_DETOURS = (
    "to go around obstacles on a real arm, set the parameter detours of trajectory_node to true, "
    "or start with moveit_config"
)
_POINT_INTERVAL = 0.1  # s, as MoveIt's own trajectories have
_MOST_TIMED_POINTS = 1000

Spacing: TypeAlias = Callable[[Array], Array]  # as `subdivide` takes it


class PlannedMove(NamedTuple):
    """A group's trajectory, with what its message needs."""

    parts: Sequence[PlanningGroup]
    start: SceneState
    steps: Sequence[Step]  # one, unless both an arm and its hand move

    @property
    def end(self) -> SceneState:
        state = self.start
        for part, move, _ in self.steps:
            state = state.with_values(part.joint_names, move(move.duration))
        return state


class ReadRequest(NamedTuple):
    """What a MotionPlanRequest asks for."""

    method: Method
    goals: Goals
    constraints: Sequence[Constraint]  # along the path
    arc_point: ArcPoint | None = None


def notes_of(planned: Sequence[PlannedMove]) -> str:
    return "; ".join(dict.fromkeys(s.note for move in planned for s in move.steps if s.note))


def deadline_of(request: MotionPlanRequest) -> float:
    """When planning that begins now must end, on the monotonic clock."""
    allowed = request.allowed_planning_time
    return time.monotonic() + allowed if allowed > 0 else math.inf


class PlanningServices:
    def __init__(self, bridge: BridgeContext) -> None:
        self._bridge, self.settings = bridge, PlannerSettings(bridge.node)
        self._display = bridge.node.create_publisher(
            DisplayTrajectory, "display_planned_path", RELIABLE
        )

    def plan_kinematic_path(self, request: Any, response: Any) -> Any:
        asked, answer = request.motion_plan_request, response.motion_plan_response
        began, answer.group_name = time.monotonic(), asked.group_name

        def work() -> str:
            planned = self.plan(asked, self.start(asked.group_name, asked.start_state))
            answer.trajectory = self.write(planned, answer.trajectory_start)
            return notes_of([planned])

        self.answer("plan_kinematic_path", attempt(self._bridge.node, work), answer.error_code)
        answer.planning_time = time.monotonic() - began
        return response

    def compute_cartesian_path(self, request: Any, response: Any) -> Any:
        outcome = attempt(self._bridge.node, lambda: self._plan_cartesian(request, response))
        self.answer("compute_cartesian_path", outcome, response.error_code)
        return response

    def answer(self, source: str, outcome: Outcome, code: Any) -> None:
        """Fill in the error code. A refusal is logged too, since Humble's code has no message."""
        bridge = self._bridge
        fill_code(code, outcome)
        if not outcome.success:
            bridge.node.get_logger().error(f"{source} {outcome}", throttle_duration_sec=0.5)
        if source != "compute_cartesian_path":
            bridge.cell.display.show_contacts(outcome.contacts, bridge.cell.arm.base)

    def current_state(self) -> SceneState:
        """The present state with its own copy of the scene, once any edit under way is done."""
        present = self._bridge.current_state()
        with present.scene.transaction():
            return replace(present, scene=present.scene.copy())

    def start(self, group: str, state: RobotState, present: SceneState | None = None) -> SceneState:
        parts = self._bridge.groups.parts(group)
        scene_state = read_scene_state(self._bridge, state, present or self.current_state())
        self._bridge.require_known(state, [name for part in parts for name in part.joint_names])
        return scene_state

    def read(self, request: MotionPlanRequest, start: SceneState) -> ReadRequest:
        """Checks a request, with its frames fixed at `start`."""
        bridge = self._bridge
        if request.trajectory_constraints.constraints or request.reference_trajectories:
            raise InputError("trajectory_constraints and reference_trajectories are not supported")
        if len(request.goal_constraints) > MAX_CONSTRAINTS:
            raise RefusalError(
                Status.INVALID_GOAL, f"the limit is {MAX_CONSTRAINTS} alternative goals"
            )
        method = choose_method(request.pipeline_id, request.planner_id, self.settings.ompl)
        goals = [read_constraints(goal, bridge, start) for goal in request.goal_constraints]
        goals = [goal for goal in goals if goal]
        if request.planner_id != "CIRC":
            return ReadRequest(
                method, goals, read_constraints(request.path_constraints, bridge, start)
            )
        point = read_arc_point(request.path_constraints, bridge, start)
        return ReadRequest(
            method._replace(plan=partial(method.plan, point=point)),
            goals,
            (),
            point,
        )

    def plan(
        self, request: MotionPlanRequest, start: SceneState, cancel: threading.Event | None = None
    ) -> PlannedMove:
        """Plans by the request's own method, or raises a RefusalError. `cancel` ends a search."""
        bridge, parts = self._bridge, self._bridge.groups.parts(request.group_name)
        deadline, (method, goals, constraints, _) = deadline_of(request), self.read(request, start)
        search = self.search_options(request, cancel)

        def plan_part(part: PlanningGroup, state: SceneState, own: Goals) -> Plan:
            validator = bridge.validator(part, state, constraints, True, deadline)
            way = (
                DIRECT._replace(profile=method.profile)
                if part.is_hand and len(parts) > 1
                else method
            )
            planner = self.group_planner(
                request, part, validator._replace(cancel=cancel), way, search
            )
            return way.plan(planner, own)

        with refusing_bad_arcs():
            return PlannedMove(parts, start, plan_in_turn(parts, goals, start, plan_part))

    def search_options(
        self, request: MotionPlanRequest, cancel: threading.Event | None
    ) -> SearchOptions:
        cell, seed = self._bridge.cell, self.settings.seed(request.planner_id, request.group_name)
        ended = cancel or threading.Event()

        def refuse(direct: RefusalError) -> None:
            status, words = Status(direct.outcome.code), f"{direct}; {_TRY_DETOURS}"
            raise RefusalError(status, words, direct.outcome.contacts)

        if not self._bridge.may_search:
            return SearchOptions(seed, refuse)
        is_ready = cell.search.is_ready or cell.checked_scene is None
        return SearchOptions(seed, None if is_ready else lambda _: cell.search.wait(ended))

    def _plan_cartesian(self, request: Any, response: Any) -> str:
        bridge, group = self._bridge, self._bridge.groups[request.group_name]
        start = self.start(request.group_name, request.start_state)
        link, frame = request.link_name or group.tip.link, request.header.frame_id
        tip = bridge.tip(link, start)
        origin = bridge.frame(frame, start)
        max_step = as_number(request.max_step, "max_step", 1e-6)
        if len(request.waypoints) > MAX_STOPS:
            raise InputError(f"there are more waypoints than the limit of {MAX_STOPS}")
        if not request.waypoints:
            bridge.write_state(response.start_state, start)
            return "there are no waypoints"
        poses = [from_pose(waypoint) for waypoint in request.waypoints]
        if frame.lstrip("/") in (link, bridge.prefix + link):  # each is relative to the last
            poses = list(accumulate(poses, np.matmul))
        constraints = read_constraints(request.path_constraints, bridge, start)
        validator = bridge.validator(group, start, constraints, request.avoid_collisions, math.inf)
        plan = self.group_planner(request, group, validator).along(tip, origin @ np.array(poses))
        move, arm = plan.trajectory, group.solver(tip).arm
        assert move is not None

        def spacing(times: Array) -> Array:
            points = arm.fk(move(times))[:, :3, 3]
            return np.linalg.norm(np.diff(points, axis=0), axis=1) / max_step

        planned = PlannedMove([group], start, [Step(group, move)])
        response.solution = self.write(planned, response.start_state, spacing)
        response.fraction = float(plan.fraction)
        return plan.message

    def group_planner(
        self,
        request: Any,
        group: PlanningGroup,
        validator: StateValidator,
        method: Method = DIRECT,
        search: SearchOptions | None = None,
    ) -> GroupPlanner:
        """A planner at the speed that the request asks for, with the method's profile."""
        node_planner, state = self._bridge.executor.planner, validator.state
        assert isinstance(state, SceneState)
        speed = self._speed_scaling(request, state)
        if method.is_tool_path and (cartesian := self._bridge.cartesian_limits):
            speed = on_the_tool(speed, cartesian, node_planner.speed_scale)
        limits = speed.limits(group.arm, node_planner)
        context = PlanningContext.create(validator, limits, method.profile or node_planner.profile)
        if list(group.joint_names) == node_planner.arm.joint_names:
            context = context._replace(torque=node_planner._motion_context().torque)
        return GroupPlanner(group, context, speed, search)

    def _speed_scaling(self, request: Any, start: SceneState) -> SpeedScaling:
        """Zero leaves the node's setting. Humble's Cartesian request has no such fields."""
        names = "max_velocity_scaling_factor", "max_acceleration_scaling_factor"
        velocity, acceleration, speed = (
            as_number(getattr(request, name, 0.0), name, 0.0)
            for name in (*names, "max_cartesian_speed")
        )
        link = getattr(request, "cartesian_speed_limited_link", "") or getattr(
            request, "cartesian_speed_end_effector_link", ""
        )
        tip = self._bridge.tip(link, start) if link and speed else None
        shares = (
            as_number(share or 1.0, "a scaling factor", 1e-8) for share in (velocity, acceleration)
        )
        return SpeedScaling(next(shares), next(shares), speed or None, tip)

    def write(
        self, planned: PlannedMove, state: RobotState, spacing: Spacing | None = None
    ) -> RobotTrajectory:
        """The message for a plan, which is also shown in RViz. `state` gets its start."""
        bridge, start = self._bridge, planned.start
        names = [name for part in planned.parts[::-1] for name in part.joint_names]
        moves = [
            (part.joint_names, self._points(part, move, spacing)) for part, move, _ in planned.steps
        ]
        points = (
            joined(moves, names, start.values(names)) if len(planned.parts) > 1 else moves[0][1]
        )
        message = RobotTrajectory(joint_trajectory=to_trajectory(points, names))
        message.joint_trajectory.header.frame_id = bridge.planning_frame
        bridge.write_state(state, start)
        if self._display.get_subscription_count():
            shown = DisplayTrajectory(model_id=start.robot.name, trajectory_start=state)
            shown.trajectory.append(message)
            self._display.publish(shown)
        return message

    def _points(self, group: PlanningGroup, move: Trajectory, spacing: Spacing | None) -> Points:
        interval = max(_POINT_INTERVAL, move.duration / _MOST_TIMED_POINTS)

        def shares(times: Array) -> Array:
            return np.maximum(np.diff(times) / interval, spacing(times) if spacing else 0.0)

        own = group.joint_names == self._bridge.cell.arm.joint_names
        limits = self._bridge.executor.planner.limits if own else group.arm.limits
        return controller_points(subdivide(without_cruising_breakpoints(move), shares), limits)
