"""The phases of the arm's motion, and the one lock under which they change.

                 take_over            stop, or a fault           a command is sent
         IDLE ------------> MOVING -------------------> STOPPING ----------------> BRAKING
          ^ ^    arrival      |                            ^     it has no effect     |
          | +-----------------+                            +--------------------------+
          |                                                |     it is over           |
          +---------------------- seen at rest -------- WATCHING <--------------------+

`take_over` also leads from BRAKING and WATCHING back to MOVING. A move that waits for a new route
around an obstacle stays MOVING, on a curve that `stop_short` has cut off before the obstacle.

Under the lock there is no callback, no message and no geometry. A command is decided under it,
built outside it, and then committed under it only if nothing has changed in between.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.guard import CommandGuard
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.outbox import Outbox
from robotic_arm_ik.execution.outputs import Output
from robotic_arm_ik.execution.playback.playback import Playback
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.execution.tracking import TrackingMonitor
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.trajectory import Trajectory

_PREEMPTED = Outcome(State.PREEMPTED, Status.PREEMPTED, "a new target took over")


class Phase(Enum):
    IDLE = auto()  # nothing of ours can be running
    MOVING = auto()  # a request's curve runs
    STOPPING = auto()  # that must end, and the command for it has yet to be sent
    BRAKING = auto()  # a curve that brakes or holds runs
    WATCHING = auto()  # the arm has yet to be seen at rest


@dataclass
class PendingStop:
    """Why the arm is being brought to rest, and how that is going."""

    outcome: Outcome
    holds_at_arm: bool = False
    has_failed: bool = False  # so the watchdog has nothing to add
    commands: int = 0
    lead: float = 0.0  # s to allow for working out the next one, if the usual time was too short
    watched_since: float | None = None
    trouble: str = ""  # why it has not been seen at rest, once that has been reported


class OtherGroup(NamedTuple):
    """What moves while the arm gives way."""

    name: str
    stop: Callable[[str], object]  # takes the reason


class StateMachine:
    """The methods below `transition` may be called only inside it."""

    def __init__(
        self,
        planner: Planner,
        joints: JointStates,
        output: Output,
        clock: Callable[[], float],
        tolerances: ExecutionTolerances,
    ) -> None:
        self.joints, self.output, self.clock = joints, output, clock
        self.phase = Phase.IDLE
        self.latch = ""  # why every request is refused until `resume`
        self.stop_epoch = 0  # grows with each stop
        self.request: Request | None = None  # until it has been told its final outcome
        self.last_request: Request | None = None  # the last that took over, even if it has ended
        self.other_group: OtherGroup | None = None  # set by `giving_way`
        self.ending: PendingStop | None = None
        self.blockage: Outcome | None = None  # while the running curve stops short of its goal
        self.playback = Playback(output)
        self.planned_by = planner  # of the running curve, which must brake by that one's limits
        self.on_active: Callable[[], None] = lambda: None  # ticks are needed from now on
        self.on_alert: Callable[[Outcome], None] = lambda outcome: None  # of no request's stop
        self.on_blocked: Callable[[], None] = lambda: None  # `reroute` is needed
        self.commands, self.statuses = Outbox(), Outbox()  # two, so no command waits for a status
        self._lock = threading.Lock()
        self._fastest = planner.arm.limits.velocity
        self.configure(planner, tolerances)

    def configure(self, planner: Planner, tolerances: ExecutionTolerances) -> None:
        """Takes new settings for the same arm. A running move keeps its curve."""
        self._fastest = np.maximum(self._fastest, planner.unscaled.limits.velocity)
        guard = CommandGuard(planner.arm, self._fastest, tolerances)
        monitor = TrackingMonitor(planner.arm, self.joints, tolerances)
        with self._lock:
            self.planner, self.tolerances = planner, tolerances
            self.monitor, self.guard = monitor, guard

    @property
    def is_active(self) -> bool:
        return self.phase is not Phase.IDLE

    @property
    def follows_a_curve(self) -> bool:
        return self.phase in (Phase.MOVING, Phase.STOPPING, Phase.BRAKING)

    @property
    def is_moving(self) -> bool:
        """Whether a curve of ours is being followed, or a request has yet to end."""
        return self.request is not None or self.follows_a_curve

    def is_blocked(self, request: Request) -> bool:
        """Whether this is the running request, and it needs a new route."""
        return request is self.request and self.blockage is not None

    def require_unlatched(self) -> None:
        if self.latch:
            raise RefusalError(Status.LATCHED, f"{self.latch}; call resume to move again")

    def require_turn(self) -> None:
        if (other := self.other_group) is not None:
            words = f"{other.name} is moving; one group moves at a time"
            raise RefusalError(Status.ARM_MOVING, words)

    @contextmanager
    def transition(self) -> Iterator[float]:
        """Holds the lock and gives the time. What was decided is carried out afterwards."""
        try:
            with self._lock:
                now = self.clock()
                self.playback.update(now)
                yield now
        finally:
            self.commands.deliver()
            self.statuses.deliver()

    def enter(self, phase: Phase) -> None:
        was_idle = self.phase is Phase.IDLE
        self.phase, self.blockage = phase, None
        if was_idle:
            self.commands.put(self.on_active)

    def adopt(self, request: Request, curve: Trajectory) -> None:
        """Makes the running move this request's, and ends the request before it."""
        if request is self.request and self.ending is None:  # the servo has extended its curve
            return
        self.tell(self.ending.outcome if self.ending else _PREEMPTED)
        self.request, self.ending, request.trajectory = request, None, curve
        self.last_request = request
        self.enter(Phase.MOVING)
        words, details = f"moving for {curve.duration:.2f} s", {"duration": f"{curve.duration:.6g}"}
        accepted = Outcome(State.ACCEPTED, Status.SOLVED, words, details=details)
        self.statuses.put(request.tell, accepted)

    def end(self, outcome: Outcome) -> PendingStop:
        """Begins to bring the arm to rest. The first reason is the one that is reported."""
        if self.ending is None:
            self.ending = PendingStop(outcome)
            self.enter(Phase.STOPPING if self.phase is Phase.MOVING else Phase.WATCHING)
        return self.ending

    def fail(self, outcome: Outcome, holds_at_arm: bool) -> None:
        """Ends the move, and latches."""
        ending = self.end(outcome)
        if not self.latch:  # the status must say why requests are now refused
            self.latch, ending.outcome = outcome.message, outcome
        self.stop_epoch += 1
        ending.holds_at_arm, ending.has_failed = holds_at_arm, True
        if self.phase is Phase.BRAKING:
            self.enter(Phase.STOPPING)

    def finish(self, outcome: Outcome) -> None:
        """For an arm that has been seen at rest."""
        self.playback.end()
        self.ending, self.blockage, self.phase = None, None, Phase.IDLE
        self.tell(outcome)

    def tell(self, outcome: Outcome) -> None:
        """Gives the running request its one final outcome."""
        request, self.request = self.request, None
        if request is not None:
            self.statuses.put(request.tell, outcome)
