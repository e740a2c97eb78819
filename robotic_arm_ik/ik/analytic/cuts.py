"""Ranks the cuts of the general closed form, by how well each finds known solutions."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import COMPILED, kernel
from robotic_arm_ik.base.jit.records import Boxed
from robotic_arm_ik.ik.analytic.general import CUTS, propose_by_cut
from robotic_arm_ik.ik.analytic.geometry import CUTS_TRIED, GENERAL
from robotic_arm_ik.ik.analytic.subproblems import take_candidate_nearest
from robotic_arm_ik.ik.answers import begin
from robotic_arm_ik.ik.joint_values import copy_joints
from robotic_arm_ik.ik.problem import SCRATCH
from robotic_arm_ik.lie.frames import load_frame
from robotic_arm_ik.model.arm import Arm

_PROBES = 12 if COMPILED else 3  # as plain Python, each takes half a second
_FOUND = 0.1  # near enough for refinement to finish


def with_ranked_cuts(geometry: Boxed, problem: Boxed, arm: Arm) -> Boxed:
    """The geometry, complete. This takes a kernel, so it waits until the first solve."""
    if geometry["family"][0] != GENERAL and not (arm.dof == 6 and geometry["deviation"][0]):
        return geometry
    probes = np.random.default_rng(0).uniform(-3, 3, (_PROBES, arm.dof))
    probes[::2, geometry["held"][0, : arm.dof] > 0] = 0.0  # usual, and where axes tend to line up
    penalties = np.zeros(2 * CUTS)
    for target, q in zip(arm.fk(probes), probes):
        _penalise_cuts(geometry, problem, SCRATCH.work, target, q, penalties)
    # Only the first try may be on the arm as it is: a second must get away from what spoilt that.
    first = penalties.argmin()
    nudged = CUTS + np.argsort(penalties[CUTS:], kind="stable")
    ranked = geometry.copy()
    ranked["cuts"] = [first, *nudged[nudged != first][: CUTS_TRIED - 1]]
    return ranked


@kernel
def _penalise_cuts(
    geometries: Boxed, problems: Boxed, works: Boxed, target: Array, q: Array, penalties: Array
) -> None:
    """Most for missing the solution q, less for being in doubt, least for being imprecise."""
    problem, work = problems[0], works[0]
    begin(problem, work, target, q)
    for cut in range(len(penalties)):
        copy_joints(problem, q, work.q)
        work.candidate_count = 0
        certain = propose_by_cut(problem, geometries[0], work, load_frame(work.target, 0), cut)
        miss = take_candidate_nearest(problem, work, q)
        penalties[cut] += 4.0 if miss > _FOUND else miss**0.25 + (not certain)
