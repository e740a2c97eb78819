"""What CCD and FABRIK share: repeated sweeps along the chain, extrapolation and restarts."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.base.vectors import load, norm, store, subtract
from robotic_arm_ik.ik.common.answers import (
    FABRIK,
    PENDING,
    SOLVED,
    UNCHECKED,
    record_closest,
    start_request,
    write_answer,
)
from robotic_arm_ik.ik.common.joint_values import clamped, copy_joints, randomise_joints
from robotic_arm_ik.ik.common.pose_error import beyond_reach
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.common.solutions import check_solution
from robotic_arm_ik.ik.numerical.ccd import ccd_sweep
from robotic_arm_ik.ik.numerical.fabrik import fabrik_sweep
from robotic_arm_ik.ik.numerical.joint_fit import place_points

_BUDGET = 12000  # moves of one joint
_BUDGET_BEYOND_REACH = 200
_SWEEPS_TO_EXTRAPOLATE = 3
_SWEEPS_TO_JUDGE = 12
_PROGRESS = 0.8


@kernel
def solve_by_coordinate_descent(
    method: int,
    problems: RecordArray,
    works: RecordArray,
    targets: Array,
    seeds: Array,
    answers: Array,
) -> int:
    problem, work = problems[0], works[0]
    pending = 0
    for i in range(len(targets)):
        if not start_request(problem, work, targets[i], seeds[i]):
            return UNCHECKED
        solved = _search(method, problem, work)
        write_answer(problem, work, answers[i], SOLVED if solved else PENDING, method)
        pending += not solved
    return pending


@inlined
def _search(method: int, problem: Problem, work: WorkMemory) -> bool:
    budget = _BUDGET_BEYOND_REACH if beyond_reach(problem, work) else _BUDGET
    while work.iterations < budget and work.closest_cost > problem.position_tolerance:
        record_closest(problem, work, _sweep_until_stalled(method, problem, work))
        randomise_joints(problem, work)
    copy_joints(problem, work.closest, work.q)
    return check_solution(problem, work)


@subroutine
def _sweep_until_stalled(method: int, problem: Problem, work: WorkMemory) -> float:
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
            fabrik_sweep(problem, work)
        else:
            ccd_sweep(problem, work)
        sweeps += 1
        work.iterations += problem.dof


@inlined
def _distance(problem: Problem, work: WorkMemory) -> float:
    return norm(subtract(load(work.points[problem.chain_rows - 1], 0), load(work.target, 9)))


@inlined
def _extrapolate(problem: Problem, work: WorkMemory, distance: float) -> None:
    """Repeat the last sweeps' move while that helps. Near full stretch, sweeps are very short."""
    while True:
        copy_joints(problem, work.q, work.saved_q)
        for joint in range(problem.dof):
            work.q[joint] = clamped(problem, joint, 2.0 * work.q[joint] - work.previous[joint])
        place_points(problem, work)
        work.iterations += 1
        if not _distance(problem, work) < 0.999 * distance:
            break
        distance = _distance(problem, work)
    copy_joints(problem, work.saved_q, work.q)
    place_points(problem, work)
