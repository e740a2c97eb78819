"""The Jacobian method. It is the last stage of every method, since it also explains failures."""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import Boxed
from robotic_arm_ik.ik.answers import (
    JACOBIAN,
    METHOD,
    NOT_CONVERGED,
    PENDING,
    SOLVED,
    STATUS,
    UNCHECKED,
    UNTRIED,
    Q,
    begin,
    report,
)
from robotic_arm_ik.ik.descent import NEARBY_COST, creep
from robotic_arm_ik.ik.diagnosis import diagnose
from robotic_arm_ik.ik.joint_values import copy_joints
from robotic_arm_ik.ik.pose_error import beyond_reach, measure
from robotic_arm_ik.ik.problem import CLAMPED, POSITION, POSITION_FIRST, Problem, Work
from robotic_arm_ik.ik.restarts import search, search_best_oriented
from robotic_arm_ik.ik.solutions import SAME_ROTATION_ERROR, check, keep, take_nearest

# In iterations.
_BUDGET_BEYOND_REACH = 100
_FIRST_BUDGET = 500
_POSITION_BUDGET = 300
_SECOND_BUDGET = 2500

_HOPELESS_COST = 0.02**2


@kernel
def solve_by_jacobian(
    problems: Boxed, works: Boxed, targets: Array, seeds: Array, answers: Array
) -> int:
    problem, work = problems[0], works[0]
    for i in range(len(targets)):
        if answers[i, STATUS] == PENDING:
            if not begin(problem, work, targets[i], seeds[i]):
                return UNCHECKED
            _answer(problem, work, answers[i])
    return 0


@kernel
def judge(problems: Boxed, works: Boxed, target: Array, answer: Array) -> None:
    """Sets an answer's errors by forward kinematics, after its q was replaced."""
    problem, work = problems[0], works[0]
    begin(problem, work, target, answer[Q:])
    measure(problem, work)
    report(problem, work, answer, int(answer[STATUS]), int(answer[METHOD]))


@subroutine
def _answer(problem: Problem, work: Work, answer: Array) -> None:
    earlier = int(answer[METHOD])
    if measure(problem, work) < NEARBY_COST:
        work.limits = CLAMPED
    if problem.goal == POSITION_FIRST:
        if _answer_best_oriented(problem, work, answer):
            return
        work.goal = POSITION
    status = SOLVED
    if not _search_while_hopeful(problem, work):
        status = diagnose(problem, work, answer)
    work.goal = problem.goal
    if status == SOLVED and problem.only_explains:
        answer[STATUS] = NOT_CONVERGED  # the earlier stage's closest configuration stands
        return
    if status == SOLVED and problem.goal == POSITION_FIRST:
        creep(problem, work)
    if status != SOLVED or problem.goal == POSITION_FIRST:
        check(problem, work)
    report(problem, work, answer, status, earlier if problem.only_explains else JACOBIAN)


@inlined
def _search_while_hopeful(problem: Problem, work: Work) -> bool:
    """Most of the budget is spent only on a target whose position the tool comes near."""
    if beyond_reach(problem, work):
        return search(problem, work, _BUDGET_BEYOND_REACH)
    if search(problem, work, _FIRST_BUDGET):
        return True
    copy_joints(problem, work.q, work.set_aside)
    goal, work.goal = work.goal, POSITION
    hopeful = search(problem, work, _POSITION_BUDGET) or work.closest_cost < _HOPELESS_COST
    work.goal = goal
    copy_joints(problem, work.set_aside, work.q)
    return hopeful and search(problem, work, _SECOND_BUDGET)


@inlined
def _answer_best_oriented(problem: Problem, work: Work, answer: Array) -> bool:
    """Tries to better the orientation that an earlier stage found, if it found one."""
    method = int(answer[METHOD])
    copy_joints(problem, answer[Q:], work.q)
    if method != UNTRIED and check(problem, work):
        keep(problem, work)
    to_beat = work.least_rotation_error - SAME_ROTATION_ERROR
    if not (problem.only_explains or beyond_reach(problem, work)):
        search_best_oriented(problem, work)
    if work.solution_count == 0:
        copy_joints(problem, work.seed, work.q)
        return False
    if work.least_rotation_error < to_beat:
        take_nearest(problem, work)
        measure(problem, work)
        report(problem, work, answer, SOLVED, JACOBIAN)
    answer[STATUS] = SOLVED
    return True
