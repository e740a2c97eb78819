"""Checks and converts input, so that kernels see only finite, contiguous float64 arrays."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import cross, dot, load

Shape = tuple[int | None, ...]

RIGID_TOLERANCE = 1e-5  # lets float32 and six printed decimals through
EXACTLY_RIGID = 1e-12


def as_floats(value: ArrayLike, name: str) -> Array:
    """A fresh float64 array of any shape, which may hold NaN and infinity."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers in rows of one length: {error}") from None
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} must be real numbers in rows of one length, not {value!r:.60}")
    return array.astype(np.float64, order="C")


def as_array(value: ArrayLike, name: str, *shapes: Shape) -> Array:
    """A fresh, finite float64 array of one of the shapes, in which None is any length."""
    array = as_floats(value, name)
    if shapes and array.shape not in shapes and not any(_fits(array, s) for s in shapes):
        wanted = " or ".join(str(shape).replace("None", "N") for shape in shapes)
        raise InputError(f"{name} must have shape {wanted}, not {array.shape}")
    finite = np.isfinite(array)
    if np.count_nonzero(finite) < finite.size:  # several times quicker than all()
        index = [int(i) for i in np.argwhere(~finite)[0]]
        raise InputError(f"{name}{index or ''} is {array[tuple(index)]}; it must be finite")
    return array


def as_number(value: Any, name: str, lowest: float = -math.inf, highest: float = math.inf) -> float:
    number = float(as_array(value, name, ()))
    if not lowest <= number <= highest:
        raise InputError(f"{name} must be between {lowest:g} and {highest:g}, not {number:g}")
    return number


def as_positive(value: Any, name: str) -> float:
    number = as_number(value, name)
    if number <= 0:
        raise InputError(f"{name} must be above 0, not {number:g}")
    return number


def as_choice(value: str, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(unknown_name(name, value, choices))
    return value


def as_pose(value: ArrayLike, name: str = "pose") -> Array:
    """A fresh 4×4 rigid transform, with rounding errors taken out of its rotation."""
    return _made_rigid(as_array(value, name, (4, 4))[None], name)[0]


def as_poses(value: ArrayLike, name: str = "poses") -> Array:
    return _made_rigid(as_array(value, name, (None, 4, 4)), name)


@inlined
def rigidity_error(pose: Array) -> float:
    """How far a finite 4×4 matrix is from a rigid transform."""
    x, y, z = load(pose[0], 0), load(pose[1], 0), load(pose[2], 0)
    lengths = max(abs(dot(x, x) - 1.0), abs(dot(y, y) - 1.0), abs(dot(z, z) - 1.0))
    angles = max(abs(dot(x, y)), abs(dot(y, z)), abs(dot(z, x)))
    mirrored = 1.0 if dot(cross(x, y), z) < 0.0 else 0.0
    last_row = abs(pose[3, 0]) + abs(pose[3, 1]) + abs(pose[3, 2]) + abs(pose[3, 3] - 1.0)
    return max(lengths, angles, mirrored, last_row)


@kernel
def _rigidity_errors(poses: Array, errors: Array) -> float:
    worst = 0.0
    for i in range(len(poses)):
        errors[i] = rigidity_error(poses[i])
        worst = max(worst, errors[i])
    return worst


def _made_rigid(poses: Array, name: str) -> Array:
    errors = np.empty(len(poses))
    worst = _rigidity_errors(poses, errors)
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


def _fits(array: Array, shape: Shape) -> bool:
    return array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape)
    )
