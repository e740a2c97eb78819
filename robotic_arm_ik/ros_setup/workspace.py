"""A folder in which a step of the set-up prepares what it then moves into place."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class SetupError(RuntimeError):
    """A step of the set-up cannot be done here; the message says what to do."""


@contextmanager
def workspace(parent: Path) -> Iterator[Path]:
    """An empty folder for one run at a time. It stays after a failure, for the sake of the log."""
    parent.parent.mkdir(parents=True, exist_ok=True)
    with parent.with_suffix(".lock").open("w") as lock:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print("Waiting for another run of this command", flush=True)
                fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(parent, ignore_errors=True)
        parent.mkdir(exist_ok=True)
        # A new name each time: the processes of a killed run may still be writing to the old one.
        yield Path(tempfile.mkdtemp(dir=parent))
        shutil.rmtree(parent, ignore_errors=True)
