"""One run of a planned program: its actions in order, until the last or until one fails."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.polled_event import PolledEvent
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.submission import submit
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for, trajectory_of
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.sequences.moves import Move
from robotic_arm_ik.programs.actions import Action, EditAction, GripAction, MoveAction, allowing
from robotic_arm_ik.programs.program_plan import ProgramPlan
from robotic_arm_ik.programs.running.cell import Cell
from robotic_arm_ik.programs.running.program_request import ProgramRequest
from robotic_arm_ik.trajectory.trajectory import Trajectory

POLL = 0.01  # s

_STILL_FOR, _MOST_LOOKS = 0.1, 20  # s without motion of the fingers, and how often to wait so
_TAKEN_OVER = Outcome(State.PREEMPTED, Status.PREEMPTED, "a new target took over")


class _EndedError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class ProgramRun:
    """Each move is one request to the executor, and starts only once the one before has arrived.

    The gripper gets no command but those of the steps, so an early end keeps the grip.
    """

    def __init__(
        self,
        cell: Cell,
        request: ProgramRequest,
        plan: ProgramPlan,
        apply: Callable[[EditAction, Scene, Array], None],
    ) -> None:
        """`apply` makes an edit, with the arm at the given joint values."""
        self.request, self.plan, self._apply = request, plan, apply
        self._cell, self._executor = cell, cell.executor
        self._last_move = self._executor.last_request  # any other shows that someone took over
        self._q = plan.start
        self._step, self._stage = 0, ""
        self._rechecked: tuple[object, ...] = ()  # the last line, and its objects at that time

    def run(self) -> None:
        """Returns once the request has its final outcome."""
        try:
            for _, alike in groupby(self.plan.actions, lambda action: (type(action), action.stage)):
                actions = list(alike)
                if edits := [action for action in actions if isinstance(action, EditAction)]:
                    self._edit(edits)
                else:
                    for action in actions:
                        self._carry_out(action)
        except _EndedError as ended:
            self._end_early(ended.outcome)
        except (RefusalError, InputError) as error:
            self._end_early(refusal_for(error))
        else:
            self._succeed()

    def _succeed(self) -> None:
        program = self.request.program
        words = f"{program.title(1) if len(program.steps) == 1 else 'the program'} is done"
        if all(isinstance(step, Move) for step in program.steps):
            words = "the arm has arrived"
        words = "; ".join(filter(None, (words, self.plan.message)))
        done = Outcome(State.SUCCEEDED, Status.SOLVED, words)
        self.request.tell(done, len(program.steps), stage="")

    def _end_early(self, outcome: Outcome) -> None:
        if outcome.state is State.REFUSED:  # of one action; the program as a whole has begun
            outcome = self._interruption() or replace(outcome, state=State.FAILED)
        step, words = max(self._step, 1), outcome.message
        if not words.startswith(self.request.program.label(step)):
            words = f"{self._title(step)}: {words}"
        self.request.tell(replace(outcome, message=words), step, stage=self._stage)

    def _title(self, step: int) -> str:
        return ", ".join(filter(None, (self.request.program.label(step), self._stage)))

    def _interruption(self) -> Outcome | None:
        executor = self._executor
        if executor.last_request is not self._last_move:
            return _TAKEN_OVER
        if self._cell.executor is not executor:  # the old one hears of no stop any more
            return Outcome(State.FAILED, Status.NEW_DESCRIPTION, "the description changed")
        if executor.latch:
            return Outcome(State.STOPPED, Status.STOPPED, executor.latch)
        return self.request.interruption(executor)

    def _check(self) -> None:
        if interruption := self._interruption():
            raise _EndedError(interruption)

    def _enter(self, step: int, stage: str) -> None:
        if (step, stage) != (self._step, self._stage):
            self._step, self._stage = step, stage
            self.request.tell_progress(self._title(step), step, stage=stage)

    def _carry_out(self, action: Action) -> None:
        self._check()
        self._enter(action.step, action.stage)
        if isinstance(action, MoveAction):
            if refusal := self._recheck(action):
                raise _EndedError(refusal)
            with allowing(self._cell.scene, action.touching):
                self._move(action)
        elif isinstance(action, GripAction):
            self._grip(action)
        else:
            self._wait(action.duration)

    def _recheck(self, action: MoveAction) -> Outcome | None:
        """Why a move at a contact is no longer right. It is proved again only after a change."""
        line, scene = action.line, self._cell.scene
        if line is None or self._rechecked == (seen := (line, *line.objects(scene))):
            return None
        self._rechecked = seen
        try:
            line.recheck(scene, self._executor.planner.scene is not None)
        except RefusalError as error:
            return refusal_for(error)
        return None

    def _edit(self, actions: Sequence[EditAction]) -> None:
        """An edit that belongs to a grip is made even after a stop: the grip has happened."""
        if not actions[0].stage or self._interruption() is _TAKEN_OVER:
            self._check()
        with self._cell.editing() as scene:
            for action in actions:
                self._step, self._stage = action.step, action.stage
                self._apply(action, scene, self._q)

    def _wait(self, seconds: float) -> None:
        now = self._executor.clock()
        while seconds > 0:
            self._cell.sleep(min(POLL, seconds))
            self._check()
            before, now = now, self._executor.clock()
            seconds -= max(now - before, 0.0)  # a simulated clock can jump back

    def _grip(self, action: GripAction) -> None:
        """It is never cancelled: a gripper's controller would then let its force go."""
        outcome = self._cell.grip(action.position, action.effort)
        if not outcome.success:
            raise _EndedError(replace(outcome, state=State.REFUSED))
        if action.joint and action.expected is not None and self._cell.finger_position() is None:
            self._cell.scene.set_joints({action.joint: action.expected})  # no joint state will
        if "position" not in outcome.details:
            return
        reached = float(outcome.details["position"])
        if outcome.code != Status.STALLED and abs(reached - action.position) > action.tolerance:
            reached = self._settled(reached, action.tolerance / 10)
        action.check(reached)

    def _settled(self, reached: float, noise: float) -> float:
        """A controller with a wide goal tolerance answers while the fingers still move."""
        for _ in range(_MOST_LOOKS):
            self._cell.sleep(_STILL_FOR)
            before, measured = reached, self._cell.finger_position()
            reached = before if measured is None else measured
            if abs(reached - before) <= noise:
                break
        return reached

    def _move(self, action: MoveAction) -> None:
        executor, plans = self._executor, list[Plan]()

        def plan(planner: Planner, start: Start) -> Plan:
            if move.trajectory is not None:  # it runs, and its way is blocked
                return Plan(Status.COLLISION)
            # The executor starts this plan only if nobody has taken over since before this check.
            if self._interruption() or isinstance(start, Trajectory):
                raise RefusalError(Status.ARM_MOVING, "the arm is moving under another command")
            plans.append(action.plan_from(planner, start, PolledEvent(self._interruption)))
            if (failed := plans[-1].failed_step) is not None:
                self._step = action.step + failed
            return plans[-1]

        def search(planner: Planner, start: Start, cancel: threading.Event) -> Plan:
            is_running = move.trajectory is not None
            return action.plan_from(planner, start, cancel) if is_running else plans[-1]

        move = Request(plan, stop_epoch=self.request.stop_epoch, created=self.request.created)
        if len(action.moves) == 1 and getattr(action.moves[0], "detour", False):
            move.search, move.goal, move.on_reroute = search, action.plan.end, self.request.on_path
        submit(executor, move, self._cell.sleep)
        if move.trajectory is not None:
            self._last_move = move
            self.request.on_path(move.trajectory)
        outcome = self._follow(move, action, plans)
        if outcome.code is Status.CANCELLED:
            outcome = self._interruption() or outcome
        if not outcome.success:
            raise _EndedError(outcome)
        self._q = final_configuration(trajectory_of(plans[-1]))

    def _follow(self, move: Request, action: MoveAction, plans: Sequence[Plan]) -> Outcome:
        """Reports each step that the controller reaches, and gives the move's final outcome."""
        executor, refusal = self._executor, None
        while move.outcome is None or move.outcome.state is State.ACCEPTED:
            progress = executor.playback.progress
            if progress is not None and executor.request is move and executor.ending is None:
                self._enter(max(action.step_at(plans[-1], progress.time), self._step), action.stage)
            refusal = refusal or self._recheck(action)
            if (refusal or self.request.interruption(executor)) and not move.cancelled:
                executor.cancel(move)  # after a stop, the reason stays that of the stop
            self._cell.sleep(POLL)
        if refusal and move.outcome.code in (Status.CANCELLED, Status.SOLVED):
            return replace(refusal, state=State.STOPPED)
        return move.outcome
