"""The three ways to write one velocity of a tool at pose T = (R, p).

body:     [V] = T⁻¹ Ṫ, in the tool's frame.
spatial:  [V] = Ṫ T⁻¹. Its linear part is the velocity of the tool-fixed point that is now at
          the base's origin, not ṗ.
aligned:  (ω, ṗ) in the base's axes: what most people mean by the tool's velocity.
"""

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_pose
from robotic_arm_ik.lie.groups import skew

TWIST_KINDS = ("body", "spatial", "aligned")


def convert_twist(twist: ArrayLike, pose: ArrayLike, source: str, target: str) -> Array:
    """Convert a twist, or a Jacobian, from one kind to another.

    Args:
        twist: (ω, v) of shape (6,), in rad/s and m/s, or a Jacobian of shape (6, n).
        pose: The (4, 4) pose of the tool in the base's frame.
        source: The kind that is given: "body", "spatial" or "aligned".
        target: The kind that is wanted.

    Returns:
        An array of the same shape as `twist`.

    Raises:
        InputError: If a kind is unknown, or an array is not as described.
    """
    given, rigid = as_array(twist, "twist", (6,), (6, None)), as_pose(pose)
    aligned = np.linalg.solve(from_aligned(rigid, source), given)
    return from_aligned(rigid, target) @ aligned


def from_aligned(pose: Array, kind: str) -> Array:
    """Return the 6×6 matrix that takes an aligned twist to this kind."""
    matrix = np.eye(6)
    if as_choice(kind, "kind of twist", TWIST_KINDS) == "body":
        matrix[:3, :3] = matrix[3:, 3:] = pose[:3, :3].T
    elif kind == "spatial":
        matrix[3:, :3] = skew(pose[:3, 3])
    return matrix
