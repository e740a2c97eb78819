"""Poses from and to the numbers that people and messages use. Quaternions are x, y, z, w."""

import math

import numpy as np
from numpy.typing import ArrayLike
from transforms3d.euler import euler2mat
from transforms3d.quaternions import mat2quat, quat2mat

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_pose
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.lie.groups import log

QUATERNION_TOLERANCE = 0.02  # lets two typed decimals through


def pose(
    xyz: ArrayLike = (0, 0, 0), *, rpy: ArrayLike | None = None, quaternion: ArrayLike | None = None
) -> Array:
    """Build a pose from a position and an orientation.

    Args:
        xyz: The position, of shape (3,), in m.
        rpy: Roll, pitch and yaw about the fixed x, y and z axes, as in URDF, in rad.
        quaternion: x, y, z, w, in place of `rpy`. A length within 2% of 1 is normalised.

    Returns:
        A (4, 4) pose. With neither `rpy` nor `quaternion`, it has no rotation.

    Raises:
        InputError: If both orientations are given, or a value is not as described.

    Example:
        >>> rpy(pose((0.5, 0.0, 0.2), rpy=(0.1, 0.2, 0.3))).round(9).tolist()
        [0.1, 0.2, 0.3]
    """
    matrix = np.eye(4)
    matrix[:3, 3] = as_array(xyz, "position", (3,))
    if rpy is not None and quaternion is not None:
        raise InputError("give rpy or quaternion, not both")
    if rpy is not None:
        matrix[:3, :3] = euler2mat(*as_array(rpy, "rpy", (3,)).tolist())
    if quaternion is not None:
        x, y, z, w = as_array(quaternion, "quaternion", (4,)).tolist()
        length = math.hypot(x, y, z, w)
        if abs(length - 1) > QUATERNION_TOLERANCE:
            raise InputError(
                f"the quaternion has length {'zero' if length == 0 else f'{length:.4g}'}, not 1; "
                "for no rotation use x=0, y=0, z=0, w=1"
            )
        matrix[:3, :3] = quat2mat((w, x, y, z))
    return matrix


def quaternion(pose: ArrayLike) -> Array:
    """Return a pose's orientation as a unit quaternion.

    Args:
        pose: A (4, 4) pose.

    Returns:
        x, y, z, w, with w ≥ 0.

    Raises:
        InputError: If the matrix is not a rigid transform.
    """
    w, x, y, z = mat2quat(as_pose(pose)[:3, :3])
    return np.array([x, y, z, w])


def angle_between(pose: Array, other: Array) -> float:
    """Return the angle between the orientations of two poses, in rad."""
    return math.hypot(*log(pose[:3, :3].T @ other[:3, :3]))


def rpy(pose: ArrayLike) -> Array:
    """Return a pose's orientation as URDF's roll, pitch and yaw.

    Args:
        pose: A (4, 4) pose.

    Returns:
        The three angles about the fixed x, y and z axes, in rad. The pitch is within ±π/2.

    Raises:
        InputError: If the matrix is not a rigid transform.
    """
    rotation = as_pose(pose)[:3, :3]
    rotation[np.abs(rotation) < 1e-12] = 0.0  # so that noise picks neither -π nor a yaw
    x, y, z = rotation.T
    yaw = math.atan2(x[1], x[0])
    # Near a pitch of ±90° the yaw is mostly rounding. Unlike transforms3d's, this roll makes up
    # for it, as it is measured from the yawed y axis.
    left = np.array([-math.sin(yaw), math.cos(yaw), 0.0])
    roll = math.atan2(0.0 - round(left @ z, 14), left @ y)
    return np.array([roll, math.atan2(0.0 - x[2], math.hypot(x[0], x[1])), yaw])
