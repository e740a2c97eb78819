"""A goal given as a pose of the tool, and the one search for its nearest valid IK solution."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik.result import IKResult
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.lie.poses import angle_between
from robotic_arm_ik.planning.constraints.joint import narrowed_solver
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.goals.branch_guard import BranchGuard
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.state_validator import StateValidator

_SAME_SOLUTION = 1e-4  # rad or m
STREAM_STEP = 0.02  # rad or m: a step this small never sends the arm another way round


@dataclass(eq=False)
class PoseGoal(Goal):
    """The tool of `solver` at a pose.

    Attributes:
        solver: Its own `goal` says how much of the pose is to be met.
        target: The pose (4, 4) in the arm's base frame.
        max_orientation_error: By how many radians a `position_first` solution may miss.
        allow_branch_change: If false, a solution must also pass the `BranchGuard`.
    """

    solver: IKSolver
    target: Array
    max_orientation_error: float = math.inf
    allow_branch_change: bool = True

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        seed = final_configuration(start)
        nearest, others = self.nearest_valid(validator, seed).q, list[Array]()
        yield nearest
        self._search(validator, seed, others.append)  # accepts none, and so is shown all
        yield from (q for q in others if abs(q - nearest).max() > _SAME_SOLUTION)

    def nearest_reachable(
        self, validator: StateValidator, seed: Array, start: Array, previous: Array | None = None
    ) -> IKResult:
        """The nearest valid solution to which the direct move from `start` is free.

        If there is none, this is the nearest valid one, whose plan will say what is in the way.
        `previous` is the answer to the target just before, in a stream of them.
        """

        def is_reachable(q: Array) -> bool:
            return validator.first_hit((0.0, 1.0), np.array([(start, q - start)])) is None

        nearest = self.nearest_valid(validator, seed)
        earlier = [seed] if previous is None else [previous, seed]
        if any(abs(nearest.q - q).max() <= STREAM_STEP for q in earlier) or is_reachable(nearest.q):
            return nearest
        return self._search(validator, seed, is_reachable) or nearest

    def nearest_valid(self, validator: StateValidator, seed: Array) -> IKResult:
        """The valid IK solution nearest to `seed`. The very nearest is tried even if it is late.

        Raises:
            RefusalError: There is none, or the validator's deadline has passed.
        """
        solver, target = self.solver, self.target
        nearest = solver.solve(target, seed)
        if not nearest.success:
            raise RefusalError(Status(nearest.status), nearest.message)
        require_orientation(solver, nearest.rotation_error, self.max_orientation_error)
        guard = self._guard(seed)
        if guard and (objection := guard.objection(nearest.q)):
            nearest = solver.solve(target, seed, branch=guard.branch, accept=guard.allows)
            if not self.is_met(nearest):
                # If no branch has a valid solution, that is the cause to report.
                replace(self, allow_branch_change=True).nearest_valid(validator, seed)
                raise RefusalError(Status.BRANCH_CHANGE, objection)
        if validator.is_valid(nearest.q):
            return nearest
        if other := self._search(validator, seed, lambda q: True):
            return other
        raise validator.refusal(nearest.q)

    def allows(self, q: Array, seed: Array) -> bool:
        """Whether an arm at `seed` may go to the solution `q`, as far as the branch guard goes."""
        guard = self._guard(seed)
        return guard is None or guard.allows(q)

    def _search(
        self, validator: StateValidator, seed: Array, accept: Callable[[Array], object]
    ) -> IKResult | None:
        """Show the valid solutions to `accept`, nearest first, and give the one that it takes."""
        guard = self._guard(seed)

        def is_taken(q: Array) -> object:
            validator.check_deadline()
            return validator.is_valid(q) and (guard is None or guard.allows(q)) and accept(q)

        solver = narrowed_solver(self.solver, validator.constraints, seed)
        result = solver.solve(self.target, seed, accept=is_taken)
        return result if self.is_met(result) else None

    def _guard(self, seed: Array) -> BranchGuard | None:
        return None if self.allow_branch_change else BranchGuard(self.solver, self.target, seed)

    def is_met(self, result: IKResult) -> bool:
        """Whether a result reaches the target, within the orientation error that is allowed."""
        may_miss = self.solver.goal == "position_first"
        return result.success and not (
            may_miss and result.rotation_error > self.max_orientation_error
        )


def require_orientation(solver: IKSolver, error: float, max_error: float) -> None:
    """Refuse a `position_first` solution whose orientation is over `max_error` radians off."""
    if solver.goal == "position_first" and error > max_error:
        enough = math.ceil(1e4 * error) / 1e4
        raise RefusalError(
            Status.ORIENTATION_ERROR,
            f"the position is within reach, but the nearest orientation there is "
            f"{math.degrees(error):.1f}° off, and max_orientation_error is "
            f"{math.degrees(max_error):.1f}°; set goal:=position to ignore the orientation, or "
            f"max_orientation_error:={enough:g} (in radians) to accept this one",
        )


def require_orientations(
    plan: Plan, solver: IKSolver, poses: Sequence[Array] | Array, max_error: float
) -> None:
    """The same for each of the poses that a plan passes through."""
    move = plan.trajectory
    if plan.success and move is not None and solver.goal == "position_first":
        reached = solver.arm.fk(move(move.times[-len(poses) :]))
        require_orientation(solver, max(map(angle_between, reached, poses)), max_error)
