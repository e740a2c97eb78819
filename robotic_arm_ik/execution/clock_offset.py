"""Converts another machine's stamps to our clock."""

import math
from collections import deque

_REORDERED = 0.1  # s; a stamp that goes back by less is a late message, and no jump of the clock
_CAUGHT_UP = 0.1  # s; a simulated clock that was later than this is seen to catch up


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
        delay = now - stamp
        offset = min(self._delays, default=delay)
        # A queue takes the delay away from 0. What takes it toward 0 is a simulated clock that
        # had not started, or that leapt ahead for the sender before it did for us.
        has_caught_up = delay - offset > _CAUGHT_UP and abs(delay) < abs(offset) / 2
        if has_caught_up or self.has_jumped(stamp, now):
            self._delays.clear()
            offset = delay
        self._stamp, self._received = stamp, now
        self._delays.append(delay)
        return stamp + min(offset, delay)
