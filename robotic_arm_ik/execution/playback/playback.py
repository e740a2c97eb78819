"""The command as it stands, and where it can be replaced without a jump.

A controller is always sent the old curve up to the splice, and the new one after it. Its stamp is
that of the controller's last report, and its first point is where that report put it. So the
controller joins it just where it would have been anyway, whenever it arrives before the splice,
and whatever our own clock says.
"""

import math
from enum import Enum, auto
from typing import NamedTuple

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.outputs import Output, SetpointOutput, TrajectoryOutput
from robotic_arm_ik.execution.playback.progress import Progress
from robotic_arm_ik.execution.playback.reports import SILENT_AFTER, ControllerReports
from robotic_arm_ik.execution.playback.timeline import Timeline

LONGEST_DELAY = 0.05  # s that a trajectory may take to arrive, and still be joined without a step
USUAL_DELAY = 0.005  # s, the same for the servo, whose curves differ too little to make a step
LONGEST_STREAM_STEP = 0.05  # s; after a late tick the move is delayed, so that nothing leaps

_USUAL_CYCLE, _SHORTEST_CYCLE = 0.01, 0.001  # s, of a controller
_LONGEST_TRANSIT = 0.002  # s of a report; more than that may be an offset between the clocks
_HARMLESS_STEP = 2e-4  # rad
_SEEN_WITHIN = 0.25  # s from sending, after which a move that has not been seen is not waited for
_SLOWEST_STAMPED = 0.5  # at a rate s, an unexpected delay d costs (1 − s)·d stamped, else s·d


class ControllerStatus(Enum):
    """What is known of the controller's place on our curves."""

    CLEAR = auto()
    PENDING = auto()  # the next reports will tell
    DIVERGED = auto()  # it still follows a curve that we have replaced
    FOREIGN = auto()  # it follows none of ours
    SILENT = auto()  # it has stopped reporting


class EntryPoint(NamedTuple):
    """Where a controller is to enter a spliced timeline."""

    time: float  # on the timeline
    stamp: float  # when that was, on the controller's clock; 0 means on arrival
    pickup: float  # when the controller is expected to begin it, on our clock


class Playback:
    """Only the executor uses it, under its lock."""

    def __init__(self, output: Output) -> None:
        self.reports = ControllerReports()
        self.streams = isinstance(output, SetpointOutput)
        self.controller = output if isinstance(output, TrajectoryOutput) else None
        self.can_splice = self.controller is None or self.controller.can_splice
        self.progress: Progress | None = None  # None while nothing of ours can be running
        self.version = 0  # changes whenever the command does
        self.sent_at, self.was_stamped = -math.inf, False
        self.last_goal: Array | None = None
        self.last_setpoint: Array | None = None  # of the running stream
        self.reference_before_hold: Array | None = None  # if the last command was a hold

    def update(self, now: float) -> None:
        """Takes in the controller's reports. A stream advances only by `advance`."""
        progress, unread = self.progress, self.reports.unread
        while unread:
            report = unread.popleft()
            if progress is not None and not self.streams and report.time < now + LONGEST_DELAY:
                progress.observe(report, self._control_period)
        if progress is not None and not (self.streams or progress.is_reported):
            progress.run(now, math.inf)

    def advance(self, now: float) -> Array:
        """One tick of a stream. Returns the position and velocity to send, as (2, dof)."""
        assert self.progress is not None
        self.progress.run(now, LONGEST_STREAM_STEP)
        return self.progress.timeline.state(self.progress.time, 2)

    def controller_status(self, now: float) -> ControllerStatus:
        progress = self.progress
        if progress is None or not progress.is_reported:
            return ControllerStatus.CLEAR
        if abs(now - progress.updated) >= SILENT_AFTER:
            return ControllerStatus.SILENT
        if progress.awaits_report:
            return ControllerStatus.PENDING
        if not progress.has_been_seen_moving and 0 <= now - self.sent_at < _SEEN_WITHIN:
            latest = progress.time + self._latest_pickup(now) - progress.updated
            if progress.followed is None or progress.distance_from_start(latest) > _HARMLESS_STEP:
                return ControllerStatus.PENDING
        if progress.followed is None:
            return ControllerStatus.FOREIGN
        return (
            ControllerStatus.CLEAR
            if progress.followed is progress.timeline
            else ControllerStatus.DIVERGED
        )

    def standing_command(self, now: float) -> Array | None:
        """What an arm at rest is being told to hold, as far as we know."""
        report = self.reports.fresh(now)
        if report is None:
            return self.last_goal
        return report.reference if report.command is None else report.command

    def previous_command(self, now: float) -> Array | None:
        """The latest position known to have been commanded during this move."""
        if self.streams:
            return self.last_setpoint
        if report := self.reports.fresh(now):
            return report.reference
        progress = self.progress
        if progress is None or progress.finished or progress.is_reported:
            return None
        return progress.timeline.position(progress.time)

    def next_command(self, now: float) -> Array:
        """What the joints will be told when a message that is sent now takes effect."""
        progress, report = self.progress, self.reports.fresh(now)
        assert progress is not None
        if self.streams:
            return progress.timeline.position(progress.time)
        timeline = progress.followed or progress.timeline
        ahead = timeline.position(progress.time_at(self.expected_pickup(now)))
        if report is None:
            return ahead
        standing = report.reference if report.command is None else report.command
        if progress.followed is None:
            return standing
        return standing + ahead - timeline.position(progress.time)

    def earliest_splice(self, now: float, is_prompt: bool = False) -> float:
        """The first time on the timeline that a command sent at `now` is sure to be in time for.

        A prompt one is only likely to be in time for a controller, and a stream's next setpoint
        already shows it.
        """
        progress = self.progress
        assert progress is not None
        if self.streams:
            return progress.time if is_prompt else progress.time_at(now)
        assert self.controller is not None
        latest = self._latest_pickup(now)
        if is_prompt:
            latest += min(self.controller.delivery_time + USUAL_DELAY - LONGEST_DELAY, 0.0)
        pickup = latest if self._is_stamped else self.expected_pickup(now)
        # A controller commands one period ahead of its reference, however slow its clock is.
        return progress.time_at(pickup) + (1 - progress.rate) * self._control_period

    def entry(self, now: float) -> EntryPoint:
        """For a splice that is sent at `now`."""
        progress = self.progress
        assert progress is not None
        pickup = self.expected_pickup(now)
        time = progress.time_at(pickup)
        if not self._is_stamped:
            return EntryPoint(time, 0.0, pickup)
        # From the stamp to the pickup the controller counts real time, whatever its slider says.
        time -= max(pickup - progress.updated, 0.0)
        missing = max(progress.timeline.origin - time, 0.0)
        return EntryPoint(time + missing, progress.stamp + missing, pickup)

    def still_fits(self, entry: EntryPoint, now: float) -> bool:
        """Whether it may be sent as late as `now`. A stamp covers a delay only at full speed."""
        assert self.progress is not None
        if entry.stamp and self.progress.rate == 1:
            return True
        return self.expected_pickup(now) - entry.pickup < _USUAL_CYCLE / 2

    def start(self, timeline: Timeline, now: float) -> None:
        """Notes a curve that was sent to begin on arrival, so that no delay can skip its start."""
        report = None if self.streams else self.reports.fresh(now)
        self.progress = Progress(timeline, now, is_reported=report is not None)
        self._note(timeline.goal, now)
        if report is not None and timeline.stands_still:
            self.reference_before_hold = report.reference

    def splice(self, timeline: Timeline, now: float, is_stamped: bool) -> None:
        assert self.progress is not None
        self.progress.replace(timeline)
        self._note(timeline.goal, now)
        self.was_stamped = is_stamped

    def take_back(self) -> bool:
        """Forgets the last blend, which the controller has rejected. Returns False if none was."""
        if self.progress is None or not self.progress.take_back():
            return False
        self._note(self.progress.timeline.goal, self.sent_at)
        return True

    def restart_clock(self, now: float) -> None:
        """After our clock has jumped back."""
        if self.progress is not None:
            self.progress.restart_clock(now)
        self.sent_at = min(self.sent_at, now)

    def cancelled(self, now: float) -> None:
        self._note(None, now)

    def end(self) -> None:
        self.progress = self.last_setpoint = None
        self.version += 1

    def _note(self, goal: Array | None, now: float) -> None:
        self.last_goal, self.sent_at, self.was_stamped = goal, now, False
        self.reference_before_hold = None
        self.version += 1

    @property
    def _is_stamped(self) -> bool:
        progress, controller = self.progress, self.controller
        assert progress is not None and controller is not None
        is_known = bool(progress.stamp) and progress.has_been_seen_moving
        return controller.takes_stamps and is_known and progress.rate >= _SLOWEST_STAMPED

    def expected_pickup(self, now: float) -> float:
        """When the controller will most likely begin a trajectory that is sent at `now`."""
        assert self.controller is not None
        delivery, report = self.controller.delivery_time, self.reports.fresh(now)
        if report is None or report.command is None:
            return now + delivery
        # The controller's cycles come earlier than their reports, and our message is no faster.
        transit = min(max(report.time - report.stamp, 0.0), _LONGEST_TRANSIT)
        arrival = now + max(delivery, transit) + transit
        period = self._control_period  # it picks a trajectory up in its next cycle
        return report.time + period * (math.floor((arrival - report.time) / period + 1e-3) + 1)

    def _latest_pickup(self, now: float) -> float:
        """What looks like an offset between the clocks may be the delay of the reports."""
        report = self.reports.fresh(now)
        hidden = min(max(report.time - report.stamp, 0.0), LONGEST_DELAY) if report else 0.0
        return now + hidden + LONGEST_DELAY + self._control_period

    @property
    def _control_period(self) -> float:
        """A controller may report only every so many cycles. Its command is one cycle ahead."""
        period = self.reports.period
        ahead = self.progress.command_lead if self.progress else None
        cycle = _USUAL_CYCLE if ahead is None else max(ahead, _SHORTEST_CYCLE)
        return period / max(round(period / cycle), 1)
