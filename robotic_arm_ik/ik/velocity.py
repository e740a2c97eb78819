"""Differential kinematics: joint velocities for a twist, and distance from singularity."""

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_positive
from robotic_arm_ik.lie.twists import convert_twist
from robotic_arm_ik.model.arm import Arm


def joint_velocities(
    arm: Arm, q: ArrayLike, twist: ArrayLike, kind: str = "aligned", damping: float = 0.02
) -> Array:
    """The least joint velocities that give the tool this twist (ω, v), or come nearest to it.

    Only directions whose singular value is below `damping` are damped. So the answer is exact
    away from singularities, and never longer than the aligned twist divided by `damping`.
    """
    wanted = convert_twist(as_array(twist, "twist", (6,)), arm.fk(q), kind, "aligned")
    left, gains, right = np.linalg.svd(arm.jacobian(q, "aligned"), full_matrices=False)
    inverse_gains = gains / np.maximum(gains, as_positive(damping, "damping")) ** 2
    return right.T @ (inverse_gains * (left.T @ wanted))


def manipulability(arm: Arm, q: ArrayLike) -> float:
    """Yoshikawa's measure, the product of the Jacobian's singular values: 0 at a singularity."""
    return float(np.linalg.svd(arm.jacobian(q, "aligned"), compute_uv=False).prod())
