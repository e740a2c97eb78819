"""The set of checked solutions to one request."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.joint_values import clamp, copy_joints, distance_from_seed, turn_toward_seed
from robotic_arm_ik.ik.pose_error import goal_is_met, measure
from robotic_arm_ik.ik.problem import MOST_SOLUTIONS, POSITION_FIRST, Problem, Work
from robotic_arm_ik.ik.trigonometry import wrapped

SAME_JOINTS = 1e-4
SAME_ROTATION_ERROR = 1e-4


@subroutine
def check(problem: Problem, work: Work) -> bool:
    """Puts the configuration in hand in the form in which it is given out, and judges that."""
    turn_toward_seed(problem, work)
    clamp(problem, work)
    measure(problem, work)
    return goal_is_met(problem, work)


@subroutine
def keep(problem: Problem, work: Work) -> bool:
    """Adds the checked configuration in hand. False if it is known, or worse than what is known."""
    if work.goal == POSITION_FIRST and not _is_best_oriented(problem, work):
        return False
    distance = distance_from_seed(problem, work)
    place = work.solution_count
    for known in range(work.solution_count):
        if abs(work.distances[known] - distance) < 3 * SAME_JOINTS and _same(problem, work, known):
            return False
    if place == MOST_SOLUTIONS:
        place = _ranked(work, MOST_SOLUTIONS - 1)
    else:
        work.solution_count += 1
    copy_joints(problem, work.q, work.solutions[place])
    work.distances[place] = distance
    work.least_distance = min(work.least_distance, distance)
    return True


@inlined
def take_nearest(problem: Problem, work: Work) -> None:
    """Or the seed, if there is no solution."""
    if work.solution_count:
        copy_joints(problem, work.solutions[nearest_index(work)], work.q)
    else:
        copy_joints(problem, work.seed, work.q)


@inlined
def nearest_index(work: Work) -> int:
    return _ranked(work, 0)


@inlined
def write_nearest_first(problem: Problem, work: Work, rows: Array) -> None:
    for known in range(work.solution_count):
        copy_joints(problem, work.solutions[known], rows[_rank(work, known)])


@inlined
def _rank(work: Work, known: int) -> int:
    rank, own = 0, work.distances[known]
    for other in range(work.solution_count):
        rank += (work.distances[other] < own) | ((work.distances[other] == own) & (other < known))
    return rank


@inlined
def _ranked(work: Work, rank: int) -> int:
    known = 0
    while _rank(work, known) != rank:
        known += 1
    return known


@inlined
def _same(problem: Problem, work: Work, known: int) -> bool:
    for joint in range(problem.dof):
        gap = work.q[joint] - work.solutions[known, joint]
        if abs(wrapped(gap) if problem.periodic[joint] else gap) > SAME_JOINTS:
            return False
    return True


@inlined
def _is_best_oriented(problem: Problem, work: Work) -> bool:
    """Forgets the known solutions if the one in hand is clearly better oriented."""
    error, least = work.rotation_error, work.least_rotation_error
    meets, met = error <= problem.rotation_tolerance, least <= problem.rotation_tolerance
    if meets == met and (meets or abs(error - least) <= SAME_ROTATION_ERROR):
        return True
    if error < least:
        work.solution_count, work.least_distance, work.least_rotation_error = 0, math.inf, error
    return error < least
