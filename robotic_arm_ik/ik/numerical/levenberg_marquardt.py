"""Levenberg-Marquardt iteration, from the current configuration to a solution or a minimum.

The cost is the squared, weighted pose error. The damping is proportional to it, so the steps
become Gauss-Newton steps near a solution.
"""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.common.joint_values import copy_joints
from robotic_arm_ik.ik.common.pose_error import errors_within, goal_is_met, linearise
from robotic_arm_ik.ik.common.problem import POSITION, POSITION_FIRST, Problem, WorkMemory
from robotic_arm_ik.ik.numerical.damped_least_squares import take_step

FINE_PRECISION = 1e-10  # precise enough to tell two solutions from one found twice
NEARBY_COST = 0.15**2  # a seed with a cost below this is taken to be following a path
SMALL_MOVE_COST = 0.5**2  # and below this, a solution may be some tenths of a radian away

_DAMPING = 0.05  # times the cost, so that it vanishes at a solution
_PROGRESS = 0.8
_MAX_STALLED_STEPS = 3
_MAX_STEPS = 100
_MAX_MONOTONE_STEPS = 40
SECONDARY_WEIGHT = 1e-3  # the weight of a rotation that must not disturb the position


@subroutine
def levenberg_marquardt(problem: Problem, work: WorkMemory, precision: float) -> float:
    """Take every step, until converged or stalled. Return the cost, with the errors set."""
    lowest, stalled, steps = math.inf, 0, 0
    least_damping = 0.0 if work.goal == POSITION else problem.least_damping
    while True:
        cost = linearise(problem, work)
        work.iterations += 1
        stalled = 0 if cost < _PROGRESS * lowest else stalled + 1
        if (
            errors_within(problem, work, precision)
            or stalled == _MAX_STALLED_STEPS
            or steps == _MAX_STEPS
        ):
            return cost
        lowest = min(lowest, cost)
        take_step(problem, work, _DAMPING * cost + least_damping)
        steps += 1


@subroutine
def minimise_error(problem: Problem, work: WorkMemory) -> float:
    """Take only steps that lower the error, for a target that cannot be met. Return the cost.

    Under `position_first` the position must be met already, and it stays met.
    """
    keeps_position = work.goal == POSITION_FIRST
    if keeps_position:
        work.rotation_weight = SECONDARY_WEIGHT
    cost = linearise(problem, work)
    damping = 0.01 * SECONDARY_WEIGHT**2 if keeps_position else 0.1 * math.sqrt(cost)
    for _ in range(_MAX_MONOTONE_STEPS):
        if errors_within(problem, work, FINE_PRECISION):
            break
        copy_joints(problem, work.q, work.previous)
        before = work.rotation_error if keeps_position else cost
        take_step(problem, work, damping)
        if keeps_position:
            _regain_position(problem, work)
        cost = linearise(problem, work)
        gain = before - (work.rotation_error if keeps_position else cost)
        if gain >= 0.0 and (not keeps_position or goal_is_met(problem, work)):
            damping *= 0.5
        else:
            damping *= 8.0
            copy_joints(problem, work.previous, work.q)
            cost = linearise(problem, work)
        work.iterations += 1
        if abs(gain) < 1e-9 * before:
            break
    work.rotation_weight = problem.rotation_weight
    return cost


@subroutine
def solve_locally(problem: Problem, work: WorkMemory, precision: float) -> float:
    """Solve for any goal without restarts. Return the cost, with the errors set."""
    cost = levenberg_marquardt(problem, work, precision)
    if work.goal == POSITION_FIRST and not errors_within(problem, work, math.inf):
        _regain_position(problem, work)
        cost = (
            minimise_error(problem, work)
            if goal_is_met(problem, work)
            else linearise(problem, work)
        )
    elif (
        problem.rounded
        and work.goal != POSITION
        and work.rotation_error <= problem.rotation_tolerance
        and work.position_error > problem.position_tolerance
    ):
        # Least squares shares the error of the rounding out. The orientation must take all of it.
        _regain_position(problem, work)
        cost = linearise(problem, work)
    return cost


@inlined
def _regain_position(problem: Problem, work: WorkMemory) -> None:
    goal, work.goal = work.goal, POSITION
    levenberg_marquardt(problem, work, FINE_PRECISION)
    work.goal = goal
