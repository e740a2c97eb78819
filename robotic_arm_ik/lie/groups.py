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
    """Return the pose that is reached by following a twist for unit time.

    Args:
        twist: (ω, v) of shape (6,), in rad and m, or a rotation vector ω of shape (3,).

    Returns:
        A (4, 4) pose, or a (3, 3) rotation if only ω was given.

    Raises:
        InputError: If the twist has another shape, or an entry is not within ±1e100.

    Example:
        >>> exp([0, 0, 0, 0.1, 0.2, 0.3])[:3, 3].tolist()
        [0.1, 0.2, 0.3]
    """
    given = as_array(twist, "twist", (6,), (3,))
    if np.abs(given).max() > _LARGEST:
        raise InputError(f"the twist is too large: its entries must be within ±{_LARGEST:g}")
    pose = np.empty((4, 4))
    _exp(given if len(given) == 6 else np.append(given, np.zeros(3)), pose)
    return pose if len(given) == 6 else pose[:3, :3].copy()


def log(pose: ArrayLike) -> Array:
    """Return the twist whose exponential is this pose.

    Args:
        pose: A (4, 4) pose with its position in m, or a (3, 3) rotation.

    Returns:
        (ω, v) of shape (6,), in rad and m, or only ω for a rotation. ‖ω‖ is at most π.

    Raises:
        InputError: If the matrix is not a rigid transform or a rotation.

    Example:
        >>> log(exp([0, 0, 0.5])).round(9).tolist()
        [0.0, 0.0, 0.5]
    """
    rigid, size = _as_element(pose)
    twist = np.empty(6)
    _log(rigid, twist)
    return twist if size == 4 else twist[:3]


def inverse(pose: ArrayLike) -> Array:
    """Return the inverse of a pose or of a rotation.

    Args:
        pose: A (4, 4) pose with its position in m, or a (3, 3) rotation.

    Returns:
        A matrix of the same shape.

    Raises:
        InputError: If the matrix is not a rigid transform or a rotation.
    """
    rigid, size = _as_element(pose)
    inverted = np.eye(4)
    inverted[:3, :3] = rigid[:3, :3].T
    inverted[:3, 3] = -inverted[:3, :3] @ rigid[:3, 3]
    return inverted[:size, :size].copy()


def adjoint(pose: ArrayLike) -> Array:
    """Return the matrix that takes a twist from a pose's own frame to its parent's.

    Args:
        pose: A (4, 4) pose with its position in m, or a (3, 3) rotation.

    Returns:
        A (6, 6) matrix for twists (ω, v). For a rotation, the rotation itself.

    Raises:
        InputError: If the matrix is not a rigid transform or a rotation.
    """
    rigid, size = _as_element(pose)
    rotation = rigid[:3, :3]
    if size == 3:
        return rotation.copy()
    matrix = np.zeros((6, 6))
    matrix[:3, :3] = matrix[3:, 3:] = rotation
    matrix[3:, :3] = skew(rigid[:3, 3]) @ rotation
    return matrix


def skew(v: Array) -> Array:
    """Return the skew-symmetric matrix [v], for which [v] w = v × w."""
    return np.array([[0.0, -v[2], v[1]], [v[2], 0.0, -v[0]], [-v[1], v[0], 0.0]])


def _as_element(value: ArrayLike) -> tuple[Array, int]:
    """Return a checked 4×4 pose, and the size in which it was given: 4 or 3."""
    given = as_array(value, "pose", (4, 4), (3, 3))
    pose = np.eye(4)
    pose[: len(given), : len(given)] = given
    return as_pose(pose), len(given)


@kernel
def _exp(twist: Array, pose: Array) -> None:
    """Compute the exponential of SE(3) in closed form (Rodrigues' formula and its integral)."""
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
    """Compute the logarithm of SE(3) in closed form."""
    rotation, origin = from_matrix(pose)
    omega = rotation_vector(rotation)
    angle = norm(omega)
    v = add_scaled(origin, cross(omega, origin), -0.5)
    if angle >= _TINY_ANGLE:
        axis, half = scale(omega, 1.0 / angle), 0.5 * angle
        v = add_scaled(v, cross(axis, cross(axis, origin)), 1.0 - half / math.tan(half))
    store(twist, 0, omega)
    store(twist, 3, v)
