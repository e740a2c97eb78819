"""Converts another machine's stamps to our clock."""

import math
from collections import deque

_REORDERED = 0.1  # s; a stamp that goes back by less is a late message, and no jump of the clock
_CAUGHT_UP = 0.1  # s; a simulated clock that was later than this is seen to catch up
_RECENT = 200  # messages


class ClockOffset:
    """The least delay of recent messages is the offset. Any more was spent in a queue."""

    def __init__(self) -> None:
        # Each recent delay that is less than all later ones, with the number of its message.
        self._least: deque[tuple[float, int]] = deque()
        self._count = 0
        self._stamp = self._received = -math.inf

    def has_jumped(self, stamp: float, now: float) -> bool:
        """Whether either clock has gone back since the last message."""
        return stamp <= self._stamp - _REORDERED or now < self._received

    def on_our_clock(self, stamp: float, now: float) -> float:
        """Takes in the stamp of a message that has arrived just now."""
        delay, least = now - stamp, self._least
        offset = least[0][0] if least else delay
        # A queue takes the delay away from 0. What takes it toward 0 is a simulated clock that
        # had not started, or that leapt ahead for the sender before it did for us.
        has_caught_up = delay - offset > _CAUGHT_UP and abs(delay) < abs(offset) / 2
        if has_caught_up or self.has_jumped(stamp, now):
            least.clear()
            offset = delay
        self._stamp, self._received = stamp, now
        self._count += 1
        while least and least[-1][0] >= delay:
            least.pop()
        least.append((delay, self._count))
        if least[0][1] <= self._count - _RECENT:
            least.popleft()
        return stamp + min(offset, delay)
