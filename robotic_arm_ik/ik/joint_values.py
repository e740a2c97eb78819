"""Kernels that keep the configuration in hand within the limits, and near the seed."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.problem import Problem, Work
from robotic_arm_ik.ik.trigonometry import TURN, wrapped

_ROUNDING = 1e-9  # this far past a limit is on it, and no reason to go a turn round
_MODULUS, _FACTOR = 2147483647, 48271  # Lehmer's generator, whose products fit in 64 bits


@inlined
def copy_joints(problem: Problem, source: Array, destination: Array) -> None:
    for joint in range(problem.dof):
        destination[joint] = source[joint]


@inlined
def clamped(problem: Problem, joint: int, value: float) -> float:
    return min(max(value, problem.lower[joint]), problem.upper[joint])


@inlined
def nearest_copy(problem: Problem, joint: int, value: float, anchor: float) -> float:
    """The copy of `value` within the limits that is nearest to `anchor`, else the least outside."""
    if not problem.periodic[joint]:
        return value
    value = anchor + wrapped(value - anchor)
    lower, upper = problem.lower[joint], problem.upper[joint]
    if value > upper + _ROUNDING and lower - (value - TURN) < value - upper:
        return value - TURN
    if value < lower - _ROUNDING and value + TURN - upper < lower - value:
        return value + TURN
    return value


@subroutine
def turn_toward_seed(problem: Problem, work: Work) -> float:
    """Takes each joint's nearest copy. Returns how far they are outside their limits in all."""
    excess = 0.0
    for joint in range(problem.dof):
        value = nearest_copy(problem, joint, work.q[joint], work.seed[joint])
        work.q[joint] = value
        excess += abs(value - clamped(problem, joint, value))
    return excess


@inlined
def clamp(problem: Problem, work: Work) -> None:
    for joint in range(problem.dof):
        work.q[joint] = clamped(problem, joint, work.q[joint])


@inlined
def distance_from_seed(problem: Problem, work: Work) -> float:
    squares = 0.0
    for joint in range(problem.dof):
        offset = work.q[joint] - work.seed[joint]
        squares += offset * offset
    return math.sqrt(squares)


@inlined
def window(problem: Problem, work: Work, joint: int, share: float) -> tuple[float, float]:
    """The values round the seed that make up about this share of a joint's range."""
    lower, upper, seed = problem.lower[joint], problem.upper[joint], work.seed[joint]
    span = upper - lower
    if span >= TURN and (problem.periodic[joint] or span == math.inf):
        first = min(max(seed - share * math.pi, lower), upper - share * TURN)
        return first, first + share * TURN
    return max(lower, seed - share * span), min(upper, seed + share * span)


@subroutine
def restart(problem: Problem, work: Work) -> None:
    """Takes a random configuration in hand: the same ones for the same seed."""
    for joint in range(problem.dof):
        work.random_state = work.random_state * _FACTOR % _MODULUS
        first, last = window(problem, work, joint, 0.0 if problem.idle[joint] else 1.0)
        work.q[joint] = first + (last - first) * (work.random_state / _MODULUS)
