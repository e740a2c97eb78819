"""What the browser view does with a target, apart from how it looks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_pose
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.planning.motion.requests import Outcome, RefusalError, State
from robotic_arm_ik.planning.targets import TargetSolver
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.drive import Drive, PlayedArm

MOST_BRANCHES = 16
POSITION_METHODS = ("fabrik", "ccd")

_SAME_JOINTS = 1e-3


class Tone(Enum):
    GOOD = "good"
    BUSY = "busy"
    BAD = "bad"


@dataclass(frozen=True)
class Status:
    tone: Tone
    headline: str
    words: str

    @classmethod
    def of(cls, outcome: Outcome) -> "Status":
        if outcome.success:
            return cls(
                Tone.GOOD, "Ready" if outcome.code == "resume" else "Arrived", outcome.message
            )
        headline = outcome.code.replace("_", " ")
        words = outcome.message.removeprefix(f"{headline}: ")
        is_trouble = outcome.state in (State.REFUSED, State.FAILED)
        return cls(Tone.BAD if is_trouble else Tone.BUSY, headline.capitalize(), words)


@dataclass(frozen=True, eq=False)
class Branch:
    q: Array
    name: str
    collides: bool


class Session:
    """A target is solved and its move planned at once. Only `move` makes the arm go.

    `follows` calls that for each new target; on a real arm it starts off.
    """

    def __init__(self, drive: Drive) -> None:
        self.drive, self.arm = drive, drive.arm
        self.follows = not drive.is_real
        self.target = self.arm.fk(drive.heading())
        self.branches: list[Branch] = []
        self.chosen: Branch | None = None
        self.trajectory: Trajectory | None = None  # the last one planned
        self.status = Status(Tone.GOOD, "Ready", "the target is on the tool")
        self._picked = False  # whether `chosen` is the user's choice rather than the nearest
        self._solved = ""
        self._is_underway = False  # whether the arm was sent to `chosen`
        self._planner = drive.planner(drive.profile)
        self._use_solver(drive.method, drive.goal)
        if drive.scene is not None:
            drive.scene.warm_up()
        self._solve()

    def aim_at_first(self, targets: Iterable[Array]) -> None:
        """At the first that the arm can move to, or else at the tool."""
        for target in targets:
            self.aim(target)
            if self.status.tone is not Tone.BAD:
                return
        self.aim_at_tool()

    def aim(self, target: Array, typed: bool = False) -> None:
        """Typed numbers never move a real arm: on the way to 0.45, the field holds 0."""
        self.target = as_pose(target, "the target")
        if self._solve():
            self._plan(go=self.follows and not (typed and self.drive.is_real))

    def aim_at_tool(self) -> None:
        self.target, self._picked = self.arm.fk(self.drive.heading()), False
        self.trajectory = None
        if self._solve():
            self.status = Status(Tone.GOOD, "Ready", "the target is on the tool")

    def pick(self, index: int) -> None:
        if index < len(self.branches):  # the list may have changed since the click
            self.chosen, self._picked = self.branches[index], True
            self._solved = f"picked {self.chosen.name}"
            # Another branch is a wide swing, which a real arm makes only on `move`.
            self._plan(go=self.follows and not self.drive.is_real)

    def set_solver(self, method: str, goal: str) -> None:
        self._use_solver(method, goal)
        if self._solve():
            self._plan(go=False)

    def set_profile(self, profile: str) -> None:
        self._planner = self.drive.planner(profile)
        if isinstance(self.drive, PlayedArm) and self._is_underway:
            self.replay()
        elif self.trajectory is not None:
            self._plan(go=False)

    def move(self) -> None:
        if self._picked or self._solve():  # the arm may have gone elsewhere since the preview
            self._plan(go=True)

    def replay(self) -> None:
        """On a played arm, the last move from its start, with the profile that is now chosen."""
        if self.trajectory is not None and isinstance(self.drive, PlayedArm):
            self._plan(go=True, start=self.trajectory(0.0))

    def hear(self) -> None:
        """Takes up the drive's news, but not an arrival at a target that has been left."""
        outcome = self.drive.news()
        if outcome is None:
            return
        if outcome.state in (State.STOPPED, State.FAILED) and self.drive.is_real:
            self.follows = False
        if outcome.code != "solved" or not outcome.success:
            self.status = Status.of(outcome)
        elif self._is_underway:
            self.status = Status.of(replace(outcome, message=f"{self._solved}; {outcome.message}"))

    def _use_solver(self, method: str, goal: str) -> None:
        self.solver = solver = IKSolver(self.arm, method, goal)
        solver.warm_up()
        self.method, self.goal = method, goal
        # Any orientation will do for `position_first`: hardly any dragged one could be met.
        self._targets = TargetSolver(solver, self.drive.scene, np.inf, self.drive.may_change_branch)

    def _solve(self) -> bool:
        solver, self._is_underway = self.solver, False
        seed = self.chosen.q if self._picked and self.chosen else self.drive.heading()
        solutions, best = list(solver.solve_all(self.target, seed)), None
        try:
            result = self._targets.solve(self.target, seed)
        except RefusalError as refusal:
            self.status, self._picked = Status.of(refusal.outcome), False
        else:
            best, self._solved = result.q, result.message
            solutions = [best, *self._others(best, solutions)]
        branches = [self._branch(q, n) for n, q in enumerate(solutions[:MOST_BRANCHES], 1)]
        self.chosen = None if best is None else branches[0]
        # By name, so that each keeps its place and colour while the target moves.
        is_named = bool(solver.branch(seed))
        self.branches = (
            sorted(branches, key=lambda b: b.name, reverse=True) if is_named else branches
        )
        return best is not None

    def _others(self, best: Array, solutions: list[Array]) -> list[Array]:
        solver = self.solver
        if not solver.exhaustive and (labels := solver.branch(best)):
            twin = next((q for q in solutions if solver.branch(q) == labels), None)
            return [q for q in solutions if q is not twin]
        return [q for q in solutions if np.abs(q - best).max() > _SAME_JOINTS]

    def _branch(self, q: Array, number: int) -> Branch:
        name = ", ".join(self.solver.branch(q)).replace("shoulder_", "").replace("_", " ")
        scene = self.drive.scene
        return Branch(q, name or f"solution {number}", scene is not None and scene.in_collision(q))

    def _plan(self, go: bool, start: Array | None = None) -> None:
        if self.chosen is None:
            return
        try:
            begin = self.drive.start() if start is None else start
        except RefusalError as refusal:
            self.status = Status.of(refusal.outcome)
            return
        plan = self._planner.to_joints(self.chosen.q, begin)
        self.trajectory, self._is_underway = plan.trajectory, go
        if plan.trajectory is None:
            self.status = Status.of(Outcome(State.REFUSED, str(plan.status), plan.message))
            return
        words = f"{self._solved}; the move takes {plan.trajectory.duration:.2f} s"
        if go:
            is_own = (self.method, self.goal) == (self.drive.method, self.drive.goal)
            # With few joints, the pose that was previewed is the one to ask for.
            target = self.arm.fk(self.chosen.q) if self.goal == "position_first" else self.target
            self.drive.move(plan.trajectory, target if is_own and not self._picked else None)
            self.status, self._picked = Status(Tone.BUSY, "Moving", words), False
        else:
            self.status = Status(Tone.GOOD, "Preview", f"{words}; press Move to go there")
