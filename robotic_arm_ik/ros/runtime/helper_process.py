"""Runs functions in a process of their own, where they would hold the GIL for too long at a time.

A process pool would not do, as it copies its results while it holds the GIL; here arrays go
straight into their buffers.
"""

import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from robotic_arm_ik.base.errors import InputError

_Answer = TypeVar("_Answer")

# A process group of its own is out of Ctrl-C's reach. So is a session, but Linux may share the
# cores equally among sessions, whatever the niceness.
_START = f"import os; os.setpgrp(); os.nice({{}}); from {__name__} import _serve; _serve()"


class HelperProcess:
    """Starts with the first call, and ends when this process does.

    Args:
        purpose: What it does, as in "builds meshes".
        niceness: How far it stands back behind the arm's own processes.
    """

    def __init__(self, purpose: str, niceness: int = 0) -> None:
        self._purpose, self._niceness = purpose, niceness
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[..., _Answer], *arguments: Any) -> _Answer:
        """Raises `InputError` for the function's `ValueError`, and if the process ends."""
        with self._lock:
            try:
                if self._process is None or self._process.poll() is not None:
                    self._start()
                _send(self._stream, (function, *arguments))
                answer, problem = _receive(self._stream)
            except (EOFError, OSError):
                self._process = None
                problem = f"the process that {self._purpose} ended; is memory short?"
        if problem:
            raise InputError(problem)
        return answer

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._stream = ours.makefile("rwb")
            path = os.pathsep.join(sys.path)
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START.format(self._niceness)],
                stdin=theirs.fileno(),
                env={**os.environ, "PYTHONPATH": path, "NUMBA_DISABLE_JIT": "1"},  # no kernel runs
            )


def _send(stream: Any, value: Any) -> None:
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    pickle.dump((rest, [array.raw().nbytes for array in arrays]), stream)
    stream.writelines(array.raw() for array in arrays)
    stream.flush()


def _receive(stream: Any) -> Any:
    rest, sizes = pickle.load(stream)
    arrays = [np.empty(size, np.uint8) for size in sizes]
    if [stream.readinto(array) for array in arrays] != sizes:
        raise EOFError
    return pickle.loads(rest, buffers=arrays)


def _serve() -> None:
    with suppress(EOFError, OSError), socket.socket(fileno=0).makefile("rwb") as stream:
        while True:
            function, *arguments = _receive(stream)
            try:
                answer = function(*arguments), ""
            except ValueError as error:
                answer = None, str(error)
            _send(stream, answer)
