"""An event for those who only ask whether it is set, such as a search that can be cancelled."""

import threading
from collections.abc import Callable


class PolledEvent(threading.Event):
    """Is set from the first time that `is_set` finds the condition true."""

    def __init__(self, condition: Callable[[], object]) -> None:
        super().__init__()
        self._condition = condition

    def is_set(self) -> bool:
        if not super().is_set() and self._condition():
            self.set()
        return super().is_set()
