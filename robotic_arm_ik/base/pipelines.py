"""Numba pipelines that optimise each subroutine once.

Numba optimises every function together with all that it calls, makes machine code of it, and then
does both again for each caller: minutes, for a deep call tree. Here a subroutine is optimised
alone and linked in last, and only an entry point becomes machine code.
"""

from itertools import count
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types import Record

# With a Numba that is laid out otherwise, the usual slow way still works.
_USABLE = all(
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
            if _USABLE and self.state.library is None:
                codegen = self.state.targetctx.codegen()
                self.state.library = library_class(codegen, function.__qualname__)
                self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return Pipeline


PIPELINES = {
    "kernel": _pipeline(_EntryLibrary),
    "inlined": _pipeline(_InternalLibrary),
    "subroutine": _pipeline(_SubroutineLibrary),
}
