"""Plans a MoveJ: as a move of its own, or as straight legs that are blended with others."""

import threading
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.planning.arguments import as_goal
from robotic_arm_ik.planning.cartesian.tool_path import METRES_PER_RADIAN
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.direct_moves import noting_orientation
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.pipeline import plan_to_goal
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sequences.legs import Leg
from robotic_arm_ik.planning.sequences.moves import MoveJ
from robotic_arm_ik.planning.sequences.steps import Step, StepError, blaming
from robotic_arm_ik.trajectory.corner_blend import fit_reaches
from robotic_arm_ik.trajectory.snap.curves import without_repeats
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SHARES = np.linspace(0.0, 1.0, 17)[:-1, None]
_SAME_GOAL = 1e-7  # rad or m


@dataclass(frozen=True)
class JointMovePlanner:
    """Plans the MoveJs of one sequence. `Planner.sequence` describes the fields."""

    solver: IKSolver
    srdf: Srdf | None
    timeout: float | None
    seed: int
    cancel: threading.Event | None

    def plan(self, step: Step, start: Start) -> Plan:
        """The solved plan of the step alone, which ends at rest."""
        assert isinstance(step.move, MoveJ)
        with blaming(step):
            plan = self._plan(step, step.move, start)
        if not plan:
            raise StepError(step, plan)
        step.note = plan.message
        return plan

    def legs(self, step: Step, start: Array, radius_before: float) -> list[Leg]:
        """One leg for each straight line of the step's path; none if it goes nowhere."""
        plan = self.plan(step, start)
        points, _ = without_repeats(np.array([start, plan.end]) if plan.path is None else plan.path)
        moves = np.diff(points, axis=0)
        if not (abs(moves) > _SAME_GOAL).any():
            return []
        lengths = np.linalg.norm(moves, axis=1)
        rows = (points[:-1, None] + _SHARES * moves[:, None]).reshape(-1, len(start))
        positions = self.solver.arm.fk(np.vstack((rows, points[-1])))[:, :3, 3]
        travel = np.linalg.norm(np.diff(positions, axis=0), axis=1).sum()
        lengths *= max(travel / lengths.sum(), METRES_PER_RADIAN)
        wanted = np.array([radius_before, *[np.inf] * (len(moves) - 1), step.radius])
        reaches, legs = fit_reaches(lengths, wanted), []
        for index, length in enumerate(lengths):
            piece = np.array([(points[index], moves[index] / length)])
            line = Trajectory.trusted(np.array([0.0, length]), piece)
            head, tail = reaches[index : index + 2]
            legs.append(Leg(line, [step], line.breakpoints[1:], np.array([np.inf]), head, tail))
        return legs

    def _plan(self, step: Step, move: MoveJ, start: Start) -> Plan:
        arm, context = self.solver.arm, step.context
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
