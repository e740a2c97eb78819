"""Picks a configuration to start from. Zero will not do: it is singular on most real arms."""

from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.model.kinematic_tree import LinkKinematics

_SAMPLES = 200
_STEPS = np.array([0.0, 0.25, -0.25, 0.5, -0.5, 0.75, -0.75, 1.0, -1.0])


def home_configuration(
    chain: Array, limits: Limits, is_free: Callable[[Array], bool] = lambda q: True
) -> Array:
    """Return joint values near zero and far from limits and singularities, with the elbow up.

    Configurations that pass `is_free` come before all others.
    """
    span = np.minimum(limits.upper - limits.lower, 2 * np.pi)
    lowest, highest = limits.lower + 0.15 * span, limits.upper - 0.15 * span
    centre = np.clip(0.0, lowest, highest)
    choices = np.clip(centre + _STEPS[:, None] * np.pi / 2, lowest, highest)
    dof = len(centre)
    picks = np.random.RandomState(0).randint(len(_STEPS), size=(_SAMPLES, dof))
    best = _best(chain, np.take_along_axis(choices, picks, axis=0), centre, is_free)
    for joint in 2 * list(range(dof)):
        candidates = np.tile(best, (len(_STEPS), 1))
        candidates[:, joint] = choices[:, joint]
        best = _best(chain, candidates, centre, is_free)
    return best


def _best(
    chain: Array, candidates: Array, centre: Array, is_free: Callable[[Array], bool]
) -> Array:
    frames = LinkKinematics.of_chain(chain).poses(candidates)
    columns = LinkKinematics.of_chain(chain, tip_only=True).jacobians(candidates)[1][:, 0]
    length = np.linalg.norm(chain[1:, 9:12], axis=1).sum() or 1.0
    columns[:, :, 3:] /= length
    dexterity = np.log(np.linalg.svd(columns, compute_uv=False) + 1e-3).sum(axis=1)
    heights = (frames[:, :, 2, 3] - frames[:, :1, 2, 3]) / length
    upright = 3 * heights.mean(axis=1) + 10 * heights.min(axis=1)
    outward = np.linalg.norm(frames[:, -1, :2, 3] - frames[:, 0, :2, 3], axis=1) / length
    plain = -0.1 * ((candidates - centre) ** 2).sum(axis=1)
    scores = dexterity + upright + 4 * np.minimum(outward, 0.45) + plain
    ranked = candidates[np.argsort(-scores, kind="stable")]
    return next(filter(is_free, (*ranked, centre)), ranked[0])
