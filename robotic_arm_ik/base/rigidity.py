"""Kernels that measure how far a 4×4 matrix is from a rigid transform."""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import cross, dot, load

EXACTLY_RIGID = 1e-12


@inlined
def rigidity_error(pose: Array) -> float:
    """Return the largest violation of orthonormality, right-handedness or the last row."""
    x, y, z = load(pose[0], 0), load(pose[1], 0), load(pose[2], 0)
    lengths = max(abs(dot(x, x) - 1.0), abs(dot(y, y) - 1.0), abs(dot(z, z) - 1.0))
    angles = max(abs(dot(x, y)), abs(dot(y, z)), abs(dot(z, x)))
    mirrored = 1.0 if dot(cross(x, y), z) < 0.0 else 0.0
    last_row = abs(pose[3, 0]) + abs(pose[3, 1]) + abs(pose[3, 2]) + abs(pose[3, 3] - 1.0)
    return max(lengths, angles, mirrored, last_row)


@kernel
def fill_rigidity_errors(poses: Array, errors: Array) -> float:
    """Write the error of each of (N, 4, 4) finite matrices, and return the largest."""
    worst = 0.0
    for i in range(len(poses)):
        errors[i] = rigidity_error(poses[i])
        worst = max(worst, errors[i])
    return worst
