"""The logic of the browser view: it solves the target, plans the move and starts it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_pose
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.planning.plan import Plan, with_note
from robotic_arm_ik.planning.state_validator import StateValidator, snapshot_of
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.backend import ArmBackend, PlaybackArm

MAX_BRANCHES = 16
POSITION_METHODS = ("fabrik", "ccd")

_SAME_JOINTS = 1e-3
_PATH_POINTS = 100
_STILL_FRAMES = 20  # without motion, after which the servo is sent no more


class Severity(Enum):
    OK = "ok"
    BUSY = "busy"
    ERROR = "error"


@dataclass(frozen=True)
class Notice:
    """The message in the status box."""

    severity: Severity
    headline: str
    text: str

    @classmethod
    def of(cls, outcome: Outcome) -> "Notice":
        if outcome.success:
            headline = "Ready" if outcome.code == Status.RESUME else "Arrived"
            return cls(Severity.OK, headline, outcome.message)
        headline = outcome.code.replace("_", " ")
        text = outcome.message.removeprefix(f"{headline}: ")
        is_error = outcome.state in (State.REFUSED, State.FAILED)
        return cls(Severity.ERROR if is_error else Severity.BUSY, headline.capitalize(), text)


@dataclass(frozen=True, eq=False)
class Branch:
    q: Array
    name: str
    collides: bool


class Session:
    """Solves and plans for each new target, as a preview. Only `move` starts the arm.

    With `follow_target`, every new target starts it too. On a real arm that is off at first.
    """

    def __init__(self, backend: ArmBackend) -> None:
        self.backend, self.arm = backend, backend.arm
        self.follow_target = not backend.is_real
        self.uses_servo = False  # to follow the target, in place of planned moves
        self._servo_frames = 0  # for which the target is still to be sent
        self._servo_anchor = backend.goal_configuration()  # where the arm last moved
        self.target = self.arm.fk(backend.goal_configuration())
        self.branches: list[Branch] = []
        self.chosen: Branch | None = None
        self.trajectory: Trajectory | None = None  # the last one planned
        self.tool_path: Array | None = None  # its positions (n, 3), or those of the backend's route
        self.status = Notice(Severity.OK, "Ready", "the target is on the tool")
        self._user_selected = False  # whether `chosen` is the user's choice rather than the nearest
        self._ik_message = ""
        self._move_started = False  # whether the arm was sent to `chosen`
        self._planner = backend.planner(backend.profile)
        self._use_solver(backend.method, backend.goal)
        if backend.scene is not None:
            backend.scene.warm_up()
        self._solve()

    def set_first_reachable_target(self, targets: Iterable[Array]) -> None:
        """Takes the first target that the arm can move to, or else the pose of the tool."""
        for target in targets:
            self.set_target(target)
            if self.status.severity is not Severity.ERROR:
                return
        self.reset_target()

    def set_target(self, target: Array, typed: bool = False) -> None:
        """Typed numbers never move a real arm: on the way to 0.45, the field holds 0."""
        self.target = as_pose(target, "the target")
        is_solved, self._servo_frames = self._solve(), 0
        follows = self.follow_target and not (typed and self.backend.is_real)
        if follows and self.uses_servo:
            self._servo_frames = _STILL_FRAMES
            self._show(None)
        elif is_solved:
            self._plan(execute=follows)

    def set_servo(self, uses_servo: bool) -> None:
        if uses_servo and isinstance(self.backend, PlaybackArm):
            _ = self.backend.servo  # now, while the page says that it is loading
        self.uses_servo, self._servo_frames = uses_servo, 0

    def step_servo(self) -> None:
        """Call once a frame. Sends the servo the target, until the arm has come to rest."""
        self._servo_frames = self._servo_frames - 1 if self.follow_target else 0
        if self._servo_frames <= 0:
            return
        outcome, q = self.backend.servo_to(self.target), self.backend.goal_configuration()
        if abs(q - self._servo_anchor).max() > _SAME_JOINTS:
            self._servo_anchor, self._servo_frames = q, _STILL_FRAMES
        notice = Notice.of(outcome)
        if outcome.code in (Status.SOLVED, Status.TOO_FAST):
            notice = Notice(Severity.OK, "Servo", outcome.message)
        if notice != self.status:
            self.status = notice

    def reset_target(self) -> None:
        self.target, self._user_selected = self.arm.fk(self.backend.goal_configuration()), False
        self._show(None)
        self._servo_frames = 0
        if self._solve():
            self.status = Notice(Severity.OK, "Ready", "the target is on the tool")

    def select_branch(self, index: int) -> None:
        if index < len(self.branches):  # the list may have changed since the click
            self.chosen, self._user_selected = self.branches[index], True
            self._ik_message = f"picked {self.chosen.name}"
            # Another branch is a wide swing, which a real arm makes only on `move`.
            self._plan(execute=self.follow_target and not self.backend.is_real)

    def set_solver(self, method: str, goal: str) -> None:
        self._use_solver(method, goal)
        if self._solve():
            self._plan(execute=False)

    def set_profile(self, profile: str) -> None:
        self._planner = self.backend.planner(profile)
        if isinstance(self.backend, PlaybackArm) and self._move_started:
            self.replay()
        elif self.trajectory is not None:
            self._plan(execute=False)

    def set_detours(self, detours: bool) -> None:
        """Plans again. An arm that follows the target starts, unless it is a real one."""
        self.backend.set_detours(detours)
        has_gone = self._move_started and self.status.severity is not Severity.ERROR
        if not has_gone and (self._user_selected or self._solve()):
            is_refused = self.status.severity is Severity.ERROR
            self._plan(execute=is_refused and self.follow_target and not self.backend.is_real)

    def move(self) -> None:
        # Solve again, since the arm may have moved since the preview.
        if self._user_selected or self._solve():
            self._plan(execute=True)

    def replay(self) -> None:
        """Plays the last move again with the current profile. A real arm does not move."""
        if self.trajectory is not None and isinstance(self.backend, PlaybackArm):
            self._plan(execute=True, start=self.trajectory(0.0))

    def poll_outcome(self) -> None:
        """Shows how the last move ended, except for an arrival at an outdated target."""
        if (route := self.backend.take_route()) is not None:
            self.tool_path = route
        outcome = self.backend.take_outcome()
        if outcome is None:
            return
        if outcome.state in (State.STOPPED, State.FAILED) and self.backend.is_real:
            self.follow_target = False
        if outcome.code != Status.SOLVED or not outcome.success:
            self.status = Notice.of(outcome)
        elif self._move_started:
            message = f"{self._ik_message}; {outcome.message}"
            self.status = Notice.of(replace(outcome, message=message))

    def _use_solver(self, method: str, goal: str) -> None:
        self.solver = solver = IKSolver(self.arm, method, goal)
        solver.warm_up()
        self.method, self.goal = method, goal

    def _solve(self) -> bool:
        solver, self._move_started = self.solver, False
        selected = self.chosen if self._user_selected else None
        seed = selected.q if selected else self.backend.goal_configuration()
        solutions, best = list(solver.solve_all(self.target, seed)), None
        # Any orientation will do for `position_first`: hardly any dragged one could be met.
        goal = PoseGoal(solver, self.target, np.inf, self.backend.may_change_branch)
        validator = StateValidator(self.arm.joint_names, snapshot_of(self.backend.scene))
        try:
            result = goal.nearest_valid(validator, seed)
        except RefusalError as refusal:
            self.status, self._user_selected = Notice.of(refusal.outcome), False
        else:
            best, self._ik_message = result.q, result.message
            solutions = [best, *self._other_solutions(best, solutions)]
        branches = [self._branch(q, n) for n, q in enumerate(solutions[:MAX_BRANCHES], 1)]
        self.chosen = None if best is None else branches[0]
        if solver.branch(seed):  # by name, each keeps its place and colour while the target moves
            branches.sort(key=lambda branch: branch.name, reverse=True)
        self.branches = branches
        return best is not None

    def _other_solutions(self, best: Array, solutions: list[Array]) -> list[Array]:
        solver = self.solver
        if not solver.exhaustive and (labels := solver.branch(best)):
            twin = next((q for q in solutions if solver.branch(q) == labels), None)
            return [q for q in solutions if q is not twin]
        return [q for q in solutions if np.abs(q - best).max() > _SAME_JOINTS]

    def _branch(self, q: Array, number: int) -> Branch:
        name = ", ".join(self.solver.branch(q)).replace("shoulder_", "").replace("_", " ")
        scene = self.backend.scene
        return Branch(q, name or f"solution {number}", scene is not None and scene.in_collision(q))

    def _show(self, move: Trajectory | None) -> None:
        self.trajectory, self.tool_path = move, None
        if move is not None:
            samples = move(np.linspace(0, move.duration, _PATH_POINTS))
            self.tool_path = self.arm.fk(samples)[:, :3, 3]

    def _plan_move(self, goal: Branch, start: Array | Trajectory) -> Plan:
        plan = self._planner.to_joints(goal.q, start)
        if plan.status is not Status.COLLISION or goal.collides:
            return plan
        if not self.backend.detours:
            return with_note(plan, "switch on Detours to go around")
        return self._planner.plan(goal.q, start)

    def _plan(self, execute: bool, start: Array | None = None) -> None:
        self._servo_frames = 0
        if self.chosen is None:
            return
        try:
            begin = self.backend.start() if start is None else start
        except RefusalError as refusal:
            self.status = Notice.of(refusal.outcome)
            return
        plan, self._move_started = self._plan_move(self.chosen, begin), execute
        # Without the scene, a preview would show a move that the backend may not make.
        is_unknown = self.backend.detours and not isinstance(self.backend, PlaybackArm)
        self._show(None if is_unknown else plan.trajectory)
        if plan.trajectory is None:
            self.status = Notice.of(Outcome(State.REFUSED, plan.status, plan.message))
            return
        what = "move" if plan.path is None else "detour"
        words = f"the {what} takes {plan.trajectory.duration:.2f} s"
        text = f"{self._ik_message}; {'the nodes choose the route' if is_unknown else words}"
        if execute:
            same_solver = (self.method, self.goal) == (self.backend.method, self.backend.goal)
            # With few joints, the pose that was previewed is the one to ask for.
            target = self.arm.fk(self.chosen.q) if self.goal == "position_first" else self.target
            send_pose = same_solver and not self._user_selected
            self.backend.move(plan.trajectory, target if send_pose else None)
            self.status, self._user_selected = Notice(Severity.BUSY, "Moving", text), False
        else:
            self.status = Notice(Severity.OK, "Preview", f"{text}; press Move to go there")
