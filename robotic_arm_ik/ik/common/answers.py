"""How kernels take a request in and hand an answer back.

A method is a sequence of stages. Each is a kernel over (targets, seeds, answers) that works on
the rows still pending and returns how many remain so. An answer is a row: these columns, then q.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.rigidity import EXACTLY_RIGID, rigidity_error
from robotic_arm_ik.base.vectors import load, scale, store
from robotic_arm_ik.ik.common.joint_values import clamped, copy_joints
from robotic_arm_ik.ik.common.problem import WRAPPED, Problem, WorkMemory

STATUS, METHOD, POSITION_ERROR, ROTATION_ERROR, BLOCKING_JOINT, NEEDED_VALUE, CAUSE, Q = range(8)

# What is known to be out of reach, in the column CAUSE.
UNKNOWN_PART, THE_POSITION, THE_ORIENTATION = range(3)

# Kernels write these codes, and `ik.result` turns them into members of `Status`.
PENDING, SOLVED, OUT_OF_REACH, JOINT_LIMIT, NOT_CONVERGED, REJECTED = range(6)

METHODS = ("auto", "analytic", "jacobian", "fabrik", "ccd")
UNTRIED, ANALYTIC, JACOBIAN, FABRIK, CCD = range(5)

UNCHECKED = -1  # what a stage returns for input that Python must refuse or correct

_FAR = 1e9  # in metres or radians; nothing larger is computed with


@subroutine
def start_request(problem: Problem, work: WorkMemory, target: Array, seed: Array) -> bool:
    """Take in a target, and start at the seed. Return False if they are not finite and rigid."""
    finite = True
    for row in range(4):
        for column in range(4):
            finite &= math.isfinite(target[row, column])
            if row < 3:
                work.target[3 * column + row] = target[row, column]
    for joint in range(problem.dof):
        finite &= math.isfinite(seed[joint])
        work.seed[joint] = clamped(problem, joint, min(max(seed[joint], -_FAR), _FAR))
        work.q[joint] = work.closest[joint] = work.seed[joint]
        work.frozen[joint] = False
    if not (finite and rigidity_error(target) <= EXACTLY_RIGID):
        return False
    _scale_down_far_target(work)
    work.goal, work.rotation_weight, work.limits = problem.goal, problem.rotation_weight, WRAPPED
    work.iterations = work.solution_count = 0
    work.closest_cost = work.least_distance = work.least_rotation_error = math.inf
    work.random_state = 123456789 + int(abs(work.seed[0]) * 1e6) % 1000003
    return True


@inlined
def _scale_down_far_target(work: WorkMemory) -> None:
    x, y, z = position = load(work.target, 9)
    largest = max(abs(x), abs(y), abs(z))
    work.extra_distance = 0.0
    if largest > _FAR:
        work.extra_distance = math.hypot(math.hypot(x, y), z) * (1.0 - _FAR / largest)
        store(work.target, 9, scale(position, _FAR / largest))


@inlined
def record_closest(problem: Problem, work: WorkMemory, cost: float) -> None:
    if cost < work.closest_cost:
        work.closest_cost = cost
        copy_joints(problem, work.q, work.closest)


@inlined
def write_answer(
    problem: Problem, work: WorkMemory, answer: Array, status: int, method: int
) -> None:
    """Write the current configuration, with the errors that were last measured."""
    answer[STATUS], answer[METHOD] = status, method
    answer[POSITION_ERROR] = work.position_error + work.extra_distance
    answer[ROTATION_ERROR] = work.rotation_error
    copy_joints(problem, work.q, answer[Q:])
