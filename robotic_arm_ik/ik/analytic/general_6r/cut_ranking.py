"""Ranks the cuts of the general closed form, by how well each finds known solutions."""

from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import COMPILED, kernel
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.ik.analytic.general_6r.closed_loop import CUTS, solve_by_cut
from robotic_arm_ik.ik.analytic.geometry import CUTS_TRIED, GENERAL
from robotic_arm_ik.ik.analytic.subproblems import take_candidate_nearest
from robotic_arm_ik.ik.common.answers import start_request
from robotic_arm_ik.ik.common.joint_values import copy_joints
from robotic_arm_ik.ik.common.problem import SCRATCH
from robotic_arm_ik.lie.frames import load_frame

_PROBES = 12 if COMPILED else 3  # as plain Python, each takes half a second
_FOUND = 0.1  # near enough for refinement to finish


def with_ranked_cuts(
    geometry: RecordArray, problem: RecordArray, fk: Callable[[Array], Array]
) -> RecordArray:
    """Return the geometry with its cuts ranked. This runs a kernel, so it waits for a solve."""
    dof = problem["dof"][0]
    if geometry["family"][0] != GENERAL and not (dof == 6 and geometry["deviation"][0]):
        return geometry
    probes = np.random.default_rng(0).uniform(-3, 3, (_PROBES, dof))
    probes[::2, geometry["held"][0, :dof] > 0] = 0.0  # usual, and where axes tend to line up
    penalties = np.zeros(2 * CUTS)
    for target, q in zip(fk(probes), probes):
        _penalise_cuts(geometry, problem, SCRATCH.work, target, q, penalties)
    # Later tries are on the perturbed arm, to avoid what made the first one degenerate.
    first = penalties.argmin()
    perturbed = CUTS + np.argsort(penalties[CUTS:], kind="stable")
    ranked = geometry.copy()
    ranked["cuts"] = [first, *perturbed[perturbed != first][: CUTS_TRIED - 1]]
    return ranked


@kernel
def _penalise_cuts(
    geometries: RecordArray,
    problems: RecordArray,
    works: RecordArray,
    target: Array,
    q: Array,
    penalties: Array,
) -> None:
    """Penalise a cut most for missing the solution q, less for uncertainty, least for error."""
    problem, work = problems[0], works[0]
    start_request(problem, work, target, q)
    for cut in range(len(penalties)):
        copy_joints(problem, q, work.q)
        work.candidate_count = 0
        certain = solve_by_cut(problem, geometries[0], work, load_frame(work.target, 0), cut)
        miss = take_candidate_nearest(problem, work, q)
        penalties[cut] += 4.0 if miss > _FOUND else miss**0.25 + (not certain)
