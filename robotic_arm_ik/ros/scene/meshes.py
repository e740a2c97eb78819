"""Builds the meshes that messages bring, the large ones in a process of their own.

Parsing a file or building a large tree holds the GIL for too long at a time. A process pool would
not do, as it copies its results while it holds the GIL; here arrays go straight into their buffers.
"""

import hashlib
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.model.parsers.packages import find_file

_MOST_TRIANGLES_BUILT_HERE = 5000

# A publisher may send the same mesh over and over. It is built once, while any scene holds it.
_built: WeakValueDictionary[Hashable, Mesh] = WeakValueDictionary()


def built_mesh(mesh: Mesh) -> Mesh:
    """An equal mesh whose tables are ready."""
    key = hashlib.sha1(mesh.vertices.data).digest(), hashlib.sha1(mesh.triangles.data).digest()
    if (known := _built.get(key)) is None:
        is_small = len(mesh.triangles) <= _MOST_TRIANGLES_BUILT_HERE
        build = _build if is_small else _helper.build
        known = _built[key] = build(Mesh, mesh.vertices, mesh.triangles)
    return known


def built_mesh_file(address: str, scale: tuple[float, ...]) -> Mesh:
    """As `Mesh.from_file`, with the tables ready."""
    path = find_file(address, Path.cwd())
    key = path, os.path.getmtime(path), scale
    if (known := _built.get(key)) is None:
        known = _built[key] = _helper.build(Mesh.from_file, address, scale)
    return known


def warm_up() -> None:
    """Imports what building a mesh needs, which must not happen in the middle of a move."""
    _build(Mesh, np.eye(3), [(0, 1, 2)])


def _build(make: Callable[..., Mesh], *arguments: Any) -> Mesh:
    mesh = make(*arguments)
    _ = mesh.tables
    return mesh


class _HelperProcess:
    """Starts with the first job, and ends when this process does."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def build(self, make: Callable[..., Mesh], *arguments: Any) -> Mesh:
        with self._lock:
            try:
                if self._process is None or self._process.poll() is not None:
                    self._start()
                _send(self._stream, (make, *arguments))
                answer = _receive(self._stream)
            except (EOFError, OSError):
                self._process = None
                raise InputError("the process that builds meshes ended; is memory short?") from None
        if isinstance(answer, str):
            raise InputError(answer)
        return answer

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._stream = ours.makefile("rwb")
            path = os.pathsep.join(sys.path)
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=theirs.fileno(),
                env={
                    **os.environ,
                    "PYTHONPATH": path,
                    "NUMBA_DISABLE_JIT": "1",
                },  # it runs no kernel
                start_new_session=True,  # out of Ctrl-C's reach
            )


_helper = _HelperProcess()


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
    os.nice(5)  # the arm's own processes come first
    with suppress(EOFError, OSError), socket.socket(fileno=0).makefile("rwb") as stream:
        while True:
            job = _receive(stream)
            try:
                answer: Mesh | str = _build(*job)
            except ValueError as error:
                answer = str(error)
            _send(stream, answer)


if __name__ == "__main__":
    _serve()
