"""The logic of the browser view: it solves the target, plans the move and starts it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_pose
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.planning.outcome import RefusalError, State, trajectory_of
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.backend import ArmBackend
from robotic_arm_ik.view.moves import Move, scene_revision
from robotic_arm_ik.view.playback_arm import PlaybackArm
from robotic_arm_ik.view.servo_follower import ServoFollower
from robotic_arm_ik.view.status import Notice, ViewState, describe
from robotic_arm_ik.view.target import Target

POSITION_METHODS = ("fabrik", "ccd")

_NO_MOVE = 1e-5  # rad or m
_SETTLED = 5e-3  # rad or m by which a measured arm may wander and still be on its target
_BLOCKED = (Status.COLLISION, Status.NO_PATH)
_INTERRUPTED = (Status.PREEMPTED, Status.STOPPED, Status.LATCHED)  # no fault of the target


class Session:
    """Solves and plans for each new target, as a preview. Only `move` starts the arm.

    With `follow_target`, every new target starts it too. On a real arm that is off at first.
    When the arm or the scene has changed, `update` works the preview out again.
    """

    target: Target

    def __init__(self, backend: ArmBackend) -> None:
        self.backend, self.arm = backend, backend.arm
        self.follow_target = not backend.is_real
        self.uses_servo = False  # to follow the target, in place of planned moves
        self.last_move: Move | None = None  # all of it, however many targets a drag sent
        self.route: Array | None = None  # the tool's positions (n, 3), as the nodes planned them
        self.planner = backend.planner(backend.profile)
        self._servo: ServoFollower | None = None
        self._is_dragged = self._drag_has_moved = False
        self._is_replaying = self._was_moving = self._is_halted = False
        self._revision = scene_revision(self.planner)
        self._use_solver(backend.method, backend.goal)
        if backend.scene is not None:
            backend.scene.warm_up()
        if backend.detours:
            self.planner.warm_up(detours=True)
        self.reset_target()

    @property
    def shown_move(self) -> Move | None:
        return self.last_move if self._is_replaying else self.target.preview or self.last_move

    @property
    def status(self) -> Notice:
        target, backend = self.target, self.backend
        return describe(
            ViewState(
                target=target,
                move=self.shown_move,
                answer=backend.answer if target.is_sent else None,
                halt=backend.halt,
                servo=self._servo.outcome if self._servo else None,
                is_moving=backend.is_moving,
                is_on_target=self._is_on_target,
                is_replaying=self._is_replaying,
                is_remote=backend.is_remote,
            )
        )

    @property
    def can_replay(self) -> bool:
        return not self.backend.is_remote and bool(self.last_move and self.last_move.plan)

    # What the user does

    def set_first_reachable_target(self, poses: Iterable[Array]) -> None:
        """Takes the first pose that the arm can move to, or else the pose of the tool."""
        for pose in poses:
            self.set_target(pose)
            if self.target.refusal is None:
                return
        self.reset_target()

    def set_dragged(self, is_dragged: bool) -> None:
        """All that the arm does for one drag counts as one move."""
        self._is_dragged, self._drag_has_moved = is_dragged, False

    def set_target(self, pose: Array, typed: bool = False) -> None:
        """Typed numbers never move a real arm: on the way to 0.45, the field holds 0."""
        follows = self.follow_target and not (typed and self.backend.is_real)
        old, self.target = self.target, Target(as_pose(pose, "the target"))
        # A picked branch lasts only while it waits for Move, and its move can be made.
        keeps_pick = old.is_picked and old.refusal is None and not follows
        self.target.solve(self.solver, self.backend, old.chosen if keeps_pick else None)
        if follows and self.uses_servo:
            self._servo = ServoFollower(self.backend, self.target.pose)
            self.last_move = self.route = None
        else:
            self._plan(execute=follows)

    def reset_target(self) -> None:
        q = self.backend.goal_configuration()
        self.target = Target(self.arm.fk(q), is_from_tool=True, reached=q)
        self._refresh()

    def select_branch(self, index: int) -> None:
        if index < len(self.target.branches):  # the list may have changed since the click
            self.target = self.target.with_pick(index)
            # Another branch is a wide swing, which a real arm makes only on `move`.
            self._plan(execute=self.follow_target and not self.backend.is_real)

    def set_servo(self, uses_servo: bool) -> None:
        if uses_servo and isinstance(self.backend, PlaybackArm):
            _ = self.backend.servo  # now, while the page says that it is loading
        self.uses_servo = uses_servo

    def set_solver(self, method: str, goal: str) -> None:
        self._use_solver(method, goal)
        old, self.target = self.target, Target(self.target.pose)
        self.target.solve(self.solver, self.backend, old.chosen if old.is_picked else None)
        self._plan(execute=False)

    def set_profile(self, profile: str) -> None:
        """Plans the moves again, each beside what the profile before makes of it."""
        before, self.planner = self.planner, self.backend.planner(profile)
        detours = self.backend.detours
        if self.last_move:
            self.last_move = self.last_move.replanned(self.planner, detours).beside(before, detours)
        if self.target.preview is None:
            self.replay()
            return
        self._refresh()
        if preview := self.target.preview:
            self.target.preview = preview.beside(before, detours)

    def set_detours(self, detours: bool) -> None:
        """Plans again. An arm that follows a refused target starts, unless it is a real one."""
        if detours:
            self.planner.warm_up(detours=True)
        self.backend.set_detours(detours)
        if not self._is_under_way:
            self._replan_last_move()
            was_refused = self.target.refusal is not None or self._has_failed
            self._refresh(execute=was_refused and self.follow_target and not self.backend.is_real)

    def move(self) -> None:
        self._refresh(execute=True)

    def replay(self) -> None:
        """Plays the last move again. An arm behind the nodes does not move."""
        if self.last_move and self.can_replay:
            self.backend.move(self.last_move.goal, self.last_move.trajectory, None)
            self._is_replaying = self._was_moving = True

    # What happens meanwhile

    def update(self) -> None:
        """Call once a frame. Brings the target's state up to date with the arm and the scene."""
        backend = self.backend
        backend.update()
        if (route := backend.take_route()) is not None:
            self.route = route
        was_halted, self._is_halted = self._is_halted, backend.halt is not None
        if self._is_halted and backend.is_real:
            self.follow_target = False
        elif was_halted and not self._is_halted and not self._is_under_way:
            self._refresh()
        if self._servo:
            self._step_servo(self._servo)
            return
        self._take_answer()
        if self._revision != (revision := scene_revision(self.planner)):
            self._revision = revision
            self._on_new_scene()
        was_moving, self._was_moving = self._was_moving, backend.is_moving
        if was_moving and not self._was_moving:
            self._on_rest()
        elif self._was_moving and not was_moving and self._has_failed:
            self._refresh()  # others move the arm, so the nodes' last answer is out of date
        if self.last_move and self.last_move.revision != revision and not backend.is_moving:
            self._replan_last_move()

    @property
    def _is_on_target(self) -> bool:
        reached, positions = self.target.reached, self.backend.positions()
        q = np.array([positions[name] for name in self.arm.joint_names])
        return reached is not None and bool(abs(q - reached).max() <= _SETTLED)

    @property
    def _is_under_way(self) -> bool:
        answer = self.backend.answer
        return self.target.is_sent and (answer is None or answer.state is State.ACCEPTED)

    @property
    def _has_failed(self) -> bool:
        """Whether the nodes have refused the target, or given up the move there."""
        return self.target.is_sent and not self._is_under_way

    def _take_answer(self) -> None:
        target, answer = self.target, self.backend.answer
        if not target.is_sent or answer is None:
            return
        if target.refusal and answer.state in (State.ACCEPTED, State.SUCCEEDED):
            target.refusal = target.preview = self.last_move = None  # the nodes knew better
        if answer.success:
            target.is_sent, target.reached = False, self.backend.goal_configuration()
        elif answer.code in _INTERRUPTED:
            self._refresh()

    def _step_servo(self, servo: ServoFollower) -> None:
        if self.follow_target and self.uses_servo and servo.step():
            return
        self._refresh()
        target, q, self._was_moving = self.target, self.backend.goal_configuration(), False
        if target.chosen and abs(q - target.chosen.q).max() <= _SETTLED:
            target.reached, target.preview = q, None
        elif servo.outcome.code not in (Status.SOLVED, Status.TOO_FAST):
            target.refusal = replace(servo.outcome, state=State.REFUSED)

    def _on_rest(self) -> None:
        target, self._is_replaying = self.target, False
        if target.reached is not None and not self._is_on_target and not self._is_dragged:
            # Others have moved the arm. A target left behind would pull it back at a touch.
            self.last_move = self.route = None
            self.reset_target()
        elif not target.is_sent:
            tries_again = target.refusal is not None and not self.backend.is_remote
            self._refresh(execute=tries_again and self.follow_target)

    def _on_new_scene(self) -> None:
        """A running move that is now blocked takes another way, or brakes, as on the nodes."""
        target, rest = self.target, None if self.backend.is_remote else self.backend.start()
        if isinstance(rest, Trajectory) and not self.planner.check(rest):
            self._refresh(execute=target.is_sent)
            if not target.is_sent:
                self._start(Move.braking(self.planner, rest), None)
                target.reached = None
        elif not self._is_under_way:
            # A refusal of the nodes stands as long as the view's own checks see no cause for it.
            answer = self.backend.answer if target.is_sent and not target.refusal else None
            self._refresh()
            target.is_sent = bool(answer and answer.state is State.REFUSED and not target.refusal)

    def _replan_last_move(self) -> None:
        if self.last_move:
            self.last_move = self.last_move.replanned(self.planner, self.backend.detours)
            self.route = None

    # From the target to a move

    def _use_solver(self, method: str, goal: str) -> None:
        self.solver = solver = IKSolver(self.arm, method, goal)
        solver.warm_up()
        self.method, self.goal = method, goal

    def _refresh(self, execute: bool = False) -> None:
        """Solves and plans for the same target, from where the arm is now."""
        target = self.target
        target.is_sent, target.refusal, target.preview = False, None, None
        if not target.is_picked:
            target.solve(self.solver, self.backend)
        self._plan(execute)

    def _plan(self, execute: bool) -> None:
        target, backend, self._servo = self.target, self.backend, None
        if target.chosen is None:
            return
        try:
            self._preview(target.chosen.q)
        except RefusalError as refusal:
            target.refusal = refusal.outcome
        move, refused = target.preview, target.refusal
        may_go = refused is None or (backend.is_remote and refused.code in _BLOCKED)
        if execute and may_go and move is not None:
            same_solver = (self.method, self.goal) == (backend.method, backend.goal)
            # With few joints, the pose that was previewed is the one to ask for.
            pose = self.arm.fk(move.goal) if self.goal == "position_first" else target.pose
            self._start(move, pose if same_solver and not target.is_picked else None)
            target.is_sent, target.reached = True, None
            if refused is None:
                target.preview, target.is_picked = None, False

    def _preview(self, goal: Array) -> None:
        """Plans the move to the goal, unless the arm is there. Raises a RefusalError."""
        target, scene, start = self.target, self.backend.scene, self.backend.start()
        if not (self.backend.is_moving or isinstance(start, Trajectory)):
            if abs(start - goal).max() <= _NO_MOVE:
                target.reached = start
            if self._is_on_target:
                for contact in scene.contacts(start) if scene else ():
                    words = f"{contact.first} touches {contact.second} where the arm is"
                    raise RefusalError(Status.COLLISION, words)
                return
        target.preview = Move.planned(self.planner, start, goal, self.backend.detours)
        trajectory_of(target.preview.plan)

    def _start(self, move: Move, pose: Array | None) -> None:
        last, goes_on = self.last_move, self.backend.is_moving or self._drag_has_moved
        self.backend.move(move.goal, move.trajectory, pose)
        if move.plan:
            self.last_move = last.then(move) if last and goes_on else move
        self.route, self._drag_has_moved = None, self._is_dragged
        self._is_replaying, self._was_moving = False, True
