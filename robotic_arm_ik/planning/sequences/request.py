"""Turns a call of `Planner.sequence` into steps, and plans its joint moves."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.arguments import as_goal
from robotic_arm_ik.planning.context import PlanningContext, Start, final_configuration
from robotic_arm_ik.planning.direct_moves import noting_orientation
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.pipeline import plan_to_goal
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sequences.moves import Move, MoveC, MoveJ, MoveL
from robotic_arm_ik.planning.sequences.sequence import plan_steps
from robotic_arm_ik.planning.sequences.steps import Step
from robotic_arm_ik.trajectory.inputs import check_count
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_MOVES = 10_000


@dataclass(frozen=True)
class SequenceRequest:
    """The planner's settings and the call's options. `limits` has the speed scale in it already."""

    solver: IKSolver
    srdf: Srdf | None
    limits: Limits
    profile: str
    speed_scale: float
    timeout: float | None
    seed: int
    cancel: threading.Event | None

    def plan(
        self,
        context: PlanningContext,
        moves: Sequence[Move],
        start: Start,
        names: Sequence[str] | None,
    ) -> Plan:
        if not isinstance(moves, list | tuple) or not moves:
            raise InputError(f"moves must be a list of at least one move, not {moves!r:.60}")
        check_count(moves, "moves", MAX_MOVES)
        if names is not None and (not isinstance(names, list | tuple) or len(names) != len(moves)):
            raise InputError(f"names must be a list of {len(moves)} texts, not {names!r:.60}")
        if self.cancel is not None and not isinstance(self.cancel, threading.Event):
            raise InputError(f"cancel must be a threading.Event, not {self.cancel!r:.60}")
        names = names or [f"step {n} ({type(move).__name__})" for n, move in enumerate(moves, 1)]
        return plan_steps(context, self._steps(context, moves, names), start)

    def _steps(
        self, shared: PlanningContext, moves: Sequence[Move], names: Sequence[str]
    ) -> list[Step]:
        arm, validator, steps = self.solver.arm, shared.validator._replace(cancel=self.cancel), []

        @cache
        def context_for(profile: str, speed_scale: float) -> PlanningContext:
            own = PlanningContext.create(validator, self.limits.scaled(speed_scale), profile)
            return own._replace(torque=shared.torque)

        for move, name in zip(moves, names):
            if not isinstance(move, MoveJ | MoveL | MoveC):
                raise InputError(f"{name} must be a MoveJ, MoveL or MoveC, not {move!r:.60}")
            context = context_for(move.profile or self.profile, move.speed_scale)
            if isinstance(move, MoveJ) and move.constraints:
                regions = [constraint.on(arm) for constraint in move.constraints]
                bound = validator._replace(constraints=regions, state=RobotState(arm.robot, {}))
                context = context._replace(validator=bound)
            steps.append(
                Step(name, move, context, self.solver, self.speed_scale * move.speed_scale)
            )
            if isinstance(move, MoveJ):
                steps[-1].plan_alone = partial(self._joint_move, move, context)
        return steps

    def _joint_move(self, move: MoveJ, context: PlanningContext, start: Start) -> Plan:
        arm = self.solver.arm
        goal = as_goal(move.goal, arm, final_configuration(start), self.srdf, lambda: self.solver)
        if move.detour:
            # Imported here, so that only those who plan detours load their kernels.
            from robotic_arm_ik.planning.detours import plan_detour, search_context

            context = search_context(context, arm, move.constraints, self.timeout, self.cancel)
            return plan_detour(context, arm, goal, start, self.seed)
        q = start(0.0) if isinstance(start, Trajectory) else start
        context.validator.require_constraints(q, Status.CONSTRAINT_VIOLATED, "the start")
        try:
            plan = plan_to_goal(context, goal, start)
        except RefusalError as refusal:
            plan = refusal.as_plan()
        if plan.status is Status.REJECTED:
            return replace(plan, status=Status.CONSTRAINT_VIOLATED)
        if isinstance(goal, PoseGoal):
            return noting_orientation(plan, goal.solver, goal.target)
        return plan
