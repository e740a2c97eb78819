"""For kernels that run for under a microsecond, so that the cost of the call is what counts."""

from typing import Any, NoReturn, cast

from robotic_arm_ik.base.jit import COMPILED, Function, kernel


def kernel_with_gil(function: Function) -> Function:
    """Mark an entry point that keeps the GIL. So threads may share its working memory."""
    compiled = kernel(function)
    if COMPILED:
        cast(Any, compiled).targetoptions["nogil"] = False
    return compiled


def with_fixed_types(compiled: Function, *example: Any) -> Function:
    """Run a kernel once. Return it such that it raises a TypeError for any other types.

    Numba checks them far faster than Python would. An array's type is its dtype, its axes,
    and whether it is contiguous and writable. Without Numba, every call raises.
    """
    if not COMPILED:
        return cast(Function, _refuse)
    compiled(*example)
    cast(Any, compiled).disable_compile()
    return compiled


def _refuse(*arguments: Any) -> NoReturn:
    raise TypeError("the types cannot be checked without Numba")
