"""One target of the browser view, and all that is known about it. A new pose is a new target."""

from dataclasses import dataclass, field

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.result import IKResult
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import Outcome, RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator, snapshot_of
from robotic_arm_ik.view.backend import ArmBackend
from robotic_arm_ik.view.moves import Move

MAX_BRANCHES = 16

_SAME_SOLUTION = 1e-3  # rad or m


@dataclass(frozen=True, eq=False)
class Branch:
    q: Array
    name: str
    collides: bool


@dataclass(eq=False)
class Target:
    pose: Array
    is_from_tool: bool = False  # and not from the user
    is_picked: bool = False  # whether `chosen` is the user's choice, and not the nearest
    branches: list[Branch] = field(default_factory=list)
    chosen: Branch | None = None
    solution: str = ""  # how `chosen` was found
    preview: Move | None = None  # the move there, until it starts
    refusal: Outcome | None = None  # the view's own; the nodes may answer otherwise
    is_sent: bool = False  # whether the backend has it, and has not yet arrived
    reached: Array | None = None  # the joint values at which the arm was seen on it

    def solve(self, solver: IKSolver, backend: ArmBackend, picked: Branch | None = None) -> None:
        """Lists the branches, and chooses the nearest to the arm or to an earlier pick."""
        seed, scene = picked.q if picked else backend.goal_configuration(), backend.scene
        solutions = list(solver.solve_all(self.pose, seed))
        try:
            best = self._nearest(solver, backend, seed)
        except RefusalError as refusal:
            self.refusal, self.solution, self.is_picked = refusal.outcome, "", False
        else:
            self.refusal, self.solution, self.is_picked = None, best.message, picked is not None
            solutions = [best.q, *_others(solver, best.q, solutions)]
        self.branches = [
            Branch(q, _name(solver, q) or f"solution {n}", bool(scene and scene.in_collision(q)))
            for n, q in enumerate(solutions[:MAX_BRANCHES], 1)
        ]
        self.chosen = None if self.refusal else self.branches[0]
        if solver.branch(seed):  # by name, each keeps its place and colour while the target moves
            self.branches.sort(key=lambda branch: branch.name, reverse=True)

    def with_pick(self, index: int) -> "Target":
        """The same pose, to be reached in one of its branches."""
        chosen = self.branches[index]
        return Target(self.pose, False, True, self.branches, chosen, f"picked {chosen.name}")

    def _nearest(self, solver: IKSolver, backend: ArmBackend, seed: Array) -> IKResult:
        # Any orientation will do for `position_first`: hardly any dragged one could be met.
        goal = PoseGoal(solver, self.pose, np.inf, backend.may_change_branch)
        validator = StateValidator(solver.arm.joint_names, snapshot_of(backend.scene))
        if not backend.is_remote:
            return goal.nearest_valid(validator, seed)
        try:
            if backend.detours:
                return goal.nearest_valid(validator, seed)
            return goal.nearest_reachable(validator, seed, seed)  # as ik_node does
        except RefusalError:
            # The nodes may allow this contact, so Move must be able to ask them.
            return goal.nearest_valid(StateValidator(solver.arm.joint_names), seed)


def _others(solver: IKSolver, best: Array, solutions: list[Array]) -> list[Array]:
    if not solver.exhaustive and (labels := solver.branch(best)):
        twin = next((q for q in solutions if solver.branch(q) == labels), None)
        return [q for q in solutions if q is not twin]
    return [q for q in solutions if np.abs(q - best).max() > _SAME_SOLUTION]


def _name(solver: IKSolver, q: Array) -> str:
    return ", ".join(solver.branch(q)).replace("shoulder_", "").replace("_", " ")
