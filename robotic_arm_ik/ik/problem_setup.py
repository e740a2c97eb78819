"""Builds the kernels' `Problem` from an arm, and finds which joints affect a goal."""

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.jit.records import RecordArray, new_record
from robotic_arm_ik.ik.common.problem import AXIS, POSITION, Problem
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.forward_kinematics import DRIVER, MULTIPLIER, OFFSET, SLIDES

DEFAULT_TOLERANCE = 1e-6
ROUNDED_TOLERANCE = 1e-4  # rad: for arms of under six joints whose right angles are rounded

_ROTATION_WEIGHT = 0.3
_NO_EFFECT = 1e-9
# A roll about the tool's axis is free under the goal `axis`, but with rounded angles it still tilts
# that axis a little. Without this damping, it would swing far to gain some microradians.
_ROUNDED_DAMPING = 1e-7


def build_problem(
    arm: Arm, goal: int, position_tolerance: float, rotation_tolerance: float, diagnose_only: bool
) -> RecordArray:
    # An arm that cannot meet both position and rotation must share the error as the tolerances do.
    ratio = np.clip(position_tolerance / rotation_tolerance, 1e-3, 1e2) if arm.dof < 6 else 1.0
    allows_rounding = rotation_tolerance >= DEFAULT_TOLERANCE and _is_rounded(arm)
    rounded = allows_rounding and rotation_tolerance < ROUNDED_TOLERANCE
    return new_record(
        Problem,
        dof=arm.dof,
        goal=goal,
        position_tolerance=position_tolerance,
        rotation_tolerance=ROUNDED_TOLERANCE if rounded else rotation_tolerance,
        precision=rotation_tolerance if rounded else np.inf,
        rounded=rounded,
        length=size_of(arm),
        rotation_weight=_ROTATION_WEIGHT * ratio,
        least_damping=_ROUNDED_DAMPING * ratio**2 if allows_rounding and goal == AXIS else 0.0,
        reach=_link_lengths(arm) + _travel(arm),
        diagnose_only=diagnose_only,
        prefers_small_move=rotation_tolerance > ROUNDED_TOLERANCE and goal != POSITION,
        lower=arm.limits.lower,
        upper=arm.limits.upper,
        periodic=_periodic(arm),
        idle=_idle(goal_jacobians(arm, goal)),
        chain_rows=len(arm.chain),
        chain=arm.chain,
    )


def size_of(arm: Arm) -> float:
    """Return the sum of the arm's link lengths, in m, or 1 if they are all zero."""
    return _link_lengths(arm) or 1.0


def goal_jacobians(arm: Arm, goal: int) -> Array:
    """Return the goal's transposed Jacobians (N, dof, 6) at a few random configurations."""
    samples = np.random.default_rng(0).uniform(-2, 2, (4, arm.dof))
    poses, columns = (array[:, 0] for array in arm.tool_kinematics.jacobians(samples))
    columns[:, :, 3:] /= size_of(arm)
    if goal == POSITION:
        columns[:, :, :3] = 0.0
    elif goal == AXIS:
        columns[:, :, :3] = np.cross(columns[:, :, :3], poses[:, None, :3, 2])
    return columns


def degrees_of_redundancy(jacobians: Array) -> int:
    """Return in how many independent ways the joints can move while the goal stays met."""
    singular_values = np.linalg.svd(jacobians, compute_uv=False)
    return int((~_idle(jacobians)).sum() - (singular_values.max(axis=0) > 1e-4).sum())


def _is_rounded(arm: Arm) -> bool:
    """Whether a frame is just off a right angle, as with 1.5708, on an arm of few joints."""
    cosines = np.abs(arm.chain[:, :9])
    return arm.dof < 6 and bool(((cosines > 1e-7) & (cosines < ROUNDED_TOLERANCE)).any())


def _idle(jacobians: Array) -> BoolArray:
    return np.abs(jacobians).max(axis=(0, 2)) < _NO_EFFECT


def _periodic(arm: Arm) -> BoolArray:
    rows = arm.chain[:-1]
    repeats = (rows[:, SLIDES] == 0) & (rows[:, MULTIPLIER] % 1 == 0)
    return np.array([repeats[rows[:, DRIVER] == joint].all() for joint in range(arm.dof)])


def _link_lengths(arm: Arm) -> float:
    return float(np.linalg.norm(arm.chain[1:, 9:12], axis=1).sum())


def _travel(arm: Arm) -> float:
    farthest = np.maximum(np.abs(arm.limits.lower), np.abs(arm.limits.upper))
    return sum(
        abs(row[MULTIPLIER]) * farthest[int(row[DRIVER])] + abs(row[OFFSET])
        for row in arm.chain[:-1]
        if row[SLIDES] and row[MULTIPLIER]
    )
