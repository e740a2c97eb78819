"""The analytic method: candidates from the closed form, with held joints varied if none holds."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.vectors import ZERO
from robotic_arm_ik.ik.analytic.candidates import correct, propose_ideal, sift
from robotic_arm_ik.ik.analytic.general import propose_by_cut, propose_general
from robotic_arm_ik.ik.analytic.geometry import GENERAL, SWIVEL, Geometry
from robotic_arm_ik.ik.analytic.planar import Z
from robotic_arm_ik.ik.analytic.swivel import swivel_of
from robotic_arm_ik.ik.answers import ANALYTIC, PENDING, SOLVED, UNCHECKED, begin, report
from robotic_arm_ik.ik.descent import NEARBY_COST, POLISHED, approach
from robotic_arm_ik.ik.joint_values import TURN, copy_joints, distance_from_seed, window, wrapped
from robotic_arm_ik.ik.pose_error import beyond_reach, measure, within
from robotic_arm_ik.ik.problem import (
    AXIS,
    CLAMPED,
    IGNORED,
    POSE,
    POSITION,
    POSITION_FIRST,
    Problem,
    Work,
)
from robotic_arm_ik.ik.records import Boxed
from robotic_arm_ik.ik.solutions import (
    check,
    keep,
    nearest_index,
    take_nearest,
    write_nearest_first,
)
from robotic_arm_ik.lie.frames import compose, load_frame, rotation_about
from robotic_arm_ik.model.chain import tool_frame

_TRIALS = 200
_COSTLY_TRIALS = 20
_SPINS = 4
# A solution is a jump if it is farther than this many times the least motion, plus this much.
_JUMP_RATIO, _JUMP_MARGIN = 4.0, 0.03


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
    geometries: Boxed, problems: Boxed, works: Boxed, targets: Array, seeds: Array, solutions: Array
) -> int:
    """For a batch of one. Returns how many rows it wrote."""
    problem, work = problems[0], works[0]
    if not begin(problem, work, targets[0], seeds[0]):
        return UNCHECKED
    _find_solutions(problem, geometries[0], work, False)
    write_nearest_first(problem, work, solutions)
    return work.solution_count


@kernel
def propose_by_each_cut(
    geometries: Boxed, problems: Boxed, works: Boxed, target: Array, q: Array, misses: Array
) -> None:
    """For a known solution q, writes how near each cut's candidates come to it."""
    problem, work = problems[0], works[0]
    begin(problem, work, target, q)
    for cut in range(len(misses)):
        copy_joints(problem, q, work.q)
        work.candidate_count, misses[cut] = 0, 1.0
        certain = propose_by_cut(problem, geometries[0], work, load_frame(work.target, 0), cut)
        for candidate in range(work.candidate_count):
            miss = 0.0 if certain else 1e-6
            for joint in range(problem.dof):
                miss += abs(wrapped(work.candidates[candidate, joint] - q[joint]))
            misses[cut] = min(misses[cut], miss)


@subroutine
def _find_solutions(problem: Problem, geometry: Geometry, work: Work, nearest_only: bool) -> None:
    if beyond_reach(problem, work):
        return
    if problem.goal == POSITION_FIRST and problem.dof >= 6:
        work.goal = POSE
    work.singular = work.delicate = False
    work.candidate_count = 0
    swivel = swivel_of(geometry, work.seed) if geometry.family == SWIVEL else 0.0
    trials = _TRIALS if geometry.family != GENERAL and work.goal == POSE else _COSTLY_TRIALS
    for trial in range(trials):
        _guess(problem, geometry, work, swivel, trial, trials)
        _try_guess(problem, geometry, work, nearest_only)
        if trial == 0:
            if geometry.family == SWIVEL and geometry.deviation and work.solution_count:
                _restore_swivel(problem, geometry, work, swivel)
            _continue_from_seed(problem, work)
        has_choices = geometry.redundant or work.singular or work.goal == POSITION
        # Descent searches a held joint sooner than the general closed form does.
        leaves_it = geometry.family == GENERAL and nearest_only and not problem.only_explains
        if work.solution_count or leaves_it or not has_choices:
            break
    work.goal = problem.goal


@inlined
def _guess(
    problem: Problem, geometry: Geometry, work: Work, swivel: float, trial: int, trials: int
) -> None:
    """First the seed's values, then others ever farther off. The swivel is tried before a torso."""
    share = min(2.0 * trial / trials, 1.0)
    work.swivel = swivel + min(2.0 * share, 1.0) * TURN * (_scattered(trial, 0) - 0.5)
    if geometry.family == SWIVEL:
        share = max(2.0 * share - 1.0, 0.0)
    for joint in range(problem.dof):
        work.guess[joint] = work.seed[joint]
        if share > 0.0:
            first, last = window(problem, work, joint, share)
            place = _scattered(trial, joint + (geometry.family == SWIVEL))
            work.guess[joint] = first + (last - first) * place


@inlined
def _scattered(trial: int, dimension: int) -> float:
    """Between 0 and 1, and evenly spread over any run of trials: multiples of an irrational."""
    steps = (0.6180339887, 0.4142135624, 0.7320508076, 0.6457513111, 0.3166247904, 0.1622776602)
    return trial * steps[dimension % len(steps)] % 1.0


@inlined
def _try_guess(problem: Problem, geometry: Geometry, work: Work, nearest_only: bool) -> None:
    """The closed forms take a whole pose, so what the goal leaves open is filled in."""
    target = load_frame(work.target, 0)
    if work.goal == POSITION:
        copy_joints(problem, work.guess, work.q)
        target = (
            tool_frame(problem.chain[: problem.chain_rows], work.q[: problem.dof])[0],
            target[1],
        )
    for _ in range(_SPINS if work.goal == AXIS else 1):
        copy_joints(problem, work.guess, work.q)
        if geometry.family != GENERAL:
            propose_ideal(problem, geometry, work, target)
            sift(problem, geometry, work, nearest_only)
        # Near a singularity of the ideal arm, the real one can have solutions that it lacks.
        if geometry.family == GENERAL or (
            work.delicate and problem.dof == 6 and geometry.deviation
        ):
            copy_joints(problem, work.guess, work.q)
            propose_general(problem, geometry, work, target)
            sift(problem, geometry, work, nearest_only)
        target = compose(target, (rotation_about(Z, TURN / _SPINS), ZERO))


@inlined
def _continue_from_seed(problem: Problem, work: Work) -> None:
    """Adds the solution of least motion where the closed form's would be a jump.

    That happens when a held or free joint has to give way: at a limit, or at a singularity.
    """
    copy_joints(problem, work.seed, work.q)
    if work.goal == POSE and (
        work.least_distance < _JUMP_MARGIN or measure(problem, work) > NEARBY_COST
    ):
        return
    work.limits = CLAMPED
    approach(problem, work, POLISHED)
    motion = distance_from_seed(problem, work)
    jumps = work.least_distance > _JUMP_RATIO * motion + _JUMP_MARGIN
    if (jumps or work.goal != POSE) and check(problem, work):
        keep(problem, work)


@subroutine
def _restore_swivel(problem: Problem, geometry: Geometry, work: Work, swivel: float) -> None:
    """Refinement shifts the swivel a little, which along a path would add up to a drift.

    So the nearest solution is solved again, aiming off by as much.
    """
    nearest = nearest_index(work)
    copy_joints(problem, work.solutions[nearest], work.q)
    for _ in range(2):
        shift = wrapped(swivel_of(geometry, work.q) - swivel)
        if abs(shift) > 0.1:
            return
        work.swivel -= shift
        propose_ideal(problem, geometry, work, load_frame(work.target, 0))
        _take_candidate_nearest(problem, work, work.solutions[nearest])
        work.limits = IGNORED
        correct(problem, geometry, work)
    if check(problem, work):
        copy_joints(problem, work.q, work.solutions[nearest])
        work.distances[nearest] = distance_from_seed(problem, work)
        work.least_distance = work.distances[nearest_index(work)]


@inlined
def _take_candidate_nearest(problem: Problem, work: Work, q: Array) -> None:
    least = 0.5
    copy_joints(problem, q, work.q)
    for candidate in range(work.candidate_count):
        gap = 0.0
        for joint in range(problem.dof):
            gap += abs(wrapped(work.candidates[candidate, joint] - q[joint]))
        if gap < least:
            least = gap
            copy_joints(problem, work.candidates[candidate], work.q)
    work.candidate_count = 0
