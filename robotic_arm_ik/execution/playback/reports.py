"""What a trajectory controller reports of itself."""

from collections import deque
from typing import NamedTuple

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.clock_offset import ClockOffset

SILENT_AFTER = 0.5  # s without a report, after which a controller counts as not reporting

_USUAL_PERIOD = 0.01  # s


class Report(NamedTuple):
    reference: Array  # where the controller is on its trajectory
    command: Array | None  # what it sends to the joints, which is one period further on
    stamp: float  # on its clock; 0 if it gives none
    time: float  # the same instant on our clock


class ControllerReports:
    """One thread adds reports, and never waits. The executor reads them under its lock."""

    def __init__(self) -> None:
        self.unread: deque[Report] = deque(maxlen=16)
        self._latest: deque[Report] = deque(maxlen=6)
        self._clock = ClockOffset()

    def add(self, reference: Array, command: Array | None, stamp: float, now: float) -> None:
        if self._clock.has_jumped(stamp or now, now):
            self._latest.clear()
        elif stamp and self._latest and stamp <= self._latest[-1].stamp:
            return
        report = Report(reference, command, stamp, self._clock.on_our_clock(stamp or now, now))
        self._latest.append(report)
        self.unread.append(report)

    def fresh(self, now: float) -> Report | None:
        """The last report, unless the controller has fallen silent."""
        latest = self._latest.copy()
        return latest[-1] if latest and abs(now - latest[-1].time) < SILENT_AFTER else None

    @property
    def period(self) -> float:
        """The time between reports, in s."""
        stamps = [report.stamp for report in self._latest.copy()]
        steps = sorted(b - a for a, b in zip(stamps, stamps[1:]) if b > a)  # noqa: RUF007
        return steps[len(steps) // 2] if steps else _USUAL_PERIOD

    def velocity(self) -> Array | None:
        """How fast the reference moves, per second of real time; None until that is known.

        It is the slower of the last two intervals, so that a single step is no motion.
        """
        latest = list(self._latest.copy())[-3:]
        if len(latest) < 3:
            return None
        earlier, later = (
            (b.reference - a.reference) / max(b.stamp - a.stamp or b.time - a.time, 1e-6)
            for a, b in (latest[:2], latest[1:])
        )
        return later if abs(later).max() < 3 * abs(earlier).max() else earlier
