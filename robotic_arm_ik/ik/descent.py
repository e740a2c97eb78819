"""Levenberg-Marquardt from the configuration in hand to the nearest solution or minimum."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.damped_step import take_step
from robotic_arm_ik.ik.joint_values import copy_joints
from robotic_arm_ik.ik.pose_error import goal_is_met, linearise, within
from robotic_arm_ik.ik.problem import POSITION, POSITION_FIRST, Problem, Work

POLISHED = 1e-10  # precise enough to tell two solutions from one found twice
NEARBY_COST = 0.15**2  # a seed with a cost below this is taken to be following a path

_DAMPING = 0.05  # times the cost, so that it vanishes at a solution
_PROGRESS = 0.8
_PATIENCE = 3
_MOST_STEPS = 100
_MOST_CAREFUL_STEPS = 40
_AFTERTHOUGHT = 1e-3  # the weight of a rotation that must not disturb the position


@subroutine
def descend(problem: Problem, work: Work, precision: float) -> float:
    """Takes bold steps, and gives up when they stall. Returns the cost, with the errors set."""
    lowest, stalled, steps = math.inf, 0, 0
    while True:
        cost = linearise(problem, work)
        work.iterations += 1
        stalled = 0 if cost < _PROGRESS * lowest else stalled + 1
        if within(problem, work, precision) or stalled == _PATIENCE or steps == _MOST_STEPS:
            return cost
        lowest = min(lowest, cost)
        take_step(problem, work, _DAMPING * cost)
        steps += 1


@subroutine
def creep(problem: Problem, work: Work) -> float:
    """Takes only steps that gain, for a target that cannot be met. Returns the cost.

    Under `position_first` the position must be met already, and stays so.
    """
    keeps_position = work.goal == POSITION_FIRST
    if keeps_position:
        work.rotation_weight = _AFTERTHOUGHT
    cost = linearise(problem, work)
    damping = 0.01 * _AFTERTHOUGHT**2 if keeps_position else 0.1 * math.sqrt(cost)
    for _ in range(_MOST_CAREFUL_STEPS):
        if within(problem, work, POLISHED):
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
def approach(problem: Problem, work: Work, precision: float) -> float:
    """The local solve for any goal. Returns the cost, with the errors set."""
    cost = descend(problem, work, precision)
    if work.goal == POSITION_FIRST and not within(problem, work, math.inf):
        _regain_position(problem, work)
        cost = creep(problem, work) if goal_is_met(problem, work) else linearise(problem, work)
    return cost


@inlined
def _regain_position(problem: Problem, work: Work) -> None:
    work.goal = POSITION
    descend(problem, work, POLISHED)
    work.goal = POSITION_FIRST
