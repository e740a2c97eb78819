"""All that knows Numba. Kernels are compiled where it is installed, and plain Python elsewhere.

Kernels allocate nothing, which lets Numba drop its reference counting: the caller passes
outputs and scratch space, and no kernel returns an array. Small vectors are tuples.
"""

import os
import warnings
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}


def _numba_works() -> bool:
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        return False
    try:
        import numba  # noqa: F401
    except Exception as error:  # a clash between package versions can raise anything
        cause = f"cannot be imported ({error})" if find_spec("numba") else "is not installed"
        warnings.warn(
            f"Numba {cause}, so robotic_arm_ik runs as plain Python, about 100 times slower. "
            "Get it with `pip install numba` or `apt install python3-numba`.",
            RuntimeWarning,
            stacklevel=2,
        )
        return False
    return True


COMPILED = _numba_works()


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
        _warn_of_unknown_numba()
        compiled = njit(function, **_OPTIONS)
    return cast(Function, compiled)


@cache
def _warn_of_unknown_numba() -> None:
    warnings.warn(
        "This version of Numba lacks an interface that robotic_arm_ik uses to save time, so its "
        "kernels are compiled again at every start, which can take several minutes. "
        'Get a tested version with `pip install "numba<0.69"`.',
        RuntimeWarning,
        stacklevel=2,
    )
