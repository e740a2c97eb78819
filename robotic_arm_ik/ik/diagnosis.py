"""Finds out why a target was not met, and the configuration that comes closest."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.answers import (
    BLOCKING_JOINT,
    JOINT_LIMIT,
    NEEDED_VALUE,
    NOT_CONVERGED,
    OUT_OF_REACH,
    SOLVED,
    note_closest,
)
from robotic_arm_ik.ik.descent import creep, descend
from robotic_arm_ik.ik.joint_values import clamped, copy_joints, restart, turn_toward_seed
from robotic_arm_ik.ik.pose_error import beyond_reach, within
from robotic_arm_ik.ik.problem import IGNORED, POSITION, WRAPPED, Problem, Work
from robotic_arm_ik.ik.restarts import search
from robotic_arm_ik.ik.solutions import check

_BUDGET_WITHOUT_LIMITS = 500
_POSITION_BUDGET = 200
_CAREFUL_STARTS = 8
_ROUNDING_COST = 1e-20  # so close that it is the tolerance that is too tight


@subroutine
def diagnose(problem: Problem, work: Work, answer: Array) -> int:
    """After a failed search. Returns the status, with the closest configuration in hand."""
    work.limits = WRAPPED
    cost = creep(problem, work)
    if check(problem, work):
        return SOLVED
    if cost < _ROUNDING_COST:
        return NOT_CONVERGED
    closest = work.set_aside
    copy_joints(problem, work.q, closest)
    if not beyond_reach(problem, work):
        excess = _least_excess(problem, work, answer)
        if excess == 0.0:
            return SOLVED if check(problem, work) else NOT_CONVERGED
        copy_joints(problem, closest, work.q)
        if excess < math.inf:
            return JOINT_LIMIT
    # Where the position itself is out of reach, "how far" should not depend on the orientation.
    goal, work.goal = work.goal, POSITION
    if search(problem, work, _POSITION_BUDGET):
        copy_joints(problem, closest, work.q)
    else:
        _creep_from_several_starts(problem, work)
    work.goal = goal
    return OUT_OF_REACH


@inlined
def _creep_from_several_starts(problem: Problem, work: Work) -> None:
    """Bold steps overshoot a distant target, so where they ended says little about the closest."""
    for _ in range(_CAREFUL_STARTS):
        note_closest(problem, work, creep(problem, work))
        restart(problem, work)
    copy_joints(problem, work.closest, work.q)
    creep(problem, work)


@inlined
def _least_excess(problem: Problem, work: Work, answer: Array) -> float:
    """Solves without limits, and names the blocking joint of the solution that is least outside."""
    least, last_iteration = math.inf, work.iterations + _BUDGET_WITHOUT_LIMITS
    work.limits = IGNORED
    while work.iterations < last_iteration:
        descend(problem, work, math.inf)
        excess = turn_toward_seed(problem, work) if within(problem, work, math.inf) else math.inf
        if excess < least:
            least = excess
            name_blocking_joint(problem, work, answer)
        if least == 0.0:
            break
        restart(problem, work)
    work.limits = WRAPPED
    return least


@inlined
def name_blocking_joint(problem: Problem, work: Work, answer: Array) -> bool:
    """Writes down the joint that is farthest outside its limits, if there is one."""
    most = 0.0
    for joint in range(problem.dof):
        excess = abs(work.q[joint] - clamped(problem, joint, work.q[joint]))
        if excess > most:
            most, answer[BLOCKING_JOINT], answer[NEEDED_VALUE] = excess, joint, work.q[joint]
    return most > 0.0
