"""Reads text as people and their editors save it."""

import json
import math
from os import PathLike
from pathlib import Path

from robotic_arm_ik.base.errors import FileError, InputError

FilePath = str | PathLike[str]

MAX_TEXT_BYTES = 8_000_000

_FIRST_READ = 1 << 20  # a read reserves all that it asks for, and most files are small


def read_bytes(path: FilePath, limit: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(min(_FIRST_READ, limit + 1))
            if len(content) == _FIRST_READ:
                content += file.read(limit + 1 - _FIRST_READ)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FileError(f"{path}: cannot be read: {reason}") from None
    if len(content) > limit:
        raise FileError(f"{path}: is larger than the limit of {limit / 1e6:g} MB")
    return content


def read_text(path: FilePath, limit: int = MAX_TEXT_BYTES) -> str:
    return as_text(read_bytes(path, limit))


def as_text(content: bytes) -> str:
    """A file's text, without a byte order mark and with plain line ends."""
    try:  # not at the top: a missing package must not stop the commands and nodes from saying so
        from charset_normalizer import from_bytes
        from charset_normalizer.utils import any_specified_encoding
    except ImportError as error:
        from robotic_arm_ik.base.fetched_packages import import_advice

        raise InputError(import_advice(error)) from None
    unicode = json.detect_encoding(content).removesuffix("-sig")
    matches = from_bytes(
        content,
        cp_isolation=[unicode, any_specified_encoding(content) or "cp1252", "latin_1"],
        preemptive_behaviour=False,  # editors convert a file and leave its declaration as it was
        # Names and numbers are not prose. Letter statistics would misread them, so they are off.
        steps=1,
        chunk_size=1,
        threshold=math.inf,
    )
    return str(matches.best()).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
