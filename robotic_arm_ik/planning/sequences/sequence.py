"""Plans a sequence of moves, each from where the one before it ends."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.planning.arguments import as_goal
from robotic_arm_ik.planning.context import PlanningContext, Start, final_configuration
from robotic_arm_ik.planning.geometric_path import CartesianPath
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.pipeline import plan_to_goal
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sequences.moves import Move, MoveC, MoveJ, MoveL
from robotic_arm_ik.planning.validation import solved_plan
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.trajectory import concatenate


@dataclass(frozen=True)
class SequencePlanner:
    """One call of `Planner.sequence`, which describes the fields."""

    context: PlanningContext
    solver: IKSolver
    srdf: Srdf | None
    limits: Limits
    profile: str
    timeout: float | None
    seed: int
    cancel: threading.Event | None

    def plan(self, moves: Sequence[Move], start: Start, names: Sequence[str] | None) -> Plan:
        if not isinstance(moves, list | tuple) or not moves:
            raise InputError(f"moves must be a list of at least one move, not {moves!r:.60}")
        parts = []
        for index, move in enumerate(moves):
            name = names[index] if names else f"step {index + 1} ({type(move).__name__})"
            try:
                plan = self._plan_move(move, start)
            except RefusalError as refusal:
                plan = refusal.as_plan()
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            if not plan or plan.trajectory is None:
                message, done = f"{name}: {plan.message}", index / len(moves)
                return replace(plan, message=message, fraction=done, failed_step=index)
            parts.append(plan.trajectory)
            start = final_configuration(plan.trajectory)
        times = cumulative_sum(np.array([part.duration for part in parts]))
        plan = solved_plan(self.context, concatenate(parts).with_times(times))
        return replace(plan, step_ends=times[1:])

    def _plan_move(self, move: Move, start: Start) -> Plan:
        if not isinstance(move, MoveJ | MoveL | MoveC):
            raise InputError(f"a move must be a MoveJ, MoveL or MoveC, not {move!r:.60}")
        arm, limits = self.solver.arm, self.limits.scaled(move.speed_scale)
        own = PlanningContext.create(self.context.validator, limits, move.profile or self.profile)
        context = self.context._replace(profile=own.profile, bounds=own.bounds, note=own.note)
        if isinstance(move, MoveL):
            return CartesianPath(self.solver, move.pose[None], "line", move.speed).plan(
                context, start
            )
        if isinstance(move, MoveC):
            raise InputError("arcs cannot be planned yet")
        goal = as_goal(move.goal, arm, final_configuration(start), self.srdf, lambda: self.solver)
        if move.detour or move.constraints:
            from robotic_arm_ik.planning.detours import plan_detour, search_context

            context = search_context(context, arm, move.constraints, self.timeout, self.cancel)
            if move.detour:
                return plan_detour(context, arm, goal, start, self.seed)
        return plan_to_goal(context, goal, start)
