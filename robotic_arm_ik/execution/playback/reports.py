"""What a trajectory controller reports of itself, and how its clock relates to ours."""

from collections import deque
from typing import NamedTuple

from robotic_arm_ik.base.arrays import Array

SILENT_AFTER = 0.5  # s without a report, after which a controller counts as not reporting

_USUAL_PERIOD = 0.01  # s
_REORDERED = 0.1  # s; a stamp that goes back by less is a late message, and no jump of the clock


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
        self._delays: deque[float] = deque(maxlen=200)
        self._received = 0.0

    def add(self, reference: Array, command: Array | None, stamp: float, now: float) -> None:
        back = self._latest[-1].stamp - stamp if self._latest and stamp else -1.0
        if back >= _REORDERED or now < self._received:
            self._delays.clear()
            self._latest.clear()
        elif back >= 0:
            return
        self._received = now
        # The least delay seen is the offset between the clocks. Any more was spent in a queue.
        self._delays.append(now - stamp)
        report = Report(reference, command, stamp, stamp + min(self._delays) if stamp else now)
        self._latest.append(report)
        self.unread.append(report)

    def fresh(self, now: float) -> Report | None:
        """The last report, unless the controller has fallen silent."""
        latest = self._latest.copy()
        return latest[-1] if latest and abs(now - latest[-1].time) < SILENT_AFTER else None

    def on_our_clock(self, stamp: float, now: float) -> float:
        """A stamp of the controller's machine, such as that of a joint state."""
        report = self.fresh(now)
        return stamp + report.time - report.stamp if report and report.stamp else stamp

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
