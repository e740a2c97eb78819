"""Lets Numba check the types of a kernel's arguments, which it does far faster than Python."""

from typing import Any, NoReturn, cast

from robotic_arm_ik.base.jit import COMPILED, Function


def with_fixed_types(kernel: Function, *example: Any) -> Function:
    """Run a kernel once. Return it such that it raises a TypeError for any other types.

    An array's type is its dtype, its number of axes, and whether it is contiguous and writable.
    Without Numba nothing checks them, so then every call raises.
    """
    if not COMPILED:
        return cast(Function, _refuse)
    kernel(*example)
    cast(Any, kernel).disable_compile()
    return kernel


def _refuse(*arguments: Any) -> NoReturn:
    raise TypeError("the types cannot be checked without Numba")
