"""Converts another machine's stamps to our clock."""

import math
from collections import deque

_REORDERED = 0.1  # s; a stamp that goes back by less is a late message, and no jump of the clock


class ClockOffset:
    """The least delay of recent messages is the offset. Any more was spent in a queue."""

    def __init__(self) -> None:
        self._delays: deque[float] = deque(maxlen=200)
        self._stamp = self._received = -math.inf

    def has_jumped(self, stamp: float, now: float) -> bool:
        """Whether either clock has gone back since the last message."""
        return stamp <= self._stamp - _REORDERED or now < self._received

    def on_our_clock(self, stamp: float, now: float) -> float:
        """Takes in the stamp of a message that has arrived just now."""
        if self.has_jumped(stamp, now):
            self._delays.clear()
        self._stamp, self._received = stamp, now
        self._delays.append(now - stamp)
        return stamp + min(self._delays)
