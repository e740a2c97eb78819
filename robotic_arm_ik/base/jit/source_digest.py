"""The key of a kernel's cache: a hash of every source file that the kernel can reach."""

import hashlib
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from robotic_arm_ik((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def source_digest(source: Path) -> str:
    """Hash a file and all files of this package that it imports, directly or not."""
    reached, pending = set(), [source]
    while pending:
        path = pending.pop()
        if path not in reached:
            reached.add(path)
            pending += _read(path)[1]
    return hashlib.sha256(b"".join(_read(path)[0] for path in sorted(reached))).hexdigest()[:16]


@cache
def _read(source: Path) -> tuple[bytes, list[Path]]:
    """A file's content, and the files of this package that it imports."""
    content = source.read_bytes()
    candidates = []
    for module, names in _IMPORT.findall(content):
        place = _PACKAGE.joinpath(*module.decode().split("."))
        candidates += [place.with_suffix(".py"), place / "__init__.py"]
        if place.is_dir():
            candidates += [place / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
    return content, [path for path in candidates if path.is_file()]
