"""Hands curves to the output, and replaces them in mid-move without a jump."""

from collections import deque
from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.output import Output
from robotic_arm_ik.execution.progress import Progress, Report
from robotic_arm_ik.trajectory.trajectory import Trajectory

SILENT_AFTER = 0.5  # s without a report, after which a controller counts as not reporting

_LONGEST_STREAM_STEP = 0.05  # s; after a late tick the move is delayed, so that nothing leaps
_HOLD_TIME = 0.05  # s


class Playback:
    """The command as it stands. Only `report` may be called beside another method."""

    def __init__(self, output: Output, clock: Callable[[], float]) -> None:
        self.output = output
        self.progress: Progress | None = None  # None while nothing runs
        self.edition = 0  # changes whenever the curve does
        self._clock, self._last_tick = clock, clock()
        self.last_goal: Array | None = None
        self._report: Report | None = None
        self._report_delays: deque[float] = deque(maxlen=200)
        self._send_times = deque([0.0], maxlen=5)

    @property
    def latency(self) -> float:
        """How long a curve takes to leave. Too low is safe: too high would push the arm ahead."""
        return min(self._send_times) + self.output.delivery_time

    def report(self, reference: Array, stamp: float) -> None:
        """Takes the controller's reference position."""
        now = self._clock()
        stamp = stamp or now
        if abs(now - stamp) < SILENT_AFTER:
            if (last := self._report) and stamp < last.time:  # the controller's clock went back
                self._report_delays.clear()
            self._report_delays.append(now - stamp)
            self._report = Report(reference, stamp)

    def on_our_clock(self, stamp: float) -> float:
        """The least delay seen is the offset between the clocks; any more was spent in a queue."""
        return stamp + min(self._report_delays, default=0.0)

    def fresh_report(self) -> Report | None:
        report = self._report
        if report is None or abs(self._clock() - report.time) >= SILENT_AFTER:
            return None
        return Report(report.reference, self.on_our_clock(report.time))

    def standing_command(self) -> Array | None:
        """What the arm is being told to hold, as far as we know."""
        report = self.fresh_report()
        return report.reference if report else self.last_goal

    def _update(self) -> None:
        """Brings progress up to date, except where only a tick may advance it."""
        if self.progress is None or self.output.streams:
            return
        if report := self.fresh_report():
            self.progress.observe(report)
        elif not self.progress.reported:
            self.progress.run(self._clock(), np.inf)

    def advance(self, now: float) -> None:
        """One tick."""
        progress, steady = self.progress, now >= self._last_tick
        self._last_tick = now
        if progress is None:
            return
        if not steady:
            progress.restart_clock(now)
            self._report = None
            self._report_delays.clear()
        self._update()
        if self.output.streams:
            progress.run(now, _LONGEST_STREAM_STEP)
            self.output.jump(*progress.curve.state(progress.time)[:2])

    def repeat(self, q: Array) -> None:
        """One more sample of a streamed arm at rest."""
        self.last_goal = q
        self.output.jump(q, np.zeros_like(q))

    def ahead(self, lead: float) -> float:
        """The time on the curve that a command sent `lead` seconds from now would meet."""
        assert self.progress is not None
        self._update()
        if self.output.streams:
            return min(self.progress.time + lead, self.progress.curve.duration)
        return self.progress.at(self._clock() + self.latency + lead)

    def start(self, curve: Trajectory) -> None:
        self._send(curve)
        self._last_tick = self._clock()
        self.progress = Progress(curve, self._last_tick)

    def splice(self, at: float, ending: Trajectory) -> None:
        """A controller jumps to a first point, so the old curve is sent up to the splice."""
        assert self.progress is not None
        if self.progress.finished:
            self.start(ending)
            return
        self.progress.splice(at, ending)
        self._send(self.progress.rest(self.ahead(0.0)))

    def hold(self, q: Array) -> None:
        """Replaces the move by standing still, and follows it no further."""
        if not self.output.splices:
            self.abandon()
            return
        self._send(Trajectory.hold(q, _HOLD_TIME))
        if self.output.streams:
            self.repeat(q)
        self.progress = None

    def abandon(self) -> None:
        """Ends the move without naming a position."""
        self.output.halt()
        self.last_goal = None
        self.end()

    def end(self) -> None:
        self.progress = None
        self.edition += 1

    def _send(self, curve: Trajectory) -> None:
        self.edition += 1
        self.last_goal = curve(curve.duration)
        if not self.output.streams:
            began = self._clock()
            self.output.follow(curve)
            self._send_times.append(max(self._clock() - began, 0.0))
