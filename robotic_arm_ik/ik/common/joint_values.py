"""Kernels that keep the current configuration within the limits, and near the seed."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import TURN, wrapped

_ROUNDING = 1e-9  # a value this far past a limit counts as on it
_MODULUS, _FACTOR = 2147483647, 48271  # Lehmer's generator, whose products fit in 64 bits


@inlined
def copy_joints(problem: Problem, source: Array, destination: Array) -> None:
    for joint in range(problem.dof):
        destination[joint] = source[joint]


@inlined
def clamped(problem: Problem, joint: int, value: float) -> float:
    return min(max(value, problem.lower[joint]), problem.upper[joint])


@inlined
def nearest_equivalent(problem: Problem, joint: int, value: float, anchor: float) -> float:
    """Add the whole turns that bring a value nearest to `anchor` within the joint's limits.

    If no such value is within the limits, return the one that is least outside.
    """
    if not problem.periodic[joint]:
        return value
    return equivalent_within(value, anchor, problem.lower[joint], problem.upper[joint])


@inlined
def equivalent_within(value: float, anchor: float, lower: float, upper: float) -> float:
    """Do as `nearest_equivalent`, for a revolute joint with these limits."""
    value = anchor + wrapped(value - anchor)
    if value > upper + _ROUNDING and lower - (value - TURN) < value - upper:
        return value - TURN
    if value < lower - _ROUNDING and value + TURN - upper < lower - value:
        return value + TURN
    return value


@subroutine
def wrap_toward_seed(problem: Problem, work: WorkMemory) -> float:
    """Give each joint its equivalent nearest to the seed. Return the total excess over limits."""
    excess = 0.0
    for joint in range(problem.dof):
        value = nearest_equivalent(problem, joint, work.q[joint], work.seed[joint])
        work.q[joint] = value
        excess += abs(value - clamped(problem, joint, value))
    return excess


@inlined
def clamp(problem: Problem, work: WorkMemory) -> None:
    for joint in range(problem.dof):
        work.q[joint] = clamped(problem, joint, work.q[joint])


@inlined
def distance_from_seed(problem: Problem, work: WorkMemory) -> float:
    squares = 0.0
    for joint in range(problem.dof):
        offset = work.q[joint] - work.seed[joint]
        squares += offset * offset
    return math.sqrt(squares)


@inlined
def range_near_seed(
    problem: Problem, work: WorkMemory, joint: int, share: float
) -> tuple[float, float]:
    """Return the interval around the seed that is about this share of a joint's range."""
    lower, upper, seed = problem.lower[joint], problem.upper[joint], work.seed[joint]
    span = upper - lower
    if span >= TURN and (problem.periodic[joint] or span == math.inf):
        first = min(max(seed - share * math.pi, lower), upper - share * TURN)
        return first, first + share * TURN
    return max(lower, seed - share * span), min(upper, seed + share * span)


@subroutine
def randomise_joints(problem: Problem, work: WorkMemory) -> None:
    """Move to a random configuration. The same seed gives the same sequence of them."""
    for joint in range(problem.dof):
        work.random_state = work.random_state * _FACTOR % _MODULUS
        first, last = range_near_seed(problem, work, joint, 0.0 if problem.idle[joint] else 1.0)
        work.q[joint] = first + (last - first) * (work.random_state / _MODULUS)
