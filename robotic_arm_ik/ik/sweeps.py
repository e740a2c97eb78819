"""CCD and FABRIK, for position goals. Both sweep along the chain, moving one joint at a time."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import Boxed
from robotic_arm_ik.base.vectors import add_scaled, load, norm, store, subtract
from robotic_arm_ik.ik.answers import (
    CCD,
    FABRIK,
    PENDING,
    SOLVED,
    UNCHECKED,
    begin,
    note_closest,
    report,
)
from robotic_arm_ik.ik.joint_fit import fit_joint, place_points
from robotic_arm_ik.ik.joint_values import clamped, copy_joints, restart
from robotic_arm_ik.ik.pose_error import beyond_reach
from robotic_arm_ik.ik.problem import Problem, Work
from robotic_arm_ik.ik.solutions import check

_BUDGET = 12000  # moves of one joint
_BUDGET_BEYOND_REACH = 200
_SWEEPS_TO_EXTRAPOLATE = 3
_SWEEPS_TO_JUDGE = 12
_PROGRESS = 0.8
_FABRIK_POINT_WEIGHT = 0.1  # of each joint's position, beside the tool's


@kernel
def solve_by_sweeps(
    method: int, problems: Boxed, works: Boxed, targets: Array, seeds: Array, answers: Array
) -> int:
    problem, work = problems[0], works[0]
    pending = 0
    for i in range(len(targets)):
        if not begin(problem, work, targets[i], seeds[i]):
            return UNCHECKED
        solved = _search(method, problem, work)
        report(problem, work, answers[i], SOLVED if solved else PENDING, method)
        pending += not solved
    return pending


@inlined
def _search(method: int, problem: Problem, work: Work) -> bool:
    budget = _BUDGET_BEYOND_REACH if beyond_reach(problem, work) else _BUDGET
    while work.iterations < budget and work.closest_cost > problem.position_tolerance:
        note_closest(problem, work, _sweep_until_stalled(method, problem, work))
        restart(problem, work)
    copy_joints(problem, work.closest, work.q)
    return check(problem, work)


@subroutine
def _sweep_until_stalled(method: int, problem: Problem, work: Work) -> float:
    """Returns the tool's distance from the target."""
    place_points(problem, work)
    store(work.wanted_points[problem.chain_rows - 1], 0, load(work.target, 9))
    earlier, sweeps = math.inf, 0
    while True:
        distance = _distance(problem, work)
        if distance <= problem.position_tolerance:
            return distance
        if sweeps % _SWEEPS_TO_JUDGE == 0:
            if distance >= _PROGRESS * earlier:
                return distance
            earlier = distance
        if sweeps % _SWEEPS_TO_EXTRAPOLATE == 0:
            if sweeps:
                _extrapolate(problem, work, distance)
            copy_joints(problem, work.q, work.previous)
        if method == FABRIK:
            _reach_backward(problem, work)
            for joint in range(problem.dof):
                fit_joint(problem, work, joint, _FABRIK_POINT_WEIGHT)
        elif method == CCD:
            for joint in range(problem.dof - 1, -1, -1):
                fit_joint(problem, work, joint, 0.0)
        sweeps += 1
        work.iterations += problem.dof


@inlined
def _distance(problem: Problem, work: Work) -> float:
    return norm(subtract(load(work.points[problem.chain_rows - 1], 0), load(work.target, 9)))


@inlined
def _extrapolate(problem: Problem, work: Work, distance: float) -> None:
    """Near full stretch sweeps crawl the same way: doubles the last few while that gains."""
    while True:
        copy_joints(problem, work.q, work.set_aside)
        for joint in range(problem.dof):
            work.q[joint] = clamped(problem, joint, 2.0 * work.q[joint] - work.previous[joint])
        place_points(problem, work)
        work.iterations += 1
        if not _distance(problem, work) < 0.999 * distance:
            break
        distance = _distance(problem, work)
    copy_joints(problem, work.set_aside, work.q)
    place_points(problem, work)


@inlined
def _reach_backward(problem: Problem, work: Work) -> None:
    """Drags the chain after its tool, which is on the target, keeping the lengths of the links."""
    for row in range(problem.chain_rows - 2, -1, -1):
        point, leader = load(work.points[row], 0), load(work.wanted_points[row + 1], 0)
        length = norm(subtract(point, load(work.points[row + 1], 0)))
        back = subtract(point, leader)
        store(work.wanted_points[row], 0, add_scaled(leader, back, length / (norm(back) + 1e-100)))
