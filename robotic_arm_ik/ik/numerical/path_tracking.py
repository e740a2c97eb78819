"""Follows a path of targets by the least joint motion: no restarts, so no change of branch."""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.ik.common.answers import (
    JACOBIAN,
    JOINT_LIMIT,
    NOT_CONVERGED,
    OUT_OF_REACH,
    SOLVED,
    Q,
    start_request,
    write_answer,
)
from robotic_arm_ik.ik.common.joint_values import copy_joints, distance_from_seed
from robotic_arm_ik.ik.common.pose_error import goal_is_met, measure_error
from robotic_arm_ik.ik.common.problem import CLAMPED, IGNORED, Problem, WorkMemory
from robotic_arm_ik.ik.numerical.diagnosis import name_blocking_joint
from robotic_arm_ik.ik.numerical.levenberg_marquardt import FINE_PRECISION, solve_locally


@kernel
def follow_path(
    problems: RecordArray,
    works: RecordArray,
    targets: Array,
    start: Array,
    max_step: float,
    answers: Array,
) -> int:
    """Returns how many answers it wrote: all, or up to and including the first failure."""
    problem, work = problems[0], works[0]
    for i in range(len(targets)):
        start_request(problem, work, targets[i], answers[i - 1, Q:] if i else start)
        work.limits = CLAMPED
        # Noise in the joints would become jerk in a spline.
        solve_locally(problem, work, FINE_PRECISION)
        status = SOLVED
        if not goal_is_met(problem, work):
            status = _failure_status(problem, work, answers[i])
        elif distance_from_seed(problem, work) > max_step:
            status = NOT_CONVERGED
        write_answer(problem, work, answers[i], status, JACOBIAN)
        if status != SOLVED:
            return i + 1
    return len(targets)


@inlined
def _failure_status(problem: Problem, work: WorkMemory, answer: Array) -> int:
    copy_joints(problem, work.q, work.saved_q)
    work.limits = IGNORED
    solve_locally(problem, work, FINE_PRECISION)
    status = OUT_OF_REACH
    if goal_is_met(problem, work):
        status = JOINT_LIMIT if name_blocking_joint(problem, work, answer) else NOT_CONVERGED
    copy_joints(problem, work.saved_q, work.q)
    measure_error(problem, work)
    return status
