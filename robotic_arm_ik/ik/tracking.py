"""Follows a path of targets by the least joint motion: no restarts, so no change of branch."""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.jit.records import Boxed
from robotic_arm_ik.ik.answers import (
    JACOBIAN,
    JOINT_LIMIT,
    NOT_CONVERGED,
    OUT_OF_REACH,
    SOLVED,
    Q,
    begin,
    report,
)
from robotic_arm_ik.ik.descent import POLISHED, approach
from robotic_arm_ik.ik.diagnosis import name_blocking_joint
from robotic_arm_ik.ik.joint_values import copy_joints, distance_from_seed
from robotic_arm_ik.ik.pose_error import goal_is_met, measure
from robotic_arm_ik.ik.problem import CLAMPED, IGNORED, Problem, Work


@kernel
def follow_path(
    problems: Boxed, works: Boxed, targets: Array, start: Array, max_step: float, answers: Array
) -> int:
    """Returns how many answers it wrote: all, or up to and including the first failure."""
    problem, work = problems[0], works[0]
    for i in range(len(targets)):
        begin(problem, work, targets[i], answers[i - 1, Q:] if i else start)
        work.limits = CLAMPED
        approach(problem, work, POLISHED)  # noise in the joints would become jerk in a spline
        status = SOLVED
        if not goal_is_met(problem, work):
            status = _why_not(problem, work, answers[i])
        elif distance_from_seed(problem, work) > max_step:
            status = NOT_CONVERGED
        report(problem, work, answers[i], status, JACOBIAN)
        if status != SOLVED:
            return i + 1
    return len(targets)


@inlined
def _why_not(problem: Problem, work: Work, answer: Array) -> int:
    copy_joints(problem, work.q, work.set_aside)
    work.limits = IGNORED
    approach(problem, work, POLISHED)
    status = OUT_OF_REACH
    if goal_is_met(problem, work):
        status = JOINT_LIMIT if name_blocking_joint(problem, work, answer) else NOT_CONVERGED
    copy_joints(problem, work.set_aside, work.q)
    measure(problem, work)
    return status
