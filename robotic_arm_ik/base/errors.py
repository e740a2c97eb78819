"""The exceptions for bad input, and the warning for doubtful input."""

from collections.abc import Iterable
from difflib import get_close_matches

_MAX_NAMES_LISTED = 30


class InputError(ValueError):
    """Bad input. The message names the cause and the fix."""


class FileError(InputError):
    """A file that cannot be used. The message starts with the file and, if known, the line."""


class RobotWarning(UserWarning):
    """A warning that a robot description has a problem, which was worked around."""


def unknown_name(kind: str, name: object, valid: Iterable[object]) -> str:
    """Return a message that lists the valid names and suggests the nearest one."""
    names = [str(candidate) for candidate in valid]
    nearest = get_close_matches(str(name)[:100], names, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    listed = ", ".join(names[:_MAX_NAMES_LISTED]) or "none"
    more = ", ..." if len(names) > _MAX_NAMES_LISTED else ""
    return f"unknown {kind} {name!r:.100}{hint}; there are: {listed}{more}"
