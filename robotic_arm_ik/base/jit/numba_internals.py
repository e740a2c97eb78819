"""Every use of Numba's private interfaces. They only save time: `jit` also works without them.

Compiling: Numba optimises every function together with all that it calls, makes machine code of
it, and then does both again for each caller, which takes minutes for a deep call tree. Here a
subroutine is optimised alone and linked in last, and only a kernel becomes machine code.

Caching: Numba's disk cache looks only at a kernel's own file, and so misses a change to a function
that the kernel calls. Ours is keyed on every file that the kernel can reach.

Check this module against each new Numba before raising the upper bound in setup.py.
"""

import logging
from contextlib import suppress
from functools import cache, partial
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.cpu import CPUTargetOptions
from numba.core.types import Record

from robotic_arm_ik.base.jit.parallel import one_process_at_a_time, start_helpers
from robotic_arm_ik.base.jit.source_digest import source_digest

# Without these methods, Numba's own slower way of compiling is used.
_CAN_LINK_LAST = all(
    hasattr(JITCodeLibrary, name)
    for name in (
        *("_optimize_final_module", "_finalize_final_module", "_finalize_dynamic_globals"),
        *("_get_module_for_linking", "_ensure_finalized"),
    )
)
_FINISHED = count()

if not hasattr(Record([], 0, True), "bitwidth"):  # Ubuntu 22.04's Numba, for nested records
    Record.bitwidth = property(lambda record: 8 * record.size)  # type: ignore[assignment]


class _Library(JITCodeLibrary):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.subroutines: set[_InternalLibrary] = set()  # called directly or not; not yet linked

    def add_linking_library(self, library: Any) -> None:
        self.subroutines |= getattr(library, "subroutines", set())
        if isinstance(library, _SubroutineLibrary):
            self.subroutines.add(library)
        else:
            super().add_linking_library(library)


class _EntryLibrary(_Library):
    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        # Callers first, since the linker drops what nothing refers to yet.
        for library in sorted(self.subroutines, key=lambda library: -library.finished):
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)


class _InternalLibrary(_Library):
    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        self.finished = next(_FINISHED)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Once finished, Numba asks only to store a pointer in machine code, and there is none."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _SubroutineLibrary(_InternalLibrary):
    pass


def _pipeline(library_class: type[_Library]) -> type[Compiler]:
    class Pipeline(Compiler):
        def compile_extra(self, function: Any) -> Any:
            if _CAN_LINK_LAST and self.state.library is None:
                codegen = self.state.targetctx.codegen()
                self.state.library = library_class(codegen, function.__qualname__)
                self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return Pipeline


_NO_ALLOCATION = {"_nrt": False, "no_cfunc_wrapper": True}
_NOT_FOR_PYTHON = {**_NO_ALLOCATION, "no_cpython_wrapper": True}
_ROLES = {
    "kernel": (_pipeline(_EntryLibrary), _NO_ALLOCATION),
    "inlined": (_pipeline(_InternalLibrary), {**_NOT_FOR_PYTHON, "forceinline": True}),
    "subroutine": (_pipeline(_SubroutineLibrary), _NOT_FOR_PYTHON),
}


def private_options(role: str) -> dict[str, Any]:
    """Return the arguments of `njit` for a role, leaving out those that this Numba lacks."""
    pipeline, options = _ROLES[role]
    known = {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}
    return {"pipeline_class": pipeline, **known}


def cache_on_disk(dispatcher: Any) -> None:
    """Keep a kernel's machine code between runs."""
    with suppress(RuntimeError):  # no folder can be written: compile at each start instead
        dispatcher._cache = _SourceKeyedCache(dispatcher.py_func)
        dispatcher.compile = partial(_compile_once, dispatcher)


def _compile_once(dispatcher: Any, signature: Any) -> Any:
    """Compile a kernel, unless it is on disk or another process is about to put it there."""
    with global_compiler_lock, one_process_at_a_time(dispatcher.py_func.__code__.co_filename):
        return type(dispatcher).compile(dispatcher, signature)


class _SourceKeyedCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._stem = self._impl.filename_base
        self._digest = source_digest(Path(function.__code__.co_filename))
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
            start_helpers()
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
        "robotic_arm_ik: compiling kernels; this happens once and takes up to a minute"
    )
