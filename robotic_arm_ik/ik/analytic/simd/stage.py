"""The kernels that go before those of `closed_form`, and the arms that they are for."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.ik.analytic.geometry import SMALL_ARM, SPHERICAL_WRIST, THREE_PARALLEL
from robotic_arm_ik.ik.analytic.simd.branches import solve_branches
from robotic_arm_ik.ik.analytic.simd.lanes import (
    LANES,
    NEARLY_WITHIN,
    LaneMemory,
    choose,
    measure_errors,
)
from robotic_arm_ik.ik.common.answers import (
    ANALYTIC,
    METHOD,
    POSITION_ERROR,
    ROTATION_ERROR,
    SOLVED,
    STATUS,
    UNCHECKED,
    Q,
    start_request,
)
from robotic_arm_ik.ik.common.problem import Problem
from robotic_arm_ik.model.forward_kinematics import DRIVER, MULTIPLIER, OFFSET, SLIDES

LOOSEST_TOLERANCE = 1e-5  # m and rad: a looser one may be met at a joint limit, far from any branch

_PRECISION = 1e-6  # m and rad
_NONE = -1


def suits(geometry: RecordArray, chain: Array) -> bool:
    """Return whether the arm is ideal, in one of the three families, and has only plain joints."""
    family, joints = geometry["family"][0], len(chain) - 1
    plain = [[joint, 1, 0, 0] for joint in range(joints)]
    are_plain = chain[:-1, [DRIVER, MULTIPLIER, OFFSET, SLIDES]].tolist() == plain
    if geometry["deviation"][0] or geometry["first"][0] or not are_plain:
        return False
    if family == SMALL_ARM:
        layout = [geometry["yaw"][0], *geometry["planar_joints"][0], geometry["roll"][0]]
        return layout == [*range(joints)]
    wrist_axes_meet = np.array_equal(*geometry["points"][0, 4:6])
    return bool(family == SPHERICAL_WRIST or (family == THREE_PARALLEL and wrist_axes_meet))


@kernel
def solve_in_lanes(
    geometries: RecordArray,
    memory: RecordArray,
    problems: RecordArray,
    works: RecordArray,
    targets: Array,
    seeds: Array,
    answers: Array,
) -> int:
    """Only the nearest branch of a target is checked, and so LANES targets at a time."""
    geometry, lanes, problem, work = geometries[0], memory[0], problems[0], works[0]
    pending = 0
    for first in range(0, len(targets), LANES):
        count, filled = min(LANES, len(targets) - first), 0
        for lane in range(count):
            if not start_request(problem, work, targets[first + lane], seeds[first + lane]):
                return UNCHECKED
            if solve_branches(problem, geometry, work, lanes):
                branch = _take_nearest(lanes)
                if branch != _NONE and lanes.excesses[branch] == 0.0:
                    choose(problem, work, lanes, branch, lane)
                    filled |= 1 << lane
        measure_errors(problem, lanes)
        for lane in range(count):
            if filled >> lane & 1 and _is_precise(problem, lanes, lane):
                answer = answers[first + lane]
                answer[STATUS], answer[METHOD] = SOLVED, ANALYTIC
                answer[POSITION_ERROR] = lanes.position_errors[lane]
                answer[ROTATION_ERROR] = lanes.rotation_errors[lane]
                for joint in range(problem.dof):
                    answer[Q + joint] = lanes.chosen[joint * LANES + lane]
            else:
                pending += 1
    return pending


@kernel
def solve_all_in_lanes(
    geometries: RecordArray,
    memory: RecordArray,
    problems: RecordArray,
    works: RecordArray,
    target: Array,
    seed: Array,
    solutions: Array,
) -> int:
    """Write the solutions, nearest first, and return how many there are, or 0 if in any doubt."""
    lanes, problem, work = memory[0], problems[0], works[0]
    if not (
        start_request(problem, work, target, seed)
        and solve_branches(problem, geometries[0], work, lanes)
    ):
        return 0
    count = 0
    for lane in range(LANES):
        branch = _take_nearest(lanes)
        if branch == _NONE:
            break
        if lanes.excesses[branch] != 0.0:
            return 0
        choose(problem, work, lanes, branch, lane)
        count += 1
    measure_errors(problem, lanes)
    for lane in range(count):
        if not _is_precise(problem, lanes, lane):
            return 0
        for joint in range(problem.dof):
            solutions[lane, joint] = lanes.chosen[joint * LANES + lane]
    return count


@inlined
def _take_nearest(lanes: LaneMemory) -> int:
    """Return the nearest branch that is within the limits or nearly so, and strike it out."""
    nearest, least = _NONE, math.inf
    for branch in range(LANES):
        square = lanes.squares[branch] if lanes.excesses[branch] < NEARLY_WITHIN else math.inf
        nearest, least = branch if square < least else nearest, min(least, square)
    if nearest != _NONE:
        lanes.squares[nearest] = math.inf
    return nearest


@inlined
def _is_precise(problem: Problem, lanes: LaneMemory, lane: int) -> bool:
    return bool(
        lanes.position_errors[lane] <= min(problem.position_tolerance, _PRECISION)
        and lanes.rotation_errors[lane] <= min(problem.rotation_tolerance, _PRECISION)
    )
