"""The services plan_kinematic_path and compute_cartesian_path."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from moveit_msgs.msg import DisplayTrajectory, MotionPlanRequest, RobotState, RobotTrajectory

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_number
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.context import PlanningContext
from robotic_arm_ik.planning.external_trajectories import subdivide
from robotic_arm_ik.planning.groups.group_planner import GroupPlanner, SpeedScaling
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroup
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, trajectory_of
from robotic_arm_ik.planning.planner import MAX_STOPS
from robotic_arm_ik.ros.conversions.messages import from_pose, to_trajectory
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.constraints import MAX_CONSTRAINTS, read_constraints
from robotic_arm_ik.ros.moveit.error_codes import attempt, fill_code
from robotic_arm_ik.ros.moveit.scene_edits import read_scene_state
from robotic_arm_ik.ros.moveit.scene_state import SceneState
from robotic_arm_ik.ros.runtime.node import RELIABLE
from robotic_arm_ik.trajectory.points import controller_points
from robotic_arm_ik.trajectory.profiles import PROFILES
from robotic_arm_ik.trajectory.trajectory import Trajectory

# By planner_id: the profile, where empty is the node's, and whether the tip goes straight.
PLANNERS = {
    **{name: (name, False) for name in PROFILES},
    "line": ("", True),
    "straight_line": ("", True),
    "PTP": ("constant_acceleration", False),
    "LIN": ("", True),
}
# OMPL's planners promise only some free path, which a direct move is.
_OMPL_PLANNER = re.compile(r"^$|RRT|PRM|EST|KPIECE|FMT|SBL|SPARS|STRIDE|PDST|kConfigDefault")

_POINT_INTERVAL = 0.1  # s, as MoveIt's own trajectories have
_MOST_TIMED_POINTS = 1000


class PlannedMove(NamedTuple):
    """A group's trajectory, with what its message needs."""

    group: PlanningGroup
    start: SceneState
    move: Trajectory
    note: str


class PlanningServices:
    def __init__(self, bridge: BridgeContext) -> None:
        self._bridge = bridge
        self._display = bridge.node.create_publisher(
            DisplayTrajectory, "display_planned_path", RELIABLE
        )

    def plan_kinematic_path(self, request: Any, response: Any) -> Any:
        asked, answer = request.motion_plan_request, response.motion_plan_response
        began, answer.group_name = time.monotonic(), asked.group_name

        def work() -> str:
            planned = self.plan(asked, self.start(asked.group_name, asked.start_state))
            answer.trajectory = self.write(planned, answer.trajectory_start)
            return planned.note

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
        joints = self._bridge.groups[group].joint_names
        scene_state = read_scene_state(self._bridge, state, present or self.current_state())
        self._bridge.require_known(state, joints)
        return scene_state

    def plan(self, request: MotionPlanRequest, start: SceneState) -> PlannedMove:
        bridge, group = self._bridge, self._bridge.groups[request.group_name]
        if request.trajectory_constraints.constraints or request.reference_trajectories:
            raise InputError("trajectory_constraints and reference_trajectories are not supported")
        if len(request.goal_constraints) > MAX_CONSTRAINTS:
            raise RefusalError(
                Status.INVALID_GOAL, f"the limit is {MAX_CONSTRAINTS} alternative goals"
            )
        if request.planner_id not in PLANNERS and not _OMPL_PLANNER.search(request.planner_id):
            words = unknown_name("planner_id", request.planner_id, PLANNERS)
            raise RefusalError(Status.UNKNOWN_PLANNER, words)
        profile, straight = PLANNERS.get(request.planner_id, ("", False))
        allowed = request.allowed_planning_time
        deadline = time.monotonic() + allowed if allowed > 0 else math.inf
        goals = [read_constraints(goal, bridge, start) for goal in request.goal_constraints]
        planner = self._group_planner(request, group, start, profile, deadline=deadline)
        plan = planner.to_goal([goal for goal in goals if goal], straight)
        return PlannedMove(group, start, trajectory_of(plan), plan.message)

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
        planner = self._group_planner(request, group, start, "", request.avoid_collisions)
        plan = planner.along(tip, origin @ np.array(poses))
        move, arm = plan.trajectory, group.solver(tip).arm
        assert move is not None

        def steps(times: Array) -> Array:
            points = arm.fk(move(times))[:, :3, 3]
            return np.linalg.norm(np.diff(points, axis=0), axis=1) / max_step

        planned = PlannedMove(group, start, move, plan.message)
        response.solution = self.write(planned, response.start_state, steps)
        response.fraction = float(plan.fraction)
        return plan.message

    def _group_planner(
        self,
        request: Any,
        group: PlanningGroup,
        start: SceneState,
        profile: str,
        avoid_collisions: bool = True,
        deadline: float = math.inf,
    ) -> GroupPlanner:
        bridge, node_planner = self._bridge, self._bridge.executor.planner
        path_constraints = read_constraints(request.path_constraints, bridge, start)
        validator = bridge.validator(group, start, path_constraints, avoid_collisions, deadline)
        speed = self._speed_scaling(request, start)
        limits = speed.limits(group.arm, node_planner)
        context = PlanningContext.create(validator, limits, profile or node_planner.profile)
        if list(group.joint_names) == node_planner.arm.joint_names:
            context = context._replace(torque=node_planner._motion_context().torque)
        return GroupPlanner(group, context, speed)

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
        self, planned: PlannedMove, state: RobotState, steps: Callable[[Array], Array] | None = None
    ) -> RobotTrajectory:
        """The message for a plan, which is also shown in RViz. `state` gets its start."""
        bridge, (group, start, move, _) = self._bridge, planned
        interval = max(_POINT_INTERVAL, move.duration / _MOST_TIMED_POINTS)

        def shares(times: Array) -> Array:
            return np.maximum(np.diff(times) / interval, steps(times) if steps else 0.0)

        own = group.joint_names == bridge.cell.arm.joint_names
        limits = bridge.executor.planner.limits if own else group.arm.limits
        points = controller_points(subdivide(move, shares), limits)
        message = RobotTrajectory(joint_trajectory=to_trajectory(points, group.joint_names))
        message.joint_trajectory.header.frame_id = bridge.planning_frame
        bridge.write_state(state, start)
        if self._display.get_subscription_count():
            shown = DisplayTrajectory(model_id=start.robot.name, trajectory_start=state)
            shown.trajectory.append(message)
            self._display.publish(shown)
        return message
