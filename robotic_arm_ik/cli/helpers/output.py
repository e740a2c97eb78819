"""Answers as text, JSON or CSV, and files that are written whole or not at all."""

import csv
import io
import json
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.formats.tables.columns import as_cell

NO_SOLUTION = 1


def shown(value: float, decimals: int = 7) -> str:
    """By default, enough decimals that a printed pose can be solved again."""
    return f"{round(value, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip(".")


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def as_json(answer: dict[str, Any]) -> str:
    return json.dumps(answer, default=lambda array: array.tolist(), allow_nan=False) + "\n"


def as_csv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_cell, header))
    writer.writerows([as_cell(c) if isinstance(c, str) else shown(c, 10) for c in r] for r in rows)
    return text.getvalue()


def say(words: str) -> None:
    """For people, beside an answer that a program may be reading."""
    print(words, file=sys.stderr)


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuses, before any work is done, what could not be written or would destroy an input."""
    taken = {_real(name) for name in inputs if name}
    for name in filter(None, outputs):
        path = _real(name)
        if path in taken:
            raise FileError(f"{name}: is already used by this command; write to another file")
        if path.is_dir() or name.endswith(("/", os.sep)):
            raise FileError(f"{name}: is a folder; name a file")
        if not (path.parent.is_dir() or os.path.exists(name)):
            raise FileError(f"{name}: cannot be written: there is no folder {path.parent}")
        if path.exists() and not os.access(path, os.W_OK):
            raise FileError(f"{name}: cannot be written: it is read-only")
        taken.add(path)


def deliver(text: str, name: str | None) -> None:
    if name and name != "-":
        write_whole(text.encode(), name)
    else:
        sys.stdout.write(text)


def write_whole(content: bytes, name: str) -> None:
    path = _real(name)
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


def _real(name: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(name)))
