"""Writes a file whole or not at all, and never over an input."""

import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from robotic_arm_ik.base.errors import FileError


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuses, before any work is done, what could not be written or would destroy an input."""
    taken = {_resolved(name) for name in inputs if name}
    for name in filter(None, outputs):
        path = _resolved(name)
        if path in taken:
            raise FileError(f"{name}: is already used by this command; write to another file")
        if path.is_dir() or name.endswith(("/", os.sep)):
            raise FileError(f"{name}: is a folder; name a file")
        if not (path.parent.is_dir() or os.path.exists(name)):
            raise FileError(f"{name}: cannot be written: there is no folder {path.parent}")
        if path.exists() and not os.access(path, os.W_OK):
            raise FileError(f"{name}: cannot be written: it is read-only")
        taken.add(path)


def write_atomically(content: bytes, name: str) -> None:
    path = _resolved(name)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if os.path.exists(name) and not os.path.isfile(name):  # a pipe or a device
            Path(name).write_bytes(content)
            return
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"{name}: cannot be written: {error.strerror}") from None


def _resolved(name: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(name)))
