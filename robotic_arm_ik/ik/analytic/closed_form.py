"""The analytic method: candidates from the closed form, with held joints varied if none holds."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import Boxed
from robotic_arm_ik.base.vectors import ZERO
from robotic_arm_ik.ik.analytic.candidates import propose_ideal, sift
from robotic_arm_ik.ik.analytic.general import propose_by_cut
from robotic_arm_ik.ik.analytic.geometry import CUTS_TRIED, GENERAL, SWIVEL, Geometry
from robotic_arm_ik.ik.analytic.planar import Z
from robotic_arm_ik.ik.analytic.redundancy import (
    TRIALS,
    continue_from_seed,
    guess_joints,
    restore_swivel,
)
from robotic_arm_ik.ik.analytic.swivel import swivel_of
from robotic_arm_ik.ik.answers import ANALYTIC, PENDING, SOLVED, UNCHECKED, begin, report
from robotic_arm_ik.ik.joint_values import copy_joints
from robotic_arm_ik.ik.pose_error import beyond_reach, measure, within
from robotic_arm_ik.ik.problem import AXIS, POSE, POSITION, POSITION_FIRST, WRAPPED, Problem, Work
from robotic_arm_ik.ik.restarts import search
from robotic_arm_ik.ik.solutions import take_nearest, write_nearest_first
from robotic_arm_ik.ik.tool_motion import tool_in_hand
from robotic_arm_ik.ik.trigonometry import TURN
from robotic_arm_ik.lie.frames import Frame, compose, load_frame, rotation_about

_DESCENT_BUDGET = 400
_SPINS = 4


@kernel
def solve_by_closed_form(
    geometries: Boxed, problems: Boxed, works: Boxed, targets: Array, seeds: Array, answers: Array
) -> int:
    geometry, problem, work = geometries[0], problems[0], works[0]
    pending = 0
    for i in range(len(targets)):
        if not begin(problem, work, targets[i], seeds[i]):
            return UNCHECKED
        _find_solutions(problem, geometry, work, True)
        take_nearest(problem, work)
        measure(problem, work)
        # Under position_first the next stage may find a better orientation.
        solved = work.solution_count > 0 and within(problem, work, math.inf)
        report(problem, work, answers[i], SOLVED if solved else PENDING, ANALYTIC)
        pending += not solved
    return pending


@kernel
def solve_all_by_closed_form(
    geometries: Boxed, problems: Boxed, works: Boxed, target: Array, seed: Array, solutions: Array
) -> int:
    """Returns how many rows it wrote."""
    problem, work = problems[0], works[0]
    if not begin(problem, work, target, seed):
        return UNCHECKED
    _find_solutions(problem, geometries[0], work, False)
    write_nearest_first(problem, work, solutions)
    return work.solution_count


@subroutine
def _find_solutions(problem: Problem, geometry: Geometry, work: Work, nearest_only: bool) -> None:
    if beyond_reach(problem, work):
        return
    if problem.goal == POSITION_FIRST and problem.dof >= 6:
        work.goal = POSE
    work.singular = work.delicate = False
    work.candidate_count = 0
    swivel = swivel_of(geometry, work.seed) if geometry.family == SWIVEL else 0.0
    guess_joints(problem, geometry, work, swivel, 0)
    _try_guess(problem, geometry, work, nearest_only)
    if geometry.family == SWIVEL and geometry.deviation and work.solution_count:
        restore_swivel(problem, geometry, work, swivel)
    continue_from_seed(problem, work)
    if work.solution_count == 0 and (geometry.redundant or work.singular or work.goal != POSE):
        _search_guesses(problem, geometry, work, swivel, nearest_only)
    work.goal = problem.goal


@inlined
def _search_guesses(
    problem: Problem, geometry: Geometry, work: Work, swivel: float, nearest_only: bool
) -> None:
    """Outward from the seed where a try is cheap, and then wherever descent finds a way."""
    if geometry.family != GENERAL and work.goal == POSE:
        for trial in range(1, TRIALS):
            guess_joints(problem, geometry, work, swivel, trial)
            _try_guess(problem, geometry, work, nearest_only)
            if work.solution_count:
                return
    copy_joints(problem, work.seed, work.q)
    work.limits = WRAPPED
    if work.goal != POSITION_FIRST and search(problem, work, _DESCENT_BUDGET):
        copy_joints(problem, work.q, work.guess)
        work.swivel = swivel_of(geometry, work.q) if geometry.family == SWIVEL else 0.0
        _try_guess(problem, geometry, work, nearest_only)


@subroutine
def _try_guess(problem: Problem, geometry: Geometry, work: Work, nearest_only: bool) -> None:
    """The closed forms take a whole pose, so what the goal leaves open is filled in."""
    target = load_frame(work.target, 0)
    if work.goal == POSITION:
        copy_joints(problem, work.guess, work.q)
        target = tool_in_hand(problem, work)[0], target[1]
    for _ in range(_SPINS if work.goal == AXIS else 1):
        copy_joints(problem, work.guess, work.q)
        if geometry.family != GENERAL:
            propose_ideal(problem, geometry, work, target)
            sift(problem, geometry, work, nearest_only)
        # Near a singularity of the ideal arm, the real one can have solutions that it lacks.
        in_doubt = work.delicate and geometry.deviation > 0.0 and problem.dof == 6
        if geometry.family == GENERAL or in_doubt:
            _try_cuts(problem, geometry, work, target, nearest_only)
        if work.goal == AXIS:
            target = compose(target, (rotation_about(Z, TURN / _SPINS), ZERO))


@inlined
def _try_cuts(
    problem: Problem, geometry: Geometry, work: Work, target: Frame, nearest_only: bool
) -> None:
    """The general closed form. Once a list of all solutions is in doubt, every cut is tried."""
    for attempt in range(CUTS_TRIED):
        copy_joints(problem, work.guess, work.q)
        certain = propose_by_cut(problem, geometry, work, target, geometry.cuts[attempt])
        work.delicate = False
        sift(problem, geometry, work, nearest_only)
        if certain and (nearest_only or (attempt == 0 and not work.delicate)):
            return
