"""The analytic method: it checks a closed form's candidates, and varies held joints if needed."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.base.vectors import ZERO
from robotic_arm_ik.ik.analytic.candidates import solve_ideal_arm, verify_candidates
from robotic_arm_ik.ik.analytic.general_6r.closed_loop import solve_by_cut
from robotic_arm_ik.ik.analytic.geometry import CUTS_TRIED, GENERAL, SWIVEL, Geometry
from robotic_arm_ik.ik.analytic.planar import Z
from robotic_arm_ik.ik.analytic.redundancy import (
    TRIALS,
    continue_from_seed,
    guess_joints,
    restore_swivel,
)
from robotic_arm_ik.ik.analytic.swivel_7r import swivel_of
from robotic_arm_ik.ik.common.answers import (
    ANALYTIC,
    PENDING,
    SOLVED,
    STATUS,
    UNCHECKED,
    start_request,
    write_answer,
)
from robotic_arm_ik.ik.common.chain_kinematics import tool_frame
from robotic_arm_ik.ik.common.joint_values import copy_joints
from robotic_arm_ik.ik.common.pose_error import beyond_reach, errors_within, measure_error
from robotic_arm_ik.ik.common.problem import (
    AXIS,
    POSE,
    POSITION,
    POSITION_FIRST,
    WRAPPED,
    Problem,
    WorkMemory,
)
from robotic_arm_ik.ik.common.solutions import add_solution, take_nearest, write_nearest_first
from robotic_arm_ik.ik.common.trigonometry import TURN
from robotic_arm_ik.ik.numerical.random_restarts import search_with_restarts
from robotic_arm_ik.ik.numerical.small_move import prefer_small_move
from robotic_arm_ik.lie.frames import Frame, compose, load_frame, rotation_about

_DESCENT_BUDGET = 400
_SPINS = 4


@kernel
def solve_by_closed_form(
    geometries: RecordArray,
    problems: RecordArray,
    works: RecordArray,
    targets: Array,
    seeds: Array,
    answers: Array,
) -> int:
    geometry, problem, work = geometries[0], problems[0], works[0]
    pending = 0
    for i in range(len(targets)):
        if answers[i, STATUS] != PENDING:
            continue
        if not start_request(problem, work, targets[i], seeds[i]):
            return UNCHECKED
        _find_solutions(problem, geometry, work, True)
        take_nearest(problem, work)
        measure_error(problem, work)
        # Under position_first the next stage may find a better orientation.
        solved = work.solution_count > 0 and errors_within(problem, work, math.inf)
        if problem.prefers_small_move and not beyond_reach(problem, work):
            solved = prefer_small_move(problem, work, solved)
        write_answer(problem, work, answers[i], SOLVED if solved else PENDING, ANALYTIC)
        pending += not solved
    return pending


@kernel
def solve_all_by_closed_form(
    geometries: RecordArray,
    problems: RecordArray,
    works: RecordArray,
    target: Array,
    seed: Array,
    solutions: Array,
) -> int:
    """Write the solutions, nearest first, and return how many there are."""
    problem, work = problems[0], works[0]
    if not start_request(problem, work, target, seed):
        return UNCHECKED
    _find_solutions(problem, geometries[0], work, False)
    write_nearest_first(problem, work, solutions)
    return work.solution_count


@subroutine
def _find_solutions(
    problem: Problem, geometry: Geometry, work: WorkMemory, nearest_only: bool
) -> None:
    nearest_only = bool(nearest_only)  # Numba compiles a callee anew for each constant
    if beyond_reach(problem, work):
        return
    if problem.goal == POSITION_FIRST and problem.dof >= 6:
        work.goal = POSE
    work.singular = work.ill_conditioned = False
    work.candidate_count = 0
    swivel = swivel_of(geometry, work.seed) if geometry.family == SWIVEL else 0.0
    guess_joints(problem, geometry, work, swivel, 0)
    _try_guess(problem, geometry, work, nearest_only)
    if geometry.family == SWIVEL and geometry.deviation and work.solution_count:
        restore_swivel(problem, geometry, work, swivel)
    if continue_from_seed(problem, geometry, work) and geometry.redundant and not nearest_only:
        _list_branches_here(problem, geometry, work, nearest_only)
    if work.solution_count == 0 and (geometry.redundant or work.singular or work.goal != POSE):
        _search_guesses(problem, geometry, work, swivel, nearest_only)
    work.goal = problem.goal


@inlined
def _search_guesses(
    problem: Problem, geometry: Geometry, work: WorkMemory, swivel: float, nearest_only: bool
) -> None:
    """Try other values of the held joints: ever farther from the seed, then as iteration finds."""
    if geometry.family != GENERAL and work.goal == POSE:
        for trial in range(1, TRIALS):
            guess_joints(problem, geometry, work, swivel, trial)
            _try_guess(problem, geometry, work, nearest_only)
            if work.solution_count:
                return
    copy_joints(problem, work.seed, work.q)
    work.limits = WRAPPED
    if work.goal != POSITION_FIRST and search_with_restarts(problem, work, _DESCENT_BUDGET):
        _try_current_as_guess(problem, geometry, work, nearest_only)


@inlined
def _list_branches_here(
    problem: Problem, geometry: Geometry, work: WorkMemory, nearest_only: bool
) -> None:
    """Replace the solutions by the current one and the other branches with its held joints."""
    work.solution_count, work.least_distance = 0, math.inf
    add_solution(problem, work)
    _try_current_as_guess(problem, geometry, work, nearest_only)


@inlined
def _try_current_as_guess(
    problem: Problem, geometry: Geometry, work: WorkMemory, nearest_only: bool
) -> None:
    copy_joints(problem, work.q, work.guess)
    work.swivel = swivel_of(geometry, work.q) if geometry.family == SWIVEL else 0.0
    _try_guess(problem, geometry, work, nearest_only)


@subroutine
def _try_guess(problem: Problem, geometry: Geometry, work: WorkMemory, nearest_only: bool) -> None:
    """Solve with the held joints at their guess. What the goal leaves open is filled in."""
    target = load_frame(work.target, 0)
    if work.goal == POSITION:
        copy_joints(problem, work.guess, work.q)
        target = tool_frame(problem, work)[0], target[1]
    for _ in range(_SPINS if work.goal == AXIS else 1):
        copy_joints(problem, work.guess, work.q)
        if geometry.family != GENERAL:
            solve_ideal_arm(problem, geometry, work, target)
            verify_candidates(problem, geometry, work, nearest_only)
        # Near a singularity of the ideal arm, the real one can have solutions that it lacks.
        in_doubt = work.ill_conditioned and geometry.deviation > 0.0 and problem.dof == 6
        if geometry.family == GENERAL or in_doubt:
            _try_cuts(problem, geometry, work, target, nearest_only)
        if work.goal == AXIS:
            target = compose(target, (rotation_about(Z, TURN / _SPINS), ZERO))


@inlined
def _try_cuts(
    problem: Problem, geometry: Geometry, work: WorkMemory, target: Frame, nearest_only: bool
) -> None:
    """Run the general closed form. If a list of all solutions is uncertain, try every cut."""
    for attempt in range(CUTS_TRIED):
        copy_joints(problem, work.guess, work.q)
        certain = solve_by_cut(problem, geometry, work, target, geometry.cuts[attempt])
        work.ill_conditioned = False
        verify_candidates(problem, geometry, work, nearest_only)
        if certain and (nearest_only or (attempt == 0 and not work.ill_conditioned)):
            return
