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
from robotic_arm_ik.planning.geometric_path import GeometricPath, RoundedPath, WaypointPath
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sampling.search import WORK_BUDGET, GaveUpError, Search
from robotic_arm_ik.planning.sampling.space import MARGIN
from robotic_arm_ik.trajectory.bounds import POSITION
from robotic_arm_ik.trajectory.parameterization.rounded_polyline import polyline
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_GOALS = 256  # configurations in one search
MAX_SEED = 2**32 - 1
MAX_TIMEOUT = 3600.0  # s

# After these shares of the budget, joints may go the other way round: to a pose, to joint values.
_FIRST_TRY, _LITERAL_TRY = 0.02, 0.5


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
    validator = context.validator._replace(
        constraints=as_regions(constraints, arm),
        state=RobotState(arm.robot, {}),
        deadline=time.monotonic() + seconds,
        cancel=cancel,
        uses_spheres=True,
    )
    return PlanningContext(validator, *context[1:])


def warm_up(context: PlanningContext, arm: Arm) -> None:
    """Fit the spheres, and run each kernel of a detour once."""
    context, q = search_context(context, arm), arm.default_seed
    search = Search(arm, context, q, q[None])
    with suppress(RefusalError):
        search.find_route(budget=1)
    search.blends(search.simplified(np.zeros(1, int)))
    RoundedPath(np.array([q, q + 0.01]), np.empty(0)).plan(context, q)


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
        _require_valid(context, start(0.0) if isinstance(start, Trajectory) else start, "the start")
        nearest = next(ends)
        if (refusal := validation.check_waypoints(context, nearest[None], start)) is not None:
            raise RefusalError(refusal.status, refusal.message)
        _require_valid(context, nearest, "the goal")

        braking = (
            time_parameterization.brake(context, start) if isinstance(start, Trajectory) else None
        )
        q = final_configuration(start if braking is None else braking)
        line = np.array([q, nearest])
        yield _Direct(line) if self.is_timed else _Untimed(line, is_proved=False)
        if braking is not None and (fault := validation.find_obstruction(context, braking)):
            plan = fault[0]
            message = f"there is no room to turn aside: while braking, {plan.message}"
            raise RefusalError(plan.status, message, [plan.contact] if plan.contact else [])

        goals = np.array([nearest, *islice(ends, MAX_GOALS - 1)])
        search = Search(self.arm, context, q, goals, int(self.seed))
        try:
            path = search.proved_path(
                WORK_BUDGET * (_FIRST_TRY if self.turns_freely else _LITERAL_TRY)
            )
        except GaveUpError:
            search.add_goals(self._other_turns(context, q, goals))
            has_timeout = context.validator.deadline < math.inf
            path = search.proved_path(math.inf if has_timeout else WORK_BUDGET)
        waypoints = path[:, :MARGIN].copy()
        yield RoundedPath(waypoints, search.blends(path)) if self.is_timed else _Untimed(waypoints)

    def _other_turns(self, context: PlanningContext, start: Array, goals: Array) -> Array:
        turned = other_way_round(self.arm, start, goals, limited_too=self.turns_freely)
        lower, upper = context.bounds.exact[:, POSITION]
        return turned[((lower <= turned) & (turned <= upper)).all(axis=1)][:MAX_GOALS]


@dataclass(eq=False)
class _Direct(GeometricPath):
    """The move of `Planner.to_joints`, along a line (2, dof)."""

    line: Array

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        plan = WaypointPath(self.line[1:]).plan(context, start)
        return replace(plan, path=self.line) if plan else plan


@dataclass(eq=False)
class _Untimed(GeometricPath):
    waypoints: Array
    is_proved: bool = True

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        if not self.is_proved and (
            fault := validation.find_obstruction(context, polyline(self.waypoints))
        ):
            return fault[0]
        return Plan(Status.SOLVED, fraction=1.0, path=self.waypoints)


def _require_valid(context: PlanningContext, q: Array, what: str) -> None:
    validator, scene = context.validator, context.validator.scene
    if scene is not None and scene.in_collision(q):
        contacts = scene.contacts(q, 0.0)
        message = f"at {what}, {contacts[0].first} hits {contacts[0].second}"
        raise RefusalError(Status.COLLISION, message + scene.srdf_advice(contacts), contacts)
    validator.require_constraints(q, Status.CONSTRAINT_VIOLATED, what)
