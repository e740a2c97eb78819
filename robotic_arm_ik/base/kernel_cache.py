"""Numba's disk cache, keyed on every source file that a kernel can reach.

Numba itself looks only at the kernel's own file, and so misses a change to a callee.
"""

import hashlib
import logging
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from robotic_arm_ik((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


def cache_on_disk(dispatcher: Any) -> None:
    with suppress(RuntimeError):  # no folder can be written: compile at each start instead
        dispatcher._cache = _SourceKeyedCache(dispatcher.py_func)


class _SourceKeyedCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._stem = self._impl.filename_base
        self._digest = _digest(Path(function.__code__.co_filename))
        # The key is in the file names, so that no process reads old code under a new index.
        self._cache_file = IndexDataCacheFile(
            cache_path=self._cache_path,
            filename_base=f"{self._stem}.{self._digest}",
            source_stamp=self._digest,
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = None
        with suppress(Exception):  # a damaged entry is compiled again
            # Numba's own method first loads all that compiling needs, which takes half a second.
            compiled = self._load_overload(signature, context)
        if compiled is None:
            _announce_compiling()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full or read-only disk only costs time
            for entry in Path(self._cache_path).glob(f"{self._stem}.*"):
                if self._digest not in entry.name:
                    entry.unlink()
            try:
                super().save_overload(signature, compiled)
            except Exception:  # a damaged index
                self.flush()
                super().save_overload(signature, compiled)


@cache
def _announce_compiling() -> None:
    logging.getLogger("robotic_arm_ik").warning(
        "robotic_arm_ik: compiling kernels; this happens once and takes a minute or two"
    )


@cache
def _digest(source: Path) -> str:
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
