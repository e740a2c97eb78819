"""Uses a loose rotation tolerance to make a small move where the exact solution needs a large one.

Near a wrist singularity, tilting the tool by a degree can take half a turn of two joints. Here the
position is met exactly, and the orientation is corrected by damped steps that leave the position
alone. They hardly move along such a direction, and the damping falls only while the orientation is
outside the tolerance.
"""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.common.joint_values import copy_joints, distance_from_seed
from robotic_arm_ik.ik.common.pose_error import errors_within, linearise, measure_error
from robotic_arm_ik.ik.common.problem import CLAMPED, POSITION, Problem, WorkMemory
from robotic_arm_ik.ik.numerical.damped_least_squares import take_step
from robotic_arm_ik.ik.numerical.levenberg_marquardt import (
    FINE_PRECISION,
    SECONDARY_WEIGHT,
    levenberg_marquardt,
)

_DAMPING = (0.25 * SECONDARY_WEIGHT) ** 2  # a step is then at most twice the orientation error
_FIRST_STEPS = 3  # these remove the error that costs little motion, whatever the tolerance
_MAX_STEPS = 24
_MIN_SAVING = 0.1  # in joint values; a smaller saving is not worth an inexact answer
_MAX_SHARE = 0.7  # of the exact solution's distance from the seed


@subroutine
def prefer_small_move(problem: Problem, work: WorkMemory, solved: bool) -> bool:
    """Move to a solution within the tolerances that is clearly nearer the seed, if there is one.

    `solved` says whether the current configuration is a solution. Return whether it is one now.
    """
    distance = distance_from_seed(problem, work) if solved else math.inf
    longest = min(_MAX_SHARE * distance, distance - _MIN_SAVING)
    if longest <= 0.0:
        return solved
    copy_joints(problem, work.q, work.saved_q)
    copy_joints(problem, work.seed, work.q)
    work.limits, work.rotation_weight = CLAMPED, SECONDARY_WEIGHT
    found = _correct_until_within_tolerance(problem, work, longest)
    work.rotation_weight = problem.rotation_weight
    if not found:
        copy_joints(problem, work.saved_q, work.q)
    measure_error(problem, work)
    return found or solved


@inlined
def _correct_until_within_tolerance(problem: Problem, work: WorkMemory, longest: float) -> bool:
    goal, damping = work.goal, _DAMPING
    for step in range(_MAX_STEPS):
        linearise(problem, work)
        if step >= _FIRST_STEPS:
            if errors_within(problem, work, math.inf):
                return True
            damping *= 0.5
        # Far from the position, this step must be damped as Levenberg-Marquardt's is.
        take_step(problem, work, damping + 0.05 * (work.position_error / problem.length) ** 2)
        work.goal = POSITION
        levenberg_marquardt(problem, work, FINE_PRECISION)
        work.goal = goal
        if distance_from_seed(problem, work) > longest:
            break
    return False
