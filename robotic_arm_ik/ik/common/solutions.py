"""The set of checked solutions to one request."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.common.joint_values import (
    clamp,
    copy_joints,
    distance_from_seed,
    wrap_toward_seed,
)
from robotic_arm_ik.ik.common.pose_error import goal_is_met, measure_error
from robotic_arm_ik.ik.common.problem import MAX_SOLUTIONS, POSITION_FIRST, Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import wrapped

SAME_JOINTS = 1e-4
SAME_ROTATION_ERROR = 1e-4

_INEXACT_PENALTY = 4.0  # on the distance of a solution that needs the allowance for rounded angles


@subroutine
def check_solution(problem: Problem, work: WorkMemory) -> bool:
    """Wrap and clamp the current configuration, and return whether it then meets the goal."""
    wrap_toward_seed(problem, work)
    clamp(problem, work)
    measure_error(problem, work)
    return goal_is_met(problem, work)


@subroutine
def add_solution(problem: Problem, work: WorkMemory) -> bool:
    """Add the checked current configuration. Return False if it is known or worse oriented."""
    if work.goal == POSITION_FIRST and not _is_best_oriented(problem, work):
        return False
    distance = distance_from_seed(problem, work)
    if problem.rounded and work.rotation_error > problem.precision:
        distance *= _INEXACT_PENALTY
    place = work.solution_count
    for known in range(work.solution_count):
        if abs(work.distances[known] - distance) < 3 * SAME_JOINTS and _same(problem, work, known):
            return False
    if place == MAX_SOLUTIONS:
        place = _ranked(work, MAX_SOLUTIONS - 1)
    else:
        work.solution_count += 1
    copy_joints(problem, work.q, work.solutions[place])
    work.distances[place] = distance
    work.least_distance = min(work.least_distance, distance)
    return True


@inlined
def take_nearest(problem: Problem, work: WorkMemory) -> None:
    """Move to the solution nearest to the seed, or to the seed if there is no solution."""
    if work.solution_count:
        copy_joints(problem, work.solutions[nearest_index(work)], work.q)
    else:
        copy_joints(problem, work.seed, work.q)


@inlined
def nearest_index(work: WorkMemory) -> int:
    return _ranked(work, 0)


@inlined
def write_nearest_first(problem: Problem, work: WorkMemory, rows: Array) -> None:
    for known in range(work.solution_count):
        copy_joints(problem, work.solutions[known], rows[_rank(work, known)])


@inlined
def _rank(work: WorkMemory, known: int) -> int:
    rank, own = 0, work.distances[known]
    for other in range(work.solution_count):
        rank += (work.distances[other] < own) | ((work.distances[other] == own) & (other < known))
    return rank


@inlined
def _ranked(work: WorkMemory, rank: int) -> int:
    known = 0
    while _rank(work, known) != rank:
        known += 1
    return known


@inlined
def _same(problem: Problem, work: WorkMemory, known: int) -> bool:
    for joint in range(problem.dof):
        gap = work.q[joint] - work.solutions[known, joint]
        if abs(wrapped(gap) if problem.periodic[joint] else gap) > SAME_JOINTS:
            return False
    return True


@inlined
def _is_best_oriented(problem: Problem, work: WorkMemory) -> bool:
    """Return whether no known solution is better oriented, and forget those that are worse."""
    error, least = work.rotation_error, work.least_rotation_error
    meets, met = error <= problem.rotation_tolerance, least <= problem.rotation_tolerance
    if meets == met and (meets or abs(error - least) <= SAME_ROTATION_ERROR):
        return True
    if error < least:
        work.solution_count, work.least_distance, work.least_rotation_error = 0, math.inf, error
    return error < least
