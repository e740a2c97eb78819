"""Judging IK answers, and configurations that are hard to find again."""

import numpy as np
from scipy.spatial.transform import Rotation

from robotic_arm_ik import IKSolver
from robotic_arm_ik.base.jit import COMPILED
from support.arms import ALL_NAMES, BUNDLED, joint_range, random_configurations

NAMES = ALL_NAMES if COMPILED else BUNDLED


def errors(pose, target):
    """In metres and in radians."""
    turn = Rotation.from_matrix(pose[:3, :3].T @ target[:3, :3])
    return np.linalg.norm(pose[:3, 3] - target[:3, 3]), turn.magnitude()


def contains(solutions, q, tolerance=1e-4):
    """Whether q is among the solutions, whole turns aside."""
    gaps = (np.reshape(solutions, (-1, len(q))) - q + np.pi) % (2 * np.pi) - np.pi
    return bool((np.abs(gaps) < tolerance).all(axis=1).any())


def right_angled(arm, count):
    """Most joints at a multiple of 90°, which is where real arms are singular."""
    configurations = random_configurations(arm, count)
    rounded = np.clip(np.round(configurations / (np.pi / 2)) * np.pi / 2, *joint_range(arm))
    return np.where(np.random.default_rng(1).random(rounded.shape) < 0.6, rounded, configurations)


def on_limits(arm, count):
    lower, upper = joint_range(arm)
    draws = np.random.default_rng(1).random((count, arm.dof))
    return np.select([draws < 0.2, draws > 0.8], [lower, upper], random_configurations(arm, count))


def stretched(arm, count):
    """As far as the tool reaches, in random directions."""
    targets = arm.fk(random_configurations(arm, count))
    directions = np.random.default_rng(1).normal(size=(count, 3))
    targets[:, :3, 3] += 20 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return IKSolver(arm, "jacobian", "position").solve_batch(targets).q


def samples(count):
    """Fewer as plain Python."""
    return count if COMPILED else max(2, count // 100)


def assert_meets(arm, q, target, tolerance=1e-6):
    assert (arm.limits.lower <= q).all() and (q <= arm.limits.upper).all()
    assert max(errors(arm.fk(q), target)) <= 1.001 * tolerance


def nearby_seeds(arm, configurations):
    """Each joint is up to 0.3 off, within the limits."""
    offsets = np.random.default_rng(1).uniform(-0.3, 0.3, configurations.shape)
    return np.clip(configurations + offsets, arm.limits.lower, arm.limits.upper)


def far_answers(batch, seeds, configurations):
    """How many answers failed, or are over 1.5 away and over four times as far as a solution."""
    moved, needed = (np.linalg.norm(q - seeds, axis=1) for q in (batch.q, configurations))
    return int((~batch.success | (moved > np.maximum(1.5, 4 * needed))).sum())
