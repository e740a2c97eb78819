"""Checks and converts input, so that kernels see only finite, contiguous float64 arrays.

Each function raises `InputError`, and calls the value `name` in its message.
"""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.rigidity import EXACTLY_RIGID, fill_rigidity_errors

Shape = tuple[int | None, ...]

RIGID_TOLERANCE = 1e-5  # lets float32 and six printed decimals through


def as_floats(value: ArrayLike, name: str) -> Array:
    """Return a new float64 array of any shape, which may hold NaN and infinity."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers in rows of one length: {error}") from None
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} must be real numbers in rows of one length, not {value!r:.60}")
    return array.astype(np.float64, order="C")


def as_array(value: ArrayLike, name: str, *shapes: Shape) -> Array:
    """Return a new, finite float64 array of one of the shapes, in which None is any length."""
    array = as_floats(value, name)
    if shapes and array.shape not in shapes and not any(_has_shape(array, s) for s in shapes):
        wanted = " or ".join(str(shape).replace("None", "N") for shape in shapes)
        raise InputError(f"{name} must have shape {wanted}, not {array.shape}")
    finite = np.isfinite(array)
    if np.count_nonzero(finite) < finite.size:  # several times quicker than all()
        index = [int(i) for i in np.argwhere(~finite)[0]]
        raise InputError(f"{name}{index or ''} is {array[tuple(index)]}; it must be finite")
    return array


def as_number(value: Any, name: str, lowest: float = -math.inf, highest: float = math.inf) -> float:
    """Return a finite number between `lowest` and `highest`, both included."""
    number = float(as_array(value, name, ()))
    if not lowest <= number <= highest:
        raise InputError(f"{name} must be between {lowest:g} and {highest:g}, not {number:g}")
    return number


def as_positive(value: Any, name: str) -> float:
    """Return a finite number above zero."""
    number = as_number(value, name)
    if number <= 0:
        raise InputError(f"{name} must be above 0, not {number:g}")
    return number


def as_choice(value: str, name: str, choices: Collection[str]) -> str:
    """Return a string that is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(unknown_name(name, value, choices))
    return value


def as_pose(value: ArrayLike, name: str = "pose") -> Array:
    """Return a new 4×4 rigid transform, with rounding errors taken out of its rotation."""
    return _orthonormalised(as_array(value, name, (4, 4))[None], name)[0]


def as_poses(value: ArrayLike, name: str = "poses") -> Array:
    """Return new (N, 4, 4) rigid transforms, each as from `as_pose`."""
    return _orthonormalised(as_array(value, name, (None, 4, 4)), name)


def _orthonormalised(poses: Array, name: str) -> Array:
    errors = np.empty(len(poses))
    worst = fill_rigidity_errors(poses, errors)
    if worst > RIGID_TOLERANCE:
        which = f"{name}[{errors.argmax()}]" if len(poses) > 1 else name
        raise InputError(
            f"{which} is not a rigid transform (off by {worst:.2g}): its rotation must be "
            "orthonormal and right-handed, and its last row 0 0 0 1"
        )
    if worst > EXACTLY_RIGID:
        rounded = errors > EXACTLY_RIGID
        left, _, right = np.linalg.svd(poses[rounded, :3, :3])
        poses[rounded, :3, :3] = left @ right
        poses[rounded, 3] = (0, 0, 0, 1)
    return poses


def _has_shape(array: Array, shape: Shape) -> bool:
    return array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape)
    )
