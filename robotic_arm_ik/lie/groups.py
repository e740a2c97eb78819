"""Exponential, logarithm, inverse and adjoint, of rotations and of poses."""

import math

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_pose
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.vectors import add_scaled, cross, load, norm, scale, store
from robotic_arm_ik.lie.frames import (
    NO_ROTATION,
    from_matrix,
    rotation_about,
    rotation_vector,
    to_matrix,
)

_TINY_ANGLE = 1e-100
_LARGEST = 1e100  # its square is still a float


def exp(twist: ArrayLike) -> Array:
    """The pose reached by following a twist (ω, v) for unit time; from ω alone, a rotation."""
    given = as_array(twist, "twist", (6,), (3,))
    if np.abs(given).max() > _LARGEST:
        raise InputError(f"the twist is too large: its entries must be within ±{_LARGEST:g}")
    pose = np.empty((4, 4))
    _exp(given if len(given) == 6 else np.append(given, np.zeros(3)), pose)
    return pose if len(given) == 6 else pose[:3, :3].copy()


def log(pose: ArrayLike) -> Array:
    """The twist (ω, v) of a pose, or the ω of a 3×3 rotation, with ‖ω‖ ≤ π."""
    rigid, size = _as_element(pose)
    twist = np.empty(6)
    _log(rigid, twist)
    return twist if size == 4 else twist[:3]


def inverse(pose: ArrayLike) -> Array:
    """The inverse of a pose or a 3×3 rotation."""
    rigid, size = _as_element(pose)
    inverted = np.eye(4)
    inverted[:3, :3] = rigid[:3, :3].T
    inverted[:3, 3] = -inverted[:3, :3] @ rigid[:3, 3]
    return inverted[:size, :size].copy()


def adjoint(pose: ArrayLike) -> Array:
    """The matrix that takes a twist from a pose's own frame to its parent's."""
    rigid, size = _as_element(pose)
    rotation = rigid[:3, :3]
    if size == 3:
        return rotation.copy()
    matrix = np.zeros((6, 6))
    matrix[:3, :3] = matrix[3:, 3:] = rotation
    matrix[3:, :3] = skew(rigid[:3, 3]) @ rotation
    return matrix


def skew(v: Array) -> Array:
    """[v], for which [v] w = v × w."""
    return np.array([[0.0, -v[2], v[1]], [v[2], 0.0, -v[0]], [-v[1], v[0], 0.0]])


def _as_element(value: ArrayLike) -> tuple[Array, int]:
    """A checked pose, and whether it was given as 4×4 or as 3×3."""
    given = as_array(value, "pose", (4, 4), (3, 3))
    pose = np.eye(4)
    pose[: len(given), : len(given)] = given
    return as_pose(pose), len(given)


@kernel
def _exp(twist: Array, pose: Array) -> None:
    omega, v = load(twist, 0), load(twist, 3)
    angle = norm(omega)
    if angle < _TINY_ANGLE:
        to_matrix((NO_ROTATION, v), pose)
        return
    axis = scale(omega, 1.0 / angle)
    across = cross(axis, v)
    origin = add_scaled(v, across, 2.0 * math.sin(0.5 * angle) ** 2 / angle)
    origin = add_scaled(origin, cross(axis, across), 1.0 - math.sin(angle) / angle)
    to_matrix((rotation_about(axis, angle), origin), pose)


@kernel
def _log(pose: Array, twist: Array) -> None:
    rotation, origin = from_matrix(pose)
    omega = rotation_vector(rotation)
    angle = norm(omega)
    v = add_scaled(origin, cross(omega, origin), -0.5)
    if angle >= _TINY_ANGLE:
        axis, half = scale(omega, 1.0 / angle), 0.5 * angle
        v = add_scaled(v, cross(axis, cross(axis, origin)), 1.0 - half / math.tan(half))
    store(twist, 0, omega)
    store(twist, 3, v)
