"""Plans a move of a group: to a goal given as constraints, or along poses."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import Constraint, dense_times
from robotic_arm_ik.planning.constraints.joint import JointConstraint
from robotic_arm_ik.planning.constraints.position import PositionConstraint
from robotic_arm_ik.planning.context import PlanningContext, Start
from robotic_arm_ik.planning.detours import MAX_TIMEOUT, DetourPlanner, search_context
from robotic_arm_ik.planning.geometric_path import CartesianPath
from robotic_arm_ik.planning.goals.any_goal import AnyGoal
from robotic_arm_ik.planning.goals.constraint_goal import ConstraintGoal
from robotic_arm_ik.planning.goals.pose_goal import require_orientations
from robotic_arm_ik.planning.goals.region_goal import RegionGoal
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroup
from robotic_arm_ik.planning.outcome import RefusalError, trajectory_of
from robotic_arm_ik.planning.pipeline import PathPlanner, direct_path, direct_paths, plan_to_goal
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.sequences.moves import MoveAbout, MoveC, MoveJ, MoveL, ToolMove
from robotic_arm_ik.planning.sequences.sequence import StepPath
from robotic_arm_ik.planning.sequences.steps import Step, ToolLimits
from robotic_arm_ik.trajectory.trajectory import Trajectory

Goals: TypeAlias = Sequence[Sequence[Constraint]]  # alternatives, each with all that it asks for
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class SpeedScaling:
    """The speed that a request asks for. Each field counts only where it is below the node's."""

    velocity: float = 1.0  # shares of the limits
    acceleration: float = 1.0
    tip_speed: float | None = None  # m/s
    tip: LinkFrame | None = None  # whose speed that is; by default the one that is moved
    tool_limits: ToolLimits | None = None  # on a line or an arc; by default only `tip_speed`

    def limits(self, arm: Arm, node_planner: Planner) -> Limits:
        """The limits of a group's chain, under this scaling and the node's own settings."""
        scale = node_planner.speed_scale
        shares = {
            "velocity": min(self.velocity / scale, 1.0),
            "acceleration": min(self.acceleration / scale**2, 1.0),
            "jerk": 1.0,
        }
        described, rates = arm.limits.scaled(scale), {}
        for rate, share in shares.items():
            by_name = dict(zip(arm.joint_names, getattr(described, rate)))
            by_name.update(zip(node_planner.arm.joint_names, getattr(node_planner.limits, rate)))
            rates[rate] = [share * by_name[name] for name in arm.joint_names]
        return described.replace(**rates)


@dataclass(frozen=True)
class SearchOptions:
    """How a request searches.

    While a search is not ready or not allowed, the direct move is tried first. `prepare` then gets
    its refusal, and either waits until the search is ready or raises a RefusalError.
    """

    seed: int = 0
    prepare: Callable[[RefusalError], None] | None = None


class ArcPoint(NamedTuple):
    """The third point of an arc."""

    position: Array  # (3,), in the root link's frame
    is_centre: bool  # or else it is on the arc
    tip: LinkFrame | None  # what follows the arc, if the goal is given as joint values


class GroupPlanner:
    """One request for a group. It starts at the state of the context's validator.

    A goal that cannot be reached raises a RefusalError. So does, at once, a start that breaks a
    path constraint.
    """

    def __init__(
        self,
        group: PlanningGroup,
        context: PlanningContext,
        speed: SpeedScaling,
        search: SearchOptions | None = None,
    ) -> None:
        assert context.validator.state is not None
        self._group, self._context, self._speed = group, context, speed
        self._search = search or SearchOptions()
        self._state: RobotState = context.validator.state
        self._start = self._state.values(group.joint_names)
        context.validator.require_constraints(self._start, Status.START_BREAKS_PATH, "the start")

    def directly(self, goals: Goals) -> Plan:
        """Straight in joint space, to the first goal that can be reached so."""
        direct = direct_paths if self._group.options.allow_branch_change else direct_path
        return _first(goals, lambda each: self._to_goal(self._goal(each), direct, each))

    def along_line_or_arc(
        self, goals: Goals, point: ArcPoint | None = None, *, joints_mean_pose: bool = False
    ) -> Plan:
        """With the tip on a line, or an arc, to the first goal that can be reached so.

        With `joints_mean_pose`, joint values only say where the tip goes, and the arm may end
        elsewhere with the same pose.
        """

        def plan_to(constraints: Sequence[Constraint]) -> Plan:
            goal = self._goal(constraints)

            def paths(_: PlanningContext, __: Start, ends: Iterator[Array]) -> Iterator[StepPath]:
                yield StepPath(self._tool_step(goal, next(ends), point))

            placing = [each for each in constraints if not isinstance(each, JointConstraint)]
            return self._to_goal(goal, paths, placing if joints_mean_pose else constraints)

        return _first(goals, plan_to)

    def tool_step(self, goals: Goals, point: ArcPoint | None, blend: float) -> Step:
        """A line or an arc as a step of a sequence, to the first goal that the arm can take."""

        def step_to(constraints: Sequence[Constraint]) -> Step:
            goal = self._goal(constraints)
            q = next(goal.configurations(self._context.validator, self._start))
            return self._tool_step(goal, q, point, blend)

        return _first(goals, step_to)

    def joint_step(self, plan: Callable[[Start], Plan], blend: float) -> Step:
        """A step of a sequence in joint space. `plan` gives its path, once its start is known."""
        move, solver = MoveJ(self._start, blend=blend), self._group.solver(self._group.tip)
        return Step("the move", move, self._context, solver, plan_alone=plan)

    def around_obstacles(self, goals: Goals) -> Plan:
        """To any of the goals: directly if that is free, and otherwise by a search."""
        scene, search = self._context.validator.scene, self._search
        # Only a direct move can ease off a contact, and a hand has no way around.
        if self._group.is_hand or not goals or (scene and scene.in_collision(self._start)):
            return self.directly(goals)
        if search.prepare is not None:
            try:
                return self.directly(goals)
            except RefusalError as refusal:
                if refusal.outcome.code not in (Status.COLLISION, Status.BREAKS_PATH):
                    raise
                search.prepare(refusal)
        return self._searched(goals)

    def along(self, tip: LinkFrame, poses: Array) -> Plan:
        """In straight lines through poses (n, 4, 4) in the root link's frame, as far as they go.

        The plan has a trajectory even if it is refused. A broken path constraint raises.
        """
        solver = self._group.solver(tip)
        poses = lie.inverse(self._state.link_pose(solver.arm.base)) @ poses
        path = CartesianPath(solver, poses, speed=self._speed.tip_speed, partial=True)
        plan = path.plan(self._context, self._start)
        if plan.status is Status.BREAKS_PATH:
            raise RefusalError(plan.status, plan.message)
        require_orientations(plan, solver, poses, self._group.options.max_orientation_error)
        move = plan.trajectory or Trajectory.hold(self._start)
        return replace(plan, trajectory=self._within_tip_speed(move, tip))

    def _searched(self, goals: Goals) -> Plan:
        group, validator = self._group, self._context.validator
        left = max(validator.deadline - time.monotonic(), 0.0)
        timeout = min(left, MAX_TIMEOUT) if left < math.inf else None
        context = search_context(self._context, group.arm, (), timeout, validator.cancel)
        validator = context.validator._replace(constraints=validator.constraints, state=self._state)
        may_flip = group.options.allow_branch_change
        regions = [RegionGoal(group.arm, each, group.pose_goal, may_flip) for each in goals]
        detours = DetourPlanner(group.arm, self._search.seed)
        plan = plan_to_goal(
            context._replace(validator=validator), AnyGoal(regions), self._start, detours
        )
        return replace(plan, trajectory=self._within_tip_speed(trajectory_of(plan), regions[0].tip))

    def _goal(self, constraints: Sequence[Constraint]) -> ConstraintGoal:
        self._context.validator.check_deadline()
        return ConstraintGoal(self._group.arm, constraints, self._group.pose_goal)

    def _to_goal(
        self, goal: ConstraintGoal, path_planner: PathPlanner, at_end: Sequence[Constraint]
    ) -> Plan:
        validator = self._context.validator
        plan = plan_to_goal(self._context, goal, self._start, path_planner)
        move, at_goal = trajectory_of(plan), validator._replace(constraints=at_end)
        if broken := at_goal.broken_constraint(move([move.duration])):
            raise RefusalError(Status.BREAKS_PATH, f"the move ends outside {broken}")
        move = self._within_tip_speed(move, goal.tip)
        validator.check_deadline()
        return replace(plan, trajectory=move)

    def _tool_step(
        self, goal: ConstraintGoal, q: Array, point: ArcPoint | None, blend: float = 0.0
    ) -> Step:
        """The tip goes to where `q` has it."""
        places = [each for each in goal.constraints if isinstance(each, PositionConstraint)]
        solver = self._group.solver(point.tip if point and point.tip and not places else goal.tip)
        pose = solver.arm.fk(q)
        move: ToolMove = MoveL(pose, blend=blend)
        if point is not None:
            to_base = lie.inverse(self._state.link_pose(solver.arm.base))
            third = to_base[:3] @ np.append(point.position, 1.0)
            if places:  # Pilz shifts it as the goal is shifted
                third -= pose[:3, :3] @ places[0].point
            move = (MoveAbout if point.is_centre else MoveC)(third, pose, blend=blend)
        limits = self._speed.tool_limits or ToolLimits(self._speed.tip_speed or math.inf)
        return Step(
            "the arc" if point else "the line", move, self._context, solver, tool_limits=limits
        )

    def _within_tip_speed(self, move: Trajectory, tip: LinkFrame) -> Trajectory:
        top_speed = self._speed.tip_speed
        if move.duration == 0 or top_speed is None:
            return move
        rows = move(dense_times(move))
        points = (self._speed.tip or tip).pose(self._state, self._group.joint_names, rows)[:, :3, 3]
        longest_step = np.linalg.norm(np.diff(points, axis=0), axis=1).max()
        speed = longest_step * (len(rows) - 1) / move.duration
        return move.slowed(1.002 * speed / top_speed) if speed > top_speed else move


def _first(goals: Goals, reach: Callable[[Sequence[Constraint]], _Result]) -> _Result:
    """What comes of the first goal that is not refused, or else the first refusal."""
    refusal = None
    for constraints in goals:
        try:
            return reach(constraints)
        except RefusalError as error:
            refusal = refusal or error
    raise refusal or RefusalError(Status.INVALID_GOAL, "there are no goal constraints")
