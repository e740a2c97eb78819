"""The servo as a source of commands.

Each cycle replaces the end of the running curve with some steps of the servo and the braking after
them. So whatever the arm was sent last is proved free and ends at rest, and silence needs no
command. The steps go on from that curve, never from a measurement.

The newer of a planned move and a stream of commands has the arm. A move blends in at once. A stream
has the move brake on its path, and starts from rest. A stream that has lost the arm, to a move or
to a stop, must pause before it counts as new.
"""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.handover import Handover
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.servo.state import HALT, POSE
from robotic_arm_ik.servo.status import ServoStatus
from robotic_arm_ik.servo.stepper import Stepper
from robotic_arm_ik.trajectory.trajectory import Trajectory

_RUN = 0.07  # s of steps in one curve, and more on a slow computer; a later cycle finds it braking
_SHORTEST_LEAD, _LONGEST_LEAD = 0.003, 0.08  # s allowed for making and sending a curve
_LEAD_RISE, _LEAD_DECAY = 0.2, 0.9  # for each curve
_MARGIN = 1.5
_PROMPT_LEAD = 0.025  # s; a computer that needs longer may be as slow to deliver a curve
_ATTEMPTS = 3
_PAUSE = 0.25  # s without a message that ends a stream; a slow or late one has shorter gaps
_STILL = 1e-4  # rad/s; an arm at rest is sent no curve that is slower
_TAKEN_OVER = Outcome(State.PREEMPTED, Status.PREEMPTED, "the servo took over")
_AT_REST = Outcome(State.SUCCEEDED, Status.SOLVED, "the servo is at rest")
_MUST_PAUSE = "a move or a stop has taken the arm; pause the commands, or send zero, to go on"


def step_period(executor: TrajectoryExecutor) -> float:
    """The servo's period in s. A controller gets a point for each step, and points are costly."""
    return 0.005 if executor.playback.streams else 0.01


class ServoCommand(NamedTuple):
    kind: int  # as in `servo.state`
    values: Array
    arrival: float  # s, on the executor's clock
    expiry: float

    @classmethod
    def halt(cls, now: float) -> "ServoCommand":
        """Brake now. Unlike a velocity of zero, this is no pause in the stream."""
        return cls(HALT, np.zeros(0), now, now)


class ServoSource:
    """Any thread may `put`. One calls `cycle` after that, and every 20 ms while `is_busy`."""

    def __init__(
        self,
        executor: TrajectoryExecutor,
        stepper: Stepper,
        report: Callable[[Outcome], None],
        tick: float,
    ) -> None:
        """`tick` is the time between two setpoints of a streamed output, in s."""
        self._executor, self._stepper, self._report = executor, stepper, report
        self._unread: deque[ServoCommand] = deque(maxlen=64)
        self._command: ServoCommand | None = None
        self._request: Request | None = None  # the last one that took over
        self._stream_ends = -math.inf  # when the commands so far will have paused
        self._stream_epoch = executor.stop_epoch
        self._older_request: Request | None = None  # what ran when the stream began
        self._must_pause = False
        self._is_braking = True  # whether our last curve does nothing else
        self._lead, self._prompt_lead = 0.0, tick if executor.playback.streams else _PROMPT_LEAD
        self._clock_offset = 0.0  # from the timeline's time to the commands'

    @property
    def is_busy(self) -> bool:
        return self._command is not None or bool(self._unread)

    def inherit(self, earlier: "ServoSource") -> None:
        """A stream that the source for other limits has heard must pause to count as new."""
        self._stream_ends, self._must_pause = earlier._stream_ends, True

    def put(self, command: ServoCommand) -> None:
        self._unread.append(command)

    def cycle(self) -> None:
        """Takes the new commands, and sends the arm what follows from the newest."""
        self._notice_losing_the_arm()
        while self._unread:
            self._read(self._unread.popleft())
        command, now = self._command, self._executor.clock()
        if command is None:
            return
        if not command.arrival <= now < command.expiry:
            command = self._command = ServoCommand.halt(now)
        try:
            if command.kind != HALT:
                self._follow(command)
            elif self._is_braking or not self._has_the_arm():
                self._command = None
            else:
                self._send(command)
        except RefusalError as refusal:
            self._report(refusal.outcome)

    def _notice_losing_the_arm(self) -> None:
        executor = self._executor
        was_stopped = executor.latch or executor.stop_epoch != self._stream_epoch
        ending, is_ours = executor.ending, executor.request is self._request
        is_blocked = is_ours and ending is not None and ending.outcome.code is Status.COLLISION
        if (
            was_stopped
            or is_blocked
            or executor.request not in (None, self._request, self._older_request)
        ):
            self._must_pause = True

    def _read(self, command: ServoCommand) -> None:
        is_zero = command.kind not in (HALT, POSE) and not command.values.any()
        if is_zero or command.arrival > self._stream_ends:
            self._must_pause = bool(self._executor.latch) and not is_zero
            self._stream_epoch = self._executor.stop_epoch
            self._older_request = self._executor.request
        self._stream_ends = -math.inf if is_zero else max(command.expiry, command.arrival + _PAUSE)
        if is_zero and not self._has_the_arm():
            self._report(self._latched().outcome if self._executor.latch else _AT_REST)
        self._command = ServoCommand.halt(command.arrival) if is_zero else command
        self._tell_stepper(self._command)

    def _tell_stepper(self, command: ServoCommand) -> None:
        if command.kind == HALT:
            self._stepper.command_halt()
        elif command.kind == POSE:
            self._stepper.command_pose(command.values, command.arrival)
        else:
            self._stepper.command_velocity(command.kind, command.values)

    def _has_the_arm(self) -> bool:
        executor = self._executor
        is_ours = self._request is not None and executor.request is self._request
        return is_ours and executor.ending is None

    def _latched(self) -> RefusalError:
        return RefusalError(Status.LATCHED, f"{self._executor.latch}; call resume to move again")

    def _follow(self, command: ServoCommand) -> None:
        executor = self._executor
        if executor.latch:
            raise self._latched()
        if self._must_pause:
            raise RefusalError(Status.PREEMPTED, _MUST_PAUSE)
        if self._has_the_arm() or not executor.is_active:
            self._send(command)
        elif executor.request is self._older_request:
            executor.brake(_TAKEN_OVER)

    def _send(self, command: ServoCommand) -> None:
        """Looks as far ahead as making a curve has lately taken, so a busy computer adds delay."""
        executor, lead = self._executor, max(self._lead, _SHORTEST_LEAD)
        for left in reversed(range(_ATTEMPTS)):
            # Each curve of ours would make a plan that is under way start again.
            if executor.being_planned or executor.awaits_reports:
                return
            began = executor.clock()
            is_done = self._attempt(command, lead, left > 0 and lead < self._prompt_lead)
            needed = min(_MARGIN * (executor.clock() - began), _LONGEST_LEAD)
            self._lead = max(
                self._lead + _LEAD_RISE * (needed - self._lead), _LEAD_DECAY * self._lead
            )
            if is_done:
                return
            lead = max(_MARGIN * lead, needed)

    def _attempt(self, command: ServoCommand, lead: float, is_prompt: bool) -> bool:
        """Returns False if the arm had moved on by the time that the curve was ready."""
        executor, stepper = self._executor, self._stepper
        running = self._request if self._has_the_arm() else None
        request = running or Request(None, self._tell, stop_epoch=self._stream_epoch)
        handover = executor.handover(request, lead, is_prompt)
        if handover is None or executor.request is not running or executor.ending is not None:
            return True
        handover = self._place_stepper(handover, is_new=running is None)
        self._tell_stepper(command)
        run = min(command.expiry - executor.clock(), _RUN + 3 * lead)
        curve, status = stepper.look_ahead(max(round(run / stepper.period), 1))
        if curve is not None:  # otherwise what runs already brakes, on a way that is proved
            is_still = abs(curve.coefficients[:, 1]).max() < _STILL
            if not (is_still and (running is None or self._is_braking)):
                if not executor.take_over(request, handover, curve):
                    return False
                self._request, self._is_braking = request, is_still or command.kind == HALT
        if command.kind != HALT:
            self._report(_as_outcome(status))
        return True

    def _place_stepper(self, handover: Handover, is_new: bool) -> Handover:
        """Puts the stepper where it takes over, which is at one of the running curve's steps."""
        stepper, now, period = self._stepper, self._executor.clock(), self._stepper.period
        if handover.timeline is None or handover.splice is None:
            assert not isinstance(handover.start, Trajectory)
            if is_new:
                stepper.reset(handover.start)
            stepper.place(handover.start, 0.0, 0.0, now)
            self._clock_offset = math.nan
            return handover
        splice = period * math.ceil(handover.splice / period + 1e-6)
        # The splice is a varying time ahead, which must not look like jitter of a moving target.
        drift = now - splice - self._clock_offset
        self._clock_offset = now - splice - (0.9 * drift if abs(drift) < 0.02 else 0.0)
        q, q_dot = handover.timeline.state(splice, 2)
        q_ddot = handover.timeline.state(splice - period / 2, 3)[2]
        stepper.place(q, q_dot, q_ddot, splice + self._clock_offset)
        return handover._replace(splice=splice)

    def _tell(self, outcome: Outcome) -> None:
        if outcome.state is not State.ACCEPTED:
            self._report(_AT_REST if outcome.success else outcome)


def _as_outcome(status: ServoStatus) -> Outcome:
    details = {"joint": status.joint} if status.joint else {}
    details.update(zip(("first_body", "second_body"), status.bodies))
    return Outcome(State.ACCEPTED, status.code, status.message, details=details)
