"""How far along its curve the arm has been commanded.

A speed slider slows the controller's clock and a protective stop halts it, so where the
controller reports its reference position, progress is read from that. The time in its reports
is not used: older controllers leave it empty, and it does not say which trajectory it is of.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.trajectory import Trajectory

HISTORY = 0.7  # s of curve kept behind a splice, for late reports and lagging joints

_SEARCHED = 0.1  # s on either side of the expected time
_SEARCHED_AFTER_A_JUMP = 1.0  # s ahead; the clock no longer tells how much time has passed
_SEARCH_STEP = 1e-3  # s, roughly; a coarser one shows as a kink where braking starts
_STILL = 5e-4  # rad/s; where the curve is slower, its positions cannot tell the time
_RATE_WINDOW = 0.06  # s
_SMALLEST_ADVANCE = 0.02  # s


class Report(NamedTuple):
    reference: Array
    time: float


class Progress:
    def __init__(self, curve: Trajectory, now: float) -> None:
        self.curve = curve
        self.goal = curve(curve.duration)
        self.time = 0.0  # on the curve, as of `updated`
        self.updated = now
        self.rate = 1.0  # curve seconds for each second
        self.reported = False
        self.last_advance = now
        self.over_since: float | None = None
        self.jumped_at: float | None = None  # when the clock went back, until that is acted on
        self._furthest = 0.0
        self._dropped = 0.0
        self._last_step = 0.0
        self._recent: deque[tuple[float, float]] = deque()

    @property
    def finished(self) -> bool:
        return self.time >= self.curve.duration

    def at(self, now: float) -> float:
        return min(self.time + self.rate * max(now - self.updated, 0.0), self.curve.duration)

    def rest(self, start: float) -> Trajectory:
        if start >= self.curve.duration:
            return Trajectory.hold(self.goal)
        return self.curve.between(start, self.curve.duration)

    def run(self, now: float, longest_step: float) -> None:
        """Advances by the clock alone."""
        self._move_to(self.time + self.rate * min(max(now - self.updated, 0.0), longest_step), now)

    def observe(self, report: Report) -> None:
        """Advances to where the controller says that it is."""
        if report.time <= self.updated:
            return
        self.reported = True
        self._move_to(self._locate(report), report.time)
        if self.finished:
            self._recent.clear()
            return
        self._recent.append((report.time, self._dropped + self.time))
        while len(self._recent) > 2 and report.time - self._recent[1][0] >= _RATE_WINDOW:
            self._recent.popleft()
        (then, there), (now, here) = self._recent[0], self._recent[-1]
        if now - then >= _RATE_WINDOW:
            self.rate = min(max((here - there) / (now - then), 0.0), 1.0)

    def splice(self, at: float, ending: Trajectory) -> None:
        """Replaces the curve from time `at`."""
        dropped = max(min(self.time, at) - HISTORY, 0.0)
        self.curve = self.curve.between(dropped, at).then(ending) if at > dropped else ending
        self.goal, self.over_since = ending(ending.duration), None
        self.time -= dropped
        self._dropped += dropped

    def restart_clock(self, now: float) -> None:
        """After a jump of the clock, the last step is the best guess at the time passed."""
        self.updated, self.last_advance = now - self._last_step, now
        self.over_since, self.jumped_at = None, now
        self._recent.clear()

    def _move_to(self, time: float, now: float) -> None:
        self._last_step = max(now - self.updated, 0.0)
        self.time, self.updated = min(time, self.curve.duration), now
        if self._dropped + self.time > self._furthest + _SMALLEST_ADVANCE:
            self._furthest, self.last_advance = self._dropped + self.time, now

    def _locate(self, report: Report) -> float:
        """The time whose position is nearest the reference.

        Time itself is one more, faint coordinate. It decides where the curve stands still or
        passes the same place twice.
        """
        expected = self.time + report.time - self.updated
        ahead = _SEARCHED if self.jumped_at is None else _SEARCHED_AFTER_A_JUMP
        points = round((_SEARCHED + ahead) / _SEARCH_STEP)
        times = np.linspace(max(self.time - _SEARCHED, 0.0), expected + ahead, points)
        offsets = np.column_stack(
            [self.curve(times) - report.reference, _STILL * (times - expected)]
        )
        starts, steps = offsets[:-1], np.diff(offsets, axis=0)
        shares = np.clip(-(starts * steps).sum(axis=1) / (steps**2).sum(axis=1), 0.0, 1.0)
        nearest = np.argmin(((starts + shares[:, None] * steps) ** 2).sum(axis=1))
        return float(times[nearest] + shares[nearest] * (times[1] - times[0]))
