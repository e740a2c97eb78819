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


def spelling_hint(name: str, valid: Iterable[str], form: str = "{!r}") -> str:
    """The end of a message that suggests the nearest valid name, written in `form`, if any."""
    nearest = get_close_matches(name[:100], list(valid), n=1)
    return f" (did you mean {form.format(nearest[0])}?)" if nearest else ""


def unknown_name(kind: str, name: object, valid: Iterable[object]) -> str:
    """Return a message that lists the valid names and suggests the nearest one."""
    names = [str(candidate) for candidate in valid]
    hint = spelling_hint(str(name), names)
    listed = ", ".join(names[:_MAX_NAMES_LISTED]) or "none"
    more = ", ..." if len(names) > _MAX_NAMES_LISTED else ""
    return f"unknown {kind} {name!r:.100}{hint}; there are: {listed}{more}"
