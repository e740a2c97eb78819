"""The path planner that goes around obstacles: the direct move first, and then a search."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning import time_parameterization, validation
from robotic_arm_ik.planning.constraints.tool import ToolConstraint, as_regions
from robotic_arm_ik.planning.context import PlanningContext, Start, final_configuration
from robotic_arm_ik.planning.continuous_joints import other_way_round
from robotic_arm_ik.planning.direct_moves import noting_orientation
from robotic_arm_ik.planning.geometric_path import GeometricPath, RoundedPath, WaypointPath
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.goals.joint_goal import JointGoal
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.pipeline import plan_to_goal
from robotic_arm_ik.planning.plan import Plan, with_note
from robotic_arm_ik.planning.sampling.search import WORK_BUDGET, GaveUpError, Search
from robotic_arm_ik.planning.sampling.space import MARGIN
from robotic_arm_ik.planning.sampling.survey import survey_of
from robotic_arm_ik.trajectory.bounds import POSITION
from robotic_arm_ik.trajectory.parameterization.rounded_polyline import polyline
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_GOALS = 256  # configurations in one search
MAX_VALUE = 1000.0  # rad or m, of a joint
MAX_SEED = 4_294_967_295
MAX_TIMEOUT = 3600.0  # s

# The shares of the budget after which a search takes all goals, and after which it lets joints go
# the other way round: to a pose, and to joint values, which are meant literally if that can be.
_NEAREST_ONLY, _POSE_TURNS, _TURNS = 0.005, 0.02, 0.5
# Weights of the start and the goal. Obstacles are mostly near one of them.
_PROBES = np.array([(1 - n / 32, n / 32) for n in (24, 8, 16, 28, 4, 30, 2, 20, 12, 26, 6, 31)])

_IS_WARM = threading.Event()  # the kernels are loaded


def search_context(
    context: PlanningContext,
    arm: Arm,
    constraints: Sequence[ToolConstraint] = (),
    timeout: float | None = None,
    cancel: threading.Event | None = None,
) -> PlanningContext:
    """Return the context for a search that begins now. `Planner.plan` describes the arguments."""
    seconds = math.inf if timeout is None else as_number(timeout, "timeout", 0.0, MAX_TIMEOUT)
    if cancel is not None and not isinstance(cancel, threading.Event):
        raise InputError(f"cancel must be a threading.Event, not {cancel!r:.60}")
    if timeout is not None:  # what is done only once does not count against it
        if not _IS_WARM.is_set():
            warm_up(context, arm)
        if context.validator.scene is not None:
            survey_of(arm, context.validator.scene)
    validator = context.validator._replace(
        constraints=as_regions(constraints, arm),
        state=RobotState(arm.robot, {}),
        deadline=time.monotonic() + seconds,
        cancel=cancel,
        uses_spheres=True,
    )
    return PlanningContext(validator, *context[1:])


def plan_detour(
    context: PlanningContext, arm: Arm, goal: Goal, start: Start, seed: int, is_timed: bool = True
) -> Plan:
    """The plan of `Planner.plan` or `Planner.find_path`, in a context from `search_context`."""
    detours = DetourPlanner(arm, seed, is_timed, not isinstance(goal, JointGoal))
    try:
        plan = plan_to_goal(context, goal, start, detours)
    except RefusalError as refusal:
        return refusal.as_plan()
    if isinstance(goal, JointGoal) and plan.path is not None:
        for joint in np.flatnonzero(plan.path[-1] != goal.q):
            note = f"{arm.joint_names[joint]} goes the other way round, and ends a turn off"
            plan = with_note(plan, note)
    if isinstance(goal, PoseGoal):
        return noting_orientation(plan, goal.solver, goal.target)
    return plan


def warm_up(context: PlanningContext, arm: Arm) -> None:
    """Fit the spheres, and run each kernel of a detour once."""
    context, q = search_context(context, arm), arm.default_seed
    search = Search(arm, context, q, q[None])
    with suppress(RefusalError):
        search.find_route(budget=1)
    search.blends(search.simplified(np.zeros(1, int)))
    RoundedPath(np.array([q, q + 0.01]), np.empty(0)).plan(context, q)
    _IS_WARM.set()


@dataclass(frozen=True)
class DetourPlanner:
    """A PathPlanner for one arm. Its paths raise a RefusalError where there are no more.

    Attributes:
        arm: The arm of the context.
        seed: Another seed gives another search.
        is_timed: If false, the plans have a path and no trajectory.
        turns_freely: Whether a joint of more than a turn may end a whole turn from its goal value,
            as for a pose. A continuous joint always may.
    """

    arm: Arm
    seed: int = 0
    is_timed: bool = True
    turns_freely: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed <= MAX_SEED:
            raise InputError(
                f"seed must be a whole number from 0 to {MAX_SEED}, not {self.seed!r:.60}"
            )

    def __call__(
        self, context: PlanningContext, start: Start, ends: Iterator[Array]
    ) -> Iterator[GeometricPath]:
        if isinstance(start, Trajectory):
            context.validator.require_valid(start(0.0), "the start")
            braking = time_parameterization.brake(context, start)
            line = _line_to_nearest(context, final_configuration(braking), ends)
            if self.is_timed:  # a blend can be free where braking is not
                yield _Line(line, is_timed=True)
            _require_room(context, braking)
            if not self.is_timed:
                yield _Line(line, is_timed=False)
        else:
            context.validator.require_valid(start, "the start")
            line = _line_to_nearest(context, start, ends)
            if not _is_surely_blocked(context, line):
                yield _Line(line, self.is_timed)

        search = Search(self.arm, context, line[0], line[1:], int(self.seed))
        path = self._widening(context, search, line, ends)
        waypoints = path[:, :MARGIN].copy()
        yield RoundedPath(waypoints, search.blends(path)) if self.is_timed else _Proved(waypoints)

    def _widening(
        self, context: PlanningContext, search: Search, line: Array, ends: Iterator[Array]
    ) -> Array:
        """Search for the nearest goal, then for all, and then also the other way round."""
        with suppress(GaveUpError):
            return search.proved_path(_NEAREST_ONLY * WORK_BUDGET)
        goals = np.array([line[1], *islice(ends, MAX_GOALS - 1)])
        search.add_goals(goals[1:])
        with suppress(GaveUpError):
            return search.proved_path((_POSE_TURNS if self.turns_freely else _TURNS) * WORK_BUDGET)
        search.add_goals(self._other_turns(context, line[0], goals))
        has_timeout = context.validator.deadline < math.inf
        return search.proved_path(math.inf if has_timeout else WORK_BUDGET)

    def _other_turns(self, context: PlanningContext, start: Array, goals: Array) -> Array:
        turned = other_way_round(self.arm, start, goals, limited_too=self.turns_freely)
        lower, upper = context.bounds.exact[:, POSITION]
        return turned[((lower <= turned) & (turned <= upper)).all(axis=1)][:MAX_GOALS]


@dataclass(eq=False)
class _Line(GeometricPath):
    """The direct move along `line` (2, dof). Timed, it is that of `Planner.to_joints`."""

    line: Array
    is_timed: bool

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        if not self.is_timed:
            fault = validation.find_obstruction(context, polyline(self.line))
            return fault[0] if fault else _Proved(self.line).plan(context, start)
        plan = WaypointPath(self.line[1:]).plan(context, start)
        if not plan or (isinstance(start, Trajectory) and not self._is_free(context)):
            return plan  # a running move can curve past what blocks the line
        return replace(plan, path=self.line)

    def _is_free(self, context: PlanningContext) -> bool:
        if not context.validator.is_valid(self.line[0]) or _is_surely_blocked(context, self.line):
            return False
        return validation.find_obstruction(context, polyline(self.line)) is None


@dataclass(eq=False)
class _Proved(GeometricPath):
    """Free lines between waypoints (n, dof), which are left without times."""

    waypoints: Array

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        fault = validation.find_overload(context, polyline(self.waypoints), only_static=True)
        return fault[0] if fault else Plan(Status.SOLVED, fraction=1.0, path=self.waypoints)


def _line_to_nearest(context: PlanningContext, start: Array, ends: Iterator[Array]) -> Array:
    """The start and the nearest goal, which must be valid."""
    try:
        line = np.array([start, next(ends)])
    except RefusalError as refusal:
        if refusal.outcome.code != Status.REJECTED:
            raise
        raise RefusalError(Status.CONSTRAINT_VIOLATED, refusal.outcome.message) from None
    if (beyond := validation.check_waypoints(context, line[1:], start)) is not None:
        raise RefusalError(beyond.status, beyond.message)
    if abs(line).max() > MAX_VALUE:
        raise InputError(f"a joint value is beyond {MAX_VALUE:g}, the limit for a detour")
    context.validator.require_valid(line[1], "the goal")
    return line


def _is_surely_blocked(context: PlanningContext, line: Array) -> bool:
    """Whether one of a few places on the line collides. A sweep would take longer to say so."""
    scene = context.validator.scene
    return scene is not None and any(map(scene.in_collision, _PROBES @ line))


def _require_room(context: PlanningContext, braking: Trajectory) -> None:
    if fault := validation.find_obstruction(context, braking):
        plan = fault[0]
        status = Status.COLLISION if plan.contact else Status.CONSTRAINT_VIOLATED
        message = f"there is no room to turn aside: while braking, {plan.message}"
        raise RefusalError(status, message, [plan.contact] if plan.contact else [])
