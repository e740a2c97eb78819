"""Reads text as people and their editors save it."""

import codecs
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path

from robotic_arm_ik.base.errors import FileError

FilePath = str | PathLike[str]

MAX_TEXT_BYTES = 8_000_000

_FIRST_READ = 1 << 20  # a read reserves all that it asks for, and most files are small
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)")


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
    text = _decode(content).lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(content: bytes) -> str:
    encodings = [name for mark, name in _BYTE_ORDER_MARKS if content.startswith(mark)]
    if b"\0" in content[:2]:
        encodings.append("utf-16-be" if content[0] == 0 else "utf-16-le")
    # UTF-8 comes before the declaration, which editors leave as it was when they convert a file.
    encodings.append("utf-8")
    declared = _DECLARED_ENCODING.match(content)
    if declared and not declared[1].lower().startswith(b"utf"):
        encodings.append(declared[1].decode())
    for encoding in (*encodings, "cp1252"):
        with suppress(UnicodeError, LookupError):
            return content.decode(encoding)
    return content.decode("latin-1")
