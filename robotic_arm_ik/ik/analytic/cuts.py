"""Ranks the twelve cuts of the general closed form, by how well each finds known solutions."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.analytic.closed_form import propose_by_each_cut
from robotic_arm_ik.ik.analytic.geometry import CUTS_TRIED, GENERAL
from robotic_arm_ik.ik.problem import Work
from robotic_arm_ik.ik.records import Boxed, layout
from robotic_arm_ik.model.arm import Arm

_PROBES = 10


def with_ranked_cuts(geometry: Boxed, problem: Boxed, arm: Arm) -> Boxed:
    """The geometry, complete. This takes a kernel, so it waits until the first solve."""
    if geometry["family"][0] != GENERAL and not (arm.dof == 6 and geometry["deviation"][0]):
        return geometry
    probes = np.random.default_rng(0).uniform(-3, 3, (_PROBES, arm.dof))
    held = np.setdiff1d(np.arange(arm.dof), geometry["solved_joints"][0])
    probes[::2, held] = 0.0  # where a held joint often is, and where axes tend to line up
    misses: Array = np.empty((_PROBES, 12))
    work = np.empty(1, layout(Work))
    for target, q, row in zip(arm.fk(probes), probes, misses):
        propose_by_each_cut(geometry, problem, work, target, q, row)
    ranked = geometry.copy()
    penalties = np.log(misses + 1e-14).mean(axis=0)
    order = np.argsort(penalties, kind="stable")[:CUTS_TRIED]
    ranked["cuts"] = np.where(penalties[order] < np.log(1e-5), order, order[0])
    return ranked
