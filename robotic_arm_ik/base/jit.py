"""The Numba shim: kernels are compiled where Numba is installed, and plain Python elsewhere.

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

_INTERNAL = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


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
    """An entry point, called from Python: cached on disk, and run without the GIL."""
    return _compile(function, "kernel", _nrt=False, no_cfunc_wrapper=True)


def inlined(function: Function) -> Function:
    """A small function that only kernels call, merged into each caller."""
    return _compile(function, "inlined", **_INTERNAL, **_forced_inlining())


def subroutine(function: Function) -> Function:
    """A larger function that only kernels call."""
    return _compile(function, "subroutine", **_INTERNAL)


@cache
def _forced_inlining() -> dict[str, bool]:
    if not COMPILED:
        return {}
    from numba.core.cpu import CPUTargetOptions

    return {"forceinline": True} if hasattr(CPUTargetOptions, "forceinline") else {}


def _compile(function: Function, role: str, **options: Any) -> Function:
    if not COMPILED:
        return function
    from numba import njit

    from robotic_arm_ik.base.kernel_cache import cache_on_disk
    from robotic_arm_ik.base.pipelines import PIPELINES

    options["pipeline_class"] = PIPELINES[role]
    compiled = njit(function, nogil=True, error_model="numpy", fastmath={"contract"}, **options)
    if role == "kernel":
        cache_on_disk(compiled)
    return cast(Function, compiled)
