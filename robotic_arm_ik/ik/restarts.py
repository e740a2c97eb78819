"""Descents from the seed and then from random starts, within a budget of iterations."""

import math

from robotic_arm_ik.base.jit import subroutine
from robotic_arm_ik.ik.answers import note_closest
from robotic_arm_ik.ik.descent import approach, descend
from robotic_arm_ik.ik.joint_values import copy_joints, restart
from robotic_arm_ik.ik.pose_error import goal_is_met, within
from robotic_arm_ik.ik.problem import WRAPPED, Problem, Work
from robotic_arm_ik.ik.solutions import check, keep

_ORIENTATION_STARTS = 24


@subroutine
def search(problem: Problem, work: Work, budget: int) -> bool:
    """Ends with a checked solution in hand, or else with the closest configuration."""
    last_iteration = work.iterations + budget
    work.closest_cost = math.inf
    while work.iterations < last_iteration:
        cost = descend(problem, work, problem.precision)
        if within(problem, work, math.inf) and check(problem, work):
            return True
        note_closest(problem, work, cost)
        restart(problem, work)
        work.limits = WRAPPED
    copy_joints(problem, work.closest, work.q)
    return False


@subroutine
def search_best_oriented(problem: Problem, work: Work) -> None:
    """For `position_first`: keeps the best oriented of the solutions from several starts."""
    copy_joints(problem, work.seed, work.q)
    for _ in range(_ORIENTATION_STARTS):
        approach(problem, work, problem.precision)
        if goal_is_met(problem, work) and check(problem, work):
            keep(problem, work)
        if work.least_rotation_error <= problem.rotation_tolerance:
            break
        restart(problem, work)
        work.limits = WRAPPED
