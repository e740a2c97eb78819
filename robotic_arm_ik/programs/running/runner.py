"""Decides which program has the arm. A program is planned whole before anything gives way to it."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.polled_event import PolledEvent
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for
from robotic_arm_ik.programs.actions import EditAction, GripAction
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.program_plan import ProgramPlan
from robotic_arm_ik.programs.running.cell import Cell
from robotic_arm_ik.programs.running.program_request import ProgramRequest
from robotic_arm_ik.programs.running.program_run import POLL, ProgramRun
from robotic_arm_ik.programs.scene_edits import Attach, Detach

_REPLACED = Outcome(State.PREEMPTED, Status.PREEMPTED, "a program took over")


class _StepRefusedError(RefusalError):
    def __init__(self, plan: ProgramPlan) -> None:
        super().__init__(plan.status, plan.message, [plan.contact] if plan.contact else [])
        self.step = plan.failed_step or 0


class ProgramRunner:
    """`edit`, `prepare` and `carry_out` block, and each may have a thread of its own."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._running: ProgramRequest | None = None
        self._grasps: Mapping[str, Grasp] = {}  # so that a later place can undo its pick

    def edit(self, request: ProgramRequest) -> None:
        """Makes all edits of a program that has nothing else, or none. The arm may be latched."""
        executor = self._cell.executor
        with _answering(request):
            q = executor.planner.arm.default_seed
            if any(isinstance(step, Attach | Detach) for step in request.program.steps):
                q = executor.measured()
                if executor.is_moving:
                    words = "an object is attached or detached only at rest; wait for the move"
                    raise RefusalError(Status.ARM_MOVING, words)
            with self._cell.editing() as scene:
                plan = self._plan(request, q)
                for action in plan.actions:
                    assert isinstance(action, EditAction)
                    self._apply(action, scene, q)
            done = Outcome(State.SUCCEEDED, Status.SOLVED, "the scene is changed")
            request.tell(done, len(request.program.steps))

    def prepare(self, request: ProgramRequest) -> ProgramRun | None:
        """Plans a program, and frees the arm for it. Without a run, the request has its answer."""
        with _answering(request):
            self._require_wanted(request)
            if request.plan_only:
                self._only_plan(request)
                return None
            executor = self._cell.executor
            if self._is_busy() and not executor.latch:
                self._plan_to_run(request, executor.measured())  # a refusal disturbs nothing
                self._free_the_arm(request)
            plan = self._plan_to_run(request, executor.resting_command())
            run = ProgramRun(self._cell, request, plan, self._apply)
            self._require_wanted(request)
            executor.require_turn()  # its first step may be a grip, which asks no executor
            self._running = request
            words = "; ".join(filter(None, (f"it takes {plan.duration:.2f} s", plan.message)))
            request.tell_progress(f"the program starts; {words}", duration=f"{plan.duration:.6g}")
            return run
        return None

    def carry_out(self, run: ProgramRun) -> None:
        with _answering(run.request, State.FAILED):
            run.run()

    def _apply(self, action: EditAction, scene: Scene, q: Array) -> None:
        """A grasp is noted only when it is made, since a program may end at any step."""
        action.apply(scene, q)
        self._grasps = action.grasps_after(self._grasps)

    def _is_busy(self) -> bool:
        has_program = self._running is not None and self._running.outcome is None
        return has_program or self._cell.executor.is_moving

    def _free_the_arm(self, request: ProgramRequest) -> None:
        if self._running is not None:
            self._running.is_replaced = True
        self._cell.executor.brake(_REPLACED)
        while self._is_busy():
            self._cell.sleep(POLL)
            self._require_wanted(request)

    def _only_plan(self, request: ProgramRequest) -> None:
        executor = self._cell.executor
        plan = self._plan(request, executor.measured() if (goal := executor.goal) is None else goal)
        trajectory = plan.trajectory
        request.on_path(trajectory)
        words = "; ".join(filter(None, (f"it would take {plan.duration:.2f} s", plan.message)))
        request.tell(
            Outcome(State.SUCCEEDED, Status.SOLVED, f"the program can be done; {words}"),
            duration=f"{plan.duration:.6g}",
            end=json.dumps(trajectory(trajectory.duration).tolist()),
        )

    def _plan_to_run(self, request: ProgramRequest, start: Array) -> ProgramPlan:
        plan = self._plan(request, start)
        if any(isinstance(action, GripAction) for action in plan.actions):
            self._cell.require_gripper()
        self._require_wanted(request)
        return plan

    def _plan(self, request: ProgramRequest, start: Array) -> ProgramPlan:
        cancel = PolledEvent(lambda: self._refusal(request))
        try:
            plan = self._cell.plan(request.program, start, self._grasps, cancel)
            if not plan:
                raise _StepRefusedError(plan)
        except RefusalError:
            self._require_wanted(request)  # which may be why the planning ended
            raise
        return plan

    def _require_wanted(self, request: ProgramRequest) -> None:
        if refusal := self._refusal(request):
            raise refusal

    def _refusal(self, request: ProgramRequest) -> RefusalError | None:
        executor = self._cell.executor
        if request.program.only_edits and not request.is_cancelled():
            return None
        if ended := request.interruption(executor):
            return RefusalError(Status(ended.code), f"{ended.message}, before its first step")
        last = executor.last_request
        if last is not None and last.created > request.created and not request.plan_only:
            return RefusalError(Status.PREEMPTED, "a newer request came before this one began")
        return None


@contextmanager
def _answering(request: ProgramRequest, state: State = State.REFUSED) -> Iterator[None]:
    """Turns whatever goes wrong into the request's final outcome."""
    try:
        yield
    except (RefusalError, ValueError) as error:
        request.tell(replace(refusal_for(error), state=state), getattr(error, "step", 0))
    except Exception as error:
        logging.getLogger("robotic_arm_ik").exception("internal error, please report it")
        request.tell(Outcome(state, Status.INTERNAL_ERROR, repr(error)))
