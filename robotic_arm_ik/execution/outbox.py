"""Calls that are decided under a lock, and made after it is released."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any


class Outbox:
    """Makes its calls in order, in whichever thread gets there first. No thread waits."""

    def __init__(self) -> None:
        self._calls: deque[tuple[Callable[..., object], tuple[Any, ...]]] = deque()
        self._delivering = threading.Lock()

    def put(self, function: Callable[..., object], *arguments: Any) -> None:
        self._calls.append((function, arguments))

    def deliver(self) -> None:
        while self._calls and self._delivering.acquire(blocking=False):
            try:
                if self._calls:
                    function, arguments = self._calls.popleft()
                    function(*arguments)
            finally:
                self._delivering.release()
