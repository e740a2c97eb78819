"""Finds out why a target was not met, and the configuration that comes closest."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.common.answers import (
    BLOCKING_JOINT,
    CAUSE,
    JOINT_LIMIT,
    NEEDED_VALUE,
    NOT_CONVERGED,
    OUT_OF_REACH,
    SOLVED,
    THE_ORIENTATION,
    THE_POSITION,
    UNKNOWN_PART,
    record_closest,
)
from robotic_arm_ik.ik.common.joint_values import (
    clamped,
    copy_joints,
    randomise_joints,
    wrap_toward_seed,
)
from robotic_arm_ik.ik.common.pose_error import beyond_reach, errors_within
from robotic_arm_ik.ik.common.problem import IGNORED, POSITION, WRAPPED, Problem, WorkMemory
from robotic_arm_ik.ik.common.solutions import check_solution
from robotic_arm_ik.ik.numerical.levenberg_marquardt import levenberg_marquardt, minimise_error
from robotic_arm_ik.ik.numerical.random_restarts import search_with_restarts

_BUDGET_WITHOUT_LIMITS = 500
_POSITION_BUDGET = 200
_CLOSEST_STARTS = 8
_ROUNDING_COST = 1e-20  # so close that it is the tolerance that is too tight


@subroutine
def diagnose(problem: Problem, work: WorkMemory, answer: Array) -> int:
    """Return the status of a failed search, and move to the closest configuration."""
    work.limits = WRAPPED
    cost = minimise_error(problem, work)
    if check_solution(problem, work):
        return SOLVED
    if cost < _ROUNDING_COST:
        return NOT_CONVERGED
    closest = work.saved_q
    copy_joints(problem, work.q, closest)
    if not beyond_reach(problem, work):
        excess = _least_excess(problem, work, answer)
        if excess == 0.0:
            return SOLVED if check_solution(problem, work) else NOT_CONVERGED
        copy_joints(problem, closest, work.q)
        if excess < math.inf:
            return JOINT_LIMIT
    # Where the position itself is out of reach, "how far" should not depend on the orientation.
    goal, work.goal = work.goal, POSITION
    if search_with_restarts(problem, work, _POSITION_BUDGET):
        answer[CAUSE] = UNKNOWN_PART if goal == POSITION else THE_ORIENTATION
        copy_joints(problem, closest, work.q)
    else:
        answer[CAUSE] = THE_POSITION
        _minimise_from_several_starts(problem, work)
    work.goal = goal
    return OUT_OF_REACH


@inlined
def _minimise_from_several_starts(problem: Problem, work: WorkMemory) -> None:
    """Find the closest configuration. The search's long steps overshoot a distant target."""
    for _ in range(_CLOSEST_STARTS):
        record_closest(problem, work, minimise_error(problem, work))
        randomise_joints(problem, work)
    copy_joints(problem, work.closest, work.q)
    minimise_error(problem, work)


@inlined
def _least_excess(problem: Problem, work: WorkMemory, answer: Array) -> float:
    """Solves without limits, and names the blocking joint of the solution that is least outside."""
    least, last_iteration = math.inf, work.iterations + _BUDGET_WITHOUT_LIMITS
    work.limits = IGNORED
    while work.iterations < last_iteration:
        levenberg_marquardt(problem, work, math.inf)
        excess = (
            wrap_toward_seed(problem, work) if errors_within(problem, work, math.inf) else math.inf
        )
        if excess < least:
            least = excess
            name_blocking_joint(problem, work, answer)
        if least == 0.0:
            break
        randomise_joints(problem, work)
    work.limits = WRAPPED
    return least


@inlined
def name_blocking_joint(problem: Problem, work: WorkMemory, answer: Array) -> bool:
    """Writes down the joint that is farthest outside its limits, if there is one."""
    most = 0.0
    for joint in range(problem.dof):
        excess = abs(work.q[joint] - clamped(problem, joint, work.q[joint]))
        if excess > most:
            most, answer[BLOCKING_JOINT], answer[NEEDED_VALUE] = excess, joint, work.q[joint]
    return most > 0.0
