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
    """Return the smallest joint velocities that give the tool a twist, by damped least squares.

    Only directions whose singular value is below `damping` are damped. So the answer is exact
    away from singularities, and never longer than the aligned twist divided by `damping`.

    Args:
        arm: The arm.
        q: Joint values of shape (dof,), in rad or m.
        twist: The tool's velocity (ω, v), of shape (6,), in rad/s and m/s.
        kind: "aligned", "body" or "spatial", as for `Arm.jacobian`.
        damping: The singular value of the Jacobian below which a direction is damped.

    Returns:
        Joint velocities of shape (dof,), in rad/s or m/s. They may exceed the velocity limits.

    Raises:
        InputError: If an argument is not as described.
    """
    wanted = convert_twist(as_array(twist, "twist", (6,)), arm.fk(q), kind, "aligned")
    left, gains, right = np.linalg.svd(arm.jacobian(q, "aligned"), full_matrices=False)
    inverse_gains = gains / np.maximum(gains, as_positive(damping, "damping")) ** 2
    return right.T @ (inverse_gains * (left.T @ wanted))


def manipulability(arm: Arm, q: ArrayLike) -> float:
    """Return Yoshikawa's measure of the distance from a singularity.

    Args:
        arm: The arm.
        q: Joint values of shape (dof,), in rad or m.

    Returns:
        The product of the Jacobian's singular values. It is 0 at a singularity.

    Raises:
        InputError: If `q` has another shape or is not finite.
    """
    return float(np.linalg.svd(arm.jacobian(q, "aligned"), compute_uv=False).prod())
