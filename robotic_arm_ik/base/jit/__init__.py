"""All that knows Numba. Kernels are compiled where it is installed, and plain Python elsewhere.

Kernels allocate nothing, which lets Numba drop its reference counting: the caller passes
outputs and scratch space, and no kernel returns an array. Small vectors are tuples.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}


# Imported by name, so that its messages are no part of the key of the kernels' cache.
_loading = import_module("robotic_arm_ik.base.numba_loading")

COMPILED: bool = _loading.numba_works()


def kernel(function: Function) -> Function:
    """Mark an entry point, which Python calls. It is cached on disk, and runs without the GIL."""
    return _compile(function, "kernel")


def inlined(function: Function) -> Function:
    """Mark a small function that only kernels call. It is merged into each caller."""
    return _compile(function, "inlined")


def subroutine(function: Function) -> Function:
    """Mark a larger function that only kernels call."""
    return _compile(function, "subroutine")


def _compile(function: Function, role: str) -> Function:
    if not COMPILED:
        return function
    from numba import njit

    try:
        from robotic_arm_ik.base.jit.numba_internals import cache_on_disk, private_options

        compiled = njit(function, **_OPTIONS, **private_options(role))
        if role == "kernel":
            cache_on_disk(compiled)
    except (ImportError, AttributeError, TypeError):
        _loading.warn_of_unknown_numba()
        compiled = njit(function, **_OPTIONS)
    return cast(Function, compiled)
