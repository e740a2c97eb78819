"""Turns a method that finds one solution into a search for many."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.ik.common.trigonometry import TURN

_STARTS = 300
_SAME_JOINTS = 1e-3


def spread_starts(problem: RecordArray, seed: Array) -> Array:
    """Return the seed, then starts ever farther from it. Half are anywhere within the limits."""
    lower, upper, periodic, idle = _per_joint(problem, "lower", "upper", "periodic", "idle")
    centre = np.clip(seed, lower, upper)
    radius = np.where((periodic > 0) | np.isinf(upper - lower), np.pi, upper - lower) * (idle == 0)
    radii = np.linspace(0, 2, _STARTS).clip(max=1)[:, None] * radius
    low, high = np.maximum(lower, centre - radii), np.minimum(upper, centre + radii)
    return low + (high - low) * np.random.default_rng(0).random(radii.shape)


def distinct_nearest_first(problem: RecordArray, solutions: Array, seed: Array) -> Array:
    """Return each solution once, with the whole turns that bring it nearest to the seed."""
    lower, upper, periodic = _per_joint(problem, "lower", "upper", "periodic")
    fewest, most = np.ceil((lower - solutions) / TURN), np.floor((upper - solutions) / TURN)
    turns = np.clip(np.round((seed - solutions) / TURN), fewest, most) * periodic
    rest = np.clip(solutions + TURN * turns, lower, upper)
    rest = rest[np.argsort(np.linalg.norm(rest - seed, axis=1), kind="stable")]
    distinct = []
    while len(rest):
        distinct.append(rest[0])
        gaps = rest - rest[0]
        gaps -= TURN * np.round(gaps / TURN) * periodic
        rest = rest[np.abs(gaps).max(axis=1) > _SAME_JOINTS]
    return np.array(distinct).reshape(-1, len(seed))


def _per_joint(problem: RecordArray, *names: str) -> list[Array]:
    return [problem[name][0, : problem["dof"][0]] for name in names]
