"""Shows that a long step is still running."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_REPORTS = 10.0


@contextmanager
def reporting(activity: str) -> Iterator[None]:
    """While the block runs, print a line such as "still building, 20 s" now and then."""
    start, ended = time.monotonic(), threading.Event()

    def report() -> None:
        while not ended.wait(_SECONDS_BETWEEN_REPORTS):
            print(f"  still {activity}, {time.monotonic() - start:.0f} s", flush=True)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
