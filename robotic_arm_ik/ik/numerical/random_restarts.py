"""Levenberg-Marquardt from the seed and then from random starts, within a budget of iterations."""

import math

from robotic_arm_ik.base.jit import subroutine
from robotic_arm_ik.ik.common.answers import record_closest
from robotic_arm_ik.ik.common.joint_values import copy_joints, randomise_joints
from robotic_arm_ik.ik.common.pose_error import errors_within, goal_is_met
from robotic_arm_ik.ik.common.problem import WRAPPED, Problem, WorkMemory
from robotic_arm_ik.ik.common.solutions import add_solution, check_solution
from robotic_arm_ik.ik.numerical.levenberg_marquardt import solve_locally

_ORIENTATION_STARTS = 24


@subroutine
def search_with_restarts(problem: Problem, work: WorkMemory, budget: int) -> bool:
    """Move to a checked solution and return True, or else to the closest configuration."""
    last_iteration = work.iterations + budget
    work.closest_cost = math.inf
    while work.iterations < last_iteration:
        cost = solve_locally(problem, work, problem.precision)
        if errors_within(problem, work, math.inf) and check_solution(problem, work):
            return True
        record_closest(problem, work, cost)
        randomise_joints(problem, work)
        work.limits = WRAPPED
    copy_joints(problem, work.closest, work.q)
    return False


@subroutine
def search_best_oriented(problem: Problem, work: WorkMemory) -> None:
    """For `position_first`: keeps the best oriented of the solutions from several starts."""
    copy_joints(problem, work.seed, work.q)
    for _ in range(_ORIENTATION_STARTS):
        solve_locally(problem, work, problem.precision)
        if goal_is_met(problem, work) and check_solution(problem, work):
            add_solution(problem, work)
        if work.least_rotation_error <= problem.rotation_tolerance:
            break
        randomise_joints(problem, work)
        work.limits = WRAPPED
