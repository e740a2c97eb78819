"""A program that is asked for, and the statuses that it gets."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.programs.program import Program
from robotic_arm_ik.trajectory.trajectory import Trajectory


@dataclass(eq=False)
class ProgramRequest:
    """`report` gets `accepted` for each piece of progress, and then exactly one final outcome.

    Attributes:
        program: The steps.
        stop_epoch: The executor's, when the program arrived. A later `stop` ends the program.
        report: Hears each status. All have the details `step` and `steps`.
        on_path: Hears each move before it starts, and each new route.
        plan_only: Whether the program is only to be checked.
        created: When it arrived, by `time.monotonic`.
        is_cancelled: Asked often, so it must be quick.
        is_replaced: Whether a newer program waits for this one to end.
        outcome: The final one, once there is one.
    """

    program: Program
    stop_epoch: int
    report: Callable[[Outcome], None] = lambda outcome: None
    on_path: Callable[[Trajectory], None] = lambda trajectory: None
    plan_only: bool = False
    created: float = field(default_factory=time.monotonic)
    is_cancelled: Callable[[], bool] = lambda: False
    is_replaced: bool = False
    outcome: Outcome | None = None

    def interruption(self, executor: TrajectoryExecutor) -> Outcome | None:
        """Why the program must not go on, apart from another source of motion."""
        if self.is_cancelled():
            return Outcome(State.STOPPED, Status.CANCELLED, "the program was cancelled")
        if self.plan_only:
            return None
        if executor.stop_epoch != self.stop_epoch:
            return Outcome(State.STOPPED, Status.STOPPED, executor.latch or "stop was called")
        if self.is_replaced:
            return Outcome(State.PREEMPTED, Status.PREEMPTED, "a new program took over")
        return None

    def tell(self, outcome: Outcome, step: int = 0, **details: str) -> None:
        """`step` counts from 1, and is 0 before the first."""
        where = {"step": str(step), "steps": str(len(self.program.steps))}
        outcome = replace(outcome, details={**outcome.details, **where, **details})
        if outcome.state is not State.ACCEPTED:
            self.outcome = outcome
        self.report(outcome)

    def tell_progress(self, words: str, step: int = 0, **details: str) -> None:
        self.tell(Outcome(State.ACCEPTED, Status.SOLVED, words), step, **details)
