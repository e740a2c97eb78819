"""How far along its timeline the arm has been commanded.

A speed slider slows the controller's clock, a protective stop halts it, and a message can be late
or lost. So where the controller reports its reference position, progress is read from that. The
`time_from_start` in its reports is not used: older controllers leave it empty, and it does not say
which trajectory it is of.
"""

import math
from collections import deque
from itertools import pairwise
from statistics import median_high

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.playback.reports import SILENT_AFTER, Report
from robotic_arm_ik.execution.playback.timeline import CurvePoint, Timeline

_SEARCHED = 0.1  # s on either side of the expected time
_SEARCHED_AFTER_A_JUMP = 1.0  # s ahead; the clock no longer tells how much time has passed
_ON_CURVE = 5e-4  # rad; a reference further from a curve is not following it exactly
_AS_NEAR = 5e-6  # rad by which a controller's interpolation can favour one curve over another
_NEAR_CURVE = 0.01  # rad; a controller that interpolates in its own way stays within this
_TELLING_SPEED = 5e-3  # rad/s; where the curve is slower, positions tell the time too roughly
_BRISK_SPEED = 0.3  # rad/s; above it, one cycle's acceleration changes the speed little
_FULL_RATE = 0.93  # a measured rate above this is the full one, with noise
_FALLING = 0.99  # a rate below this share of the one before has fallen
_SMALLEST_ADVANCE = 0.02  # s
_NOT_STARTING = 0.2  # s without an advance, after which a move that has not begun is halted


class Progress:
    def __init__(self, timeline: Timeline, now: float, is_reported: bool) -> None:
        self.timeline = timeline  # the one that was sent last
        self.followed: Timeline | None = timeline  # the one that the controller is on, if any
        self.time = 0.0  # on the timeline, as of `updated`
        self.updated = now
        self.stamp = 0.0  # `updated` on the controller's clock, once that is known
        self.rate = 1.0  # seconds on the timeline for each second
        self.is_reported = is_reported  # if not, the clock alone moves it on
        self.command_lead: float | None = None  # s by which the command is ahead of the reference
        self.last_advance = now
        self.jumped_at: float | None = None  # when a clock went back
        self.awaits_report = False  # since that jump
        self._start = timeline.position(0.0)
        self._replaced: deque[Timeline] = deque(maxlen=16)
        self._rates: deque[float] = deque(maxlen=5)
        self._furthest = self._last_step = 0.0
        self._was_telling = False

    @property
    def finished(self) -> bool:
        return self.time >= self.timeline.end

    @property
    def has_been_seen_moving(self) -> bool:
        """Until then, it is not known just when the controller began."""
        return len(self._rates) > 1  # a single rate may span the step of an unstamped blend

    @property
    def is_slowing(self) -> bool:
        """Whether the rate has fallen with each of the last two reports."""
        rates = list(self._rates)[-3:]
        return len(rates) == 3 and all(b < _FALLING * a for a, b in pairwise(rates))

    def time_at(self, now: float) -> float:
        return self.time + self.rate * max(now - self.updated, 0.0)

    def distance_from_start(self, time: float) -> float:
        return float(abs(self.timeline.positions(self.time, time, 4) - self._start).max())

    def positions_if_lost(self, now: float) -> list[Array]:
        """Where the command would be on each curve that may not have been replaced after all."""
        return [timeline.position(self.time_at(now)) for timeline in self._replaced]

    def replace(self, timeline: Timeline) -> None:
        """Takes a blend that has been sent, and remembers what runs on if it does not arrive."""
        self._replaced.append(self.timeline)
        if self.followed is self.timeline:
            self.followed = timeline
        self.timeline = timeline

    def revert(self) -> None:
        """Goes back to the timeline that the controller is seen to follow."""
        self.timeline = self.followed or self.timeline

    def take_back(self) -> bool:
        """Goes back to the timeline before the last blend, if there was one."""
        if not self._replaced:
            return False
        self.timeline = self.followed = self._replaced.pop()
        return True

    def run(self, now: float, longest_step: float) -> None:
        """Advances by the clock alone."""
        elapsed = max(now - self.updated, 0.0)
        self.stamp += elapsed if self.stamp else 0.0
        self._move_to(self.time + self.rate * min(elapsed, longest_step), now)

    def restart_clock(self, now: float) -> None:
        """After our clock has jumped back, the last step is the best guess at the time passed."""
        self.updated, self.stamp = now - self._last_step, 0.0
        self.last_advance = self.jumped_at = now
        self.awaits_report, self._was_telling = self.is_reported, False

    def observe(self, report: Report, cycle: float) -> None:
        """Advances to where the controller says that it is. `cycle` is its period, in s."""
        elapsed = report.stamp - self.stamp if self.stamp else report.time - self.updated
        if elapsed < -_SEARCHED and self.stamp:  # its clock has jumped back
            self.restart_clock(report.time)
        is_after_jump = self.awaits_report
        if is_after_jump:
            elapsed, self.awaits_report = self._last_step, False
        elif elapsed <= 0:
            return
        ahead = _SEARCHED_AFTER_A_JUMP if is_after_jump else _SEARCHED
        if not self.stamp:  # `elapsed` is by our clock, and a simulated one can reach us late
            ahead += min(max(report.stamp - report.time, 0.0), SILENT_AFTER)
        self.is_reported, self.stamp = True, report.stamp
        found = self._locate(report, cycle, elapsed, ahead)
        is_telling = found.speed >= _TELLING_SPEED and (
            bool(self._rates) or abs(report.reference - self._start).max() > 1e-5 + 10 * found.miss
        )
        if is_telling and self._was_telling:
            self._rates.append((found.time - self.time) / elapsed)
        if report.command is not None and found.speed >= _BRISK_SPEED:
            self.command_lead = math.dist(report.command, report.reference) / found.speed
        self._was_telling = is_telling
        self._move_to(found.time, report.time)
        if self.has_been_seen_moving:
            rate = median_high(self._rates)
            self.rate = 1.0 if rate > _FULL_RATE else max(rate, 0.0)
        else:
            self.rate = 0.0 if report.time - self.last_advance > _NOT_STARTING else 1.0

    def _move_to(self, time: float, now: float) -> None:
        self._last_step = max(now - self.updated, 0.0)
        self.time, self.updated = time, now
        if time > self._furthest + _SMALLEST_ADVANCE:
            self._furthest, self.last_advance = time, now

    def _locate(self, report: Report, cycle: float, elapsed: float, ahead: float) -> CurvePoint:
        """Finds the reference on the last timeline, or else on one that it was to replace."""
        reference = report.reference
        expected, likely = self.time + elapsed, self.time + self.rate * elapsed
        window = expected, self.time - _SEARCHED, expected + ahead
        found = self.timeline.locate(reference, *window)
        self.followed = self.timeline if found.miss <= _NEAR_CURVE else None
        surprise = max(found.miss, abs(found.time - likely) * found.speed)
        if surprise <= _ON_CURVE:
            self._forget_ruled_out(reference, likely, surprise)
            return found
        for timeline in reversed(self._replaced):
            other = timeline.locate(reference, *window)
            # Braking keeps to the path, so there only the timing tells the two apart.
            is_likelier = found.miss > _ON_CURVE or abs(other.time - likely) < abs(
                found.time - likely
            )
            if is_likelier and found.miss <= _ON_CURVE and report.command is not None:
                # A slider upsets the timing, but not how far the command is ahead.
                ours = math.dist(report.command, self.timeline.position(found.time + cycle))
                theirs = math.dist(report.command, timeline.position(other.time + cycle))
                is_likelier = ours > _ON_CURVE / 5 or theirs < 10 * (ours + _AS_NEAR)
            if (
                other.miss < min(_ON_CURVE / 5, found.miss + _AS_NEAR)
                and is_likelier
                and abs(self.timeline.position(other.time) - reference).max() > _ON_CURVE
            ):
                self.followed = timeline
                return other
        return found

    def _forget_ruled_out(self, reference: Array, time: float, surprise: float) -> None:
        """Drops the timelines that fit a reference far worse than the last one, by `surprise`.

        A change of the slider could otherwise make one of them look likelier later on.
        """
        replaced = self._replaced
        for index in reversed(range(len(replaced))):
            if abs(replaced[index].position(time) - reference).max() > 10 * (surprise + _AS_NEAR):
                for _ in range(index + 1):  # the controller has left all before it too
                    replaced.popleft()
                return
