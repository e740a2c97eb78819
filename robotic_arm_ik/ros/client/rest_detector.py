"""Tells from joint states whether an arm is at rest."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_STILL = 2e-3  # rad or m; more than one tick of a hobby servo's encoder
_WINDOW = 0.15  # s


class _Reading(NamedTuple):
    position: float  # where the joint was when it last moved
    since: float  # the stamp of that state
    stamp: float  # the newest
    received: float


class RestDetector:
    """One thread updates; any may ask. Times are in seconds, `now` on a steady clock."""

    def __init__(self) -> None:
        self._readings: dict[str, _Reading] = {}

    @property
    def joint_names(self) -> list[str]:
        return list(self._readings.copy())

    def update(
        self, names: Sequence[str], positions: Sequence[float], stamp: float, now: float
    ) -> None:
        """Takes one joint state. One that repeats the stamp before it says nothing new."""
        stamp = stamp or now
        for name, position in zip(names, positions):
            last = self._readings.get(name)
            if not math.isfinite(position) or (last and stamp == last.stamp):
                continue
            # A continuous joint may be reported within one turn.
            step = abs(math.remainder(position - last.position, math.tau)) if last else math.inf
            if last and step < _STILL and stamp > last.stamp:
                self._readings[name] = last._replace(stamp=stamp, received=now)
            else:
                self._readings[name] = _Reading(position, stamp, stamp, now)

    def unreported(self, names: Iterable[str], now: float, max_age: float) -> list[str]:
        """The joints without a new state in the last `max_age` seconds."""
        readings = self._readings.copy()
        return [n for n in names if n not in readings or now - readings[n].received > max_age]

    def moving(self, names: Iterable[str]) -> list[str]:
        """The joints that have not been seen still for a whole window."""
        readings = self._readings.copy()
        still = {name for name, r in readings.items() if r.stamp - r.since >= _WINDOW}
        return [name for name in names if name not in still]
