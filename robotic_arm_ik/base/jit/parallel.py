"""Shares the compiling of kernels between processes. Numba itself uses one core."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

_LONGEST_WAIT = 180.0  # s for another process, which may have been suspended
_POLL_PERIOD = 0.05  # s

_locked: set[str] = set()
_unstarted: list[Sequence[str]] = []  # for each helper, the parts that it is to compile
_helpers: list["subprocess.Popen[bytes]"] = []


@contextmanager
def one_process_at_a_time(source: str) -> Iterator[None]:
    """Wait while another process compiles a kernel of this file, to then find it on disk."""
    if source in _locked or sys.platform == "win32" or not os.path.isfile(source):
        yield
        return
    import fcntl

    with open(source, "rb") as file:
        deadline = time.monotonic() + _LONGEST_WAIT
        with suppress(OSError):  # a file system without locks only costs time
            while time.monotonic() < deadline:
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(_POLL_PERIOD)
        _locked.add(source)
        try:
            yield
        finally:
            _locked.remove(source)


@contextmanager
def compiling_in_parallel(*parts: str) -> Iterator[None]:
    """If a kernel must be compiled in this block, the other cores take these parts meanwhile.

    The parts are those of `robotic_arm_ik.precompile`. While all is on disk, it starts nothing.
    """
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(cores - 1, len(parts))
    if _unstarted or _helpers or os.environ.get("ROBOTIC_ARM_IK_IS_HELPER"):
        yield
        return
    _unstarted.extend(parts[first::count] for first in range(count))
    try:
        yield
    finally:
        stop_helpers()


def stop_helpers() -> None:
    """End the other processes. What they have finished is on disk."""
    _unstarted.clear()
    while _helpers:
        helper = _helpers.pop()
        helper.kill()
        helper.wait()


def start_helpers() -> None:
    """Call when a kernel is not on disk."""
    path = os.pathsep.join(sys.path)
    variables = {**os.environ, "PYTHONPATH": path, "ROBOTIC_ARM_IK_IS_HELPER": "1"}
    while _unstarted:
        command = [sys.executable, "-m", "robotic_arm_ik.precompile", *_unstarted.pop()]
        with suppress(OSError):  # what a helper leaves is compiled here
            quiet = subprocess.DEVNULL
            _helpers.append(subprocess.Popen(command, stdout=quiet, stderr=quiet, env=variables))
