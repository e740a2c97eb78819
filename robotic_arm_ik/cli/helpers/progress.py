"""Progress through many rows, shown on stderr once it takes long enough to wonder."""

import sys
import time
from collections.abc import Iterator

_QUIET_SECONDS = 1.0  # s before anything is shown, and between lines in a log
_CHUNK_SECONDS = 0.1
_LARGEST_CHUNK = 2000
_BAR_WIDTH = 30


def in_chunks(count: int) -> Iterator[slice]:
    """Slices of range(count) that each take a moment, so that Ctrl-C is heard too."""
    on_terminal, drawn = sys.stderr.isatty(), False
    done, size, due = 0, 1, None
    try:
        while done < count:
            began = time.monotonic()
            yield slice(done, min(done + size, count))
            done, now = min(done + size, count), time.monotonic()
            size = min(2 * size, _LARGEST_CHUNK) if now - began < _CHUNK_SECONDS else -(-size // 2)
            due = due or now + _QUIET_SECONDS  # the first row may have waited for the compiler
            if now >= due or (drawn and done == count):
                bar = "#" * (_BAR_WIDTH * done // count)
                line = f"[{bar:<{_BAR_WIDTH}}] {done} of {count} rows"
                sys.stderr.write(f"\r{line}" if on_terminal else f"{line}\n")
                sys.stderr.flush()
                drawn, due = True, now + (_CHUNK_SECONDS if on_terminal else _QUIET_SECONDS)
    finally:
        if drawn and on_terminal:
            sys.stderr.write("\n")
