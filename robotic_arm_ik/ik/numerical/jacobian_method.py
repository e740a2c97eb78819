"""The Jacobian method. It is the last stage of every method, since it also explains failures."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.ik.common.answers import (
    JACOBIAN,
    METHOD,
    NOT_CONVERGED,
    PENDING,
    SOLVED,
    STATUS,
    UNCHECKED,
    UNTRIED,
    Q,
    start_request,
    write_answer,
)
from robotic_arm_ik.ik.common.joint_values import copy_joints
from robotic_arm_ik.ik.common.pose_error import beyond_reach, errors_within, measure_error
from robotic_arm_ik.ik.common.problem import CLAMPED, POSITION, POSITION_FIRST, Problem, WorkMemory
from robotic_arm_ik.ik.common.solutions import (
    SAME_ROTATION_ERROR,
    add_solution,
    check_solution,
    take_nearest,
)
from robotic_arm_ik.ik.numerical.diagnosis import diagnose
from robotic_arm_ik.ik.numerical.levenberg_marquardt import SMALL_MOVE_COST, minimise_error
from robotic_arm_ik.ik.numerical.random_restarts import search_best_oriented, search_with_restarts
from robotic_arm_ik.ik.numerical.small_move import prefer_small_move

# In iterations.
_BUDGET_BEYOND_REACH = 100
_FIRST_BUDGET = 500
_POSITION_BUDGET = 300
_SECOND_BUDGET = 2500

_NEARLY_REACHED_COST = 0.02**2


@kernel
def solve_by_jacobian(
    problems: RecordArray, works: RecordArray, targets: Array, seeds: Array, answers: Array
) -> int:
    """Answer the pending targets by Levenberg-Marquardt with random restarts."""
    problem, work = problems[0], works[0]
    for i in range(len(targets)):
        if answers[i, STATUS] == PENDING:
            if not start_request(problem, work, targets[i], seeds[i]):
                return UNCHECKED
            _answer(problem, work, answers[i])
    return 0


@kernel
def update_errors(problems: RecordArray, works: RecordArray, target: Array, answer: Array) -> None:
    """Sets an answer's errors by forward kinematics, after its q was replaced."""
    problem, work = problems[0], works[0]
    start_request(problem, work, target, answer[Q:])
    measure_error(problem, work)
    write_answer(problem, work, answer, int(answer[STATUS]), int(answer[METHOD]))


@subroutine
def _answer(problem: Problem, work: WorkMemory, answer: Array) -> None:
    earlier = int(answer[METHOD])
    if measure_error(problem, work) < SMALL_MOVE_COST:
        work.limits = CLAMPED
    if problem.goal == POSITION_FIRST:
        if _answer_best_oriented(problem, work, answer):
            return
        work.goal = POSITION
    solved = _search_in_stages(problem, work)
    if problem.prefers_small_move and work.goal != POSITION and not beyond_reach(problem, work):
        solved = prefer_small_move(problem, work, solved)
    status = SOLVED if solved else diagnose(problem, work, answer)
    work.goal = problem.goal
    if status == SOLVED and problem.diagnose_only:
        answer[STATUS] = NOT_CONVERGED  # the earlier stage's closest configuration stands
        return
    if status == SOLVED and problem.goal == POSITION_FIRST:
        minimise_error(problem, work)
    if status != SOLVED or problem.goal == POSITION_FIRST:
        check_solution(problem, work)
    write_answer(problem, work, answer, status, earlier if problem.diagnose_only else JACOBIAN)


@inlined
def _search_in_stages(problem: Problem, work: WorkMemory) -> bool:
    """Search briefly, and go on at length only if the tool can come near the target's position."""
    if beyond_reach(problem, work):
        return search_with_restarts(problem, work, _BUDGET_BEYOND_REACH)
    if search_with_restarts(problem, work, _FIRST_BUDGET):
        return True
    copy_joints(problem, work.q, work.saved_q)
    goal, work.goal = work.goal, POSITION
    position_reachable = (
        search_with_restarts(problem, work, _POSITION_BUDGET)
        or work.closest_cost < _NEARLY_REACHED_COST
    )
    work.goal = goal
    copy_joints(problem, work.saved_q, work.q)
    return position_reachable and search_with_restarts(problem, work, _SECOND_BUDGET)


@inlined
def _answer_best_oriented(problem: Problem, work: WorkMemory, answer: Array) -> bool:
    """Tries to better the orientation that an earlier stage found, if it found one."""
    method = int(answer[METHOD])
    copy_joints(problem, answer[Q:], work.q)
    if method != UNTRIED and check_solution(problem, work):
        add_solution(problem, work)
    to_beat = work.least_rotation_error - SAME_ROTATION_ERROR
    if not (problem.diagnose_only or beyond_reach(problem, work)):
        search_best_oriented(problem, work)
    if work.solution_count == 0:
        copy_joints(problem, work.seed, work.q)
        return False
    if work.least_rotation_error < to_beat:
        take_nearest(problem, work)
        measure_error(problem, work)
        if problem.prefers_small_move and errors_within(problem, work, math.inf):
            prefer_small_move(problem, work, True)
        write_answer(problem, work, answer, SOLVED, JACOBIAN)
    answer[STATUS] = SOLVED
    return True
