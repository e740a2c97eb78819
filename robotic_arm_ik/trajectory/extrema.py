"""Kernels that find a polynomial's extrema on a whole interval, by Bernstein subdivision.

A polynomial lies in the convex hull of its Bernstein coefficients, and halving the interval
shrinks that hull toward it. Most pieces are cleared by the first hull. `order` is the derivative
that is examined, `bounds` is one array of a `Bounds`, and `stack` comes from `new_stack`.
"""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.trajectory.bounds import HIGH, LOW
from robotic_arm_ik.trajectory.polynomial import FALLING, MAX_DEGREE, STATE_ORDERS

INSIDE = -1.0

_MAX_HALVINGS = 30
_NARROWEST = 0.5**_MAX_HALVINGS
_RESOLUTION = 1e-11
_POWERS = range(MAX_DEGREE + 1)
_INVERSE_BINOMIAL = 1 / np.array([[math.comb(n, k) or 1 for k in _POWERS] for n in _POWERS])
# A row of the stack holds an interval's Bernstein coefficients, then its start and its width.
_START, _WIDTH = MAX_DEGREE + 1, MAX_DEGREE + 2


def new_stack() -> Array:
    """Work space for one caller of these kernels."""
    return np.empty((_MAX_HALVINGS + 2, _WIDTH + 1))


@inlined
def _load_hull(piece: Array, duration: float, joint: int, order: int, stack: Array) -> None:
    degree = piece.shape[0] - 1 - order
    power = 1.0
    for k in range(degree + 1):
        term = piece[k + order, joint] * FALLING[k + order, order] * power
        stack[0, k] = term * _INVERSE_BINOMIAL[degree, k]
        power *= duration
    for level in range(degree):
        for k in range(degree, level, -1):
            stack[0, k] += stack[0, k - 1]
    stack[0, _START], stack[0, _WIDTH] = 0.0, 1.0


@inlined
def _halve(stack: Array, top: int, degree: int) -> None:
    """De Casteljau's split: the later half stays in row `top`, the earlier goes above it."""
    for level in range(degree + 1):
        stack[top + 1, level] = stack[top, 0]
        for k in range(degree - level):
            stack[top, k] = 0.5 * (stack[top, k] + stack[top, k + 1])
    width = 0.5 * stack[top, _WIDTH]
    stack[top + 1, _START], stack[top + 1, _WIDTH] = stack[top, _START], width
    stack[top, _START] += width
    stack[top, _WIDTH] = width


@subroutine
def furthest_outside(
    piece: Array, duration: float, joint: int, order: int, low: float, high: float, stack: Array
) -> tuple[float, float]:
    """Find the time and value furthest outside [low, high]. The time is INSIDE if none is."""
    degree = piece.shape[0] - 1 - order
    when, value, excess = INSIDE, 0.0, 0.0
    if degree < 0 or (low == -np.inf and high == np.inf):
        return when, value
    _load_hull(piece, duration, joint, order, stack)
    top = 0
    while top >= 0:
        hull_excess = 0.0
        for k in range(degree + 1):
            beyond = max(stack[top, k] - high, low - stack[top, k])
            hull_excess = max(hull_excess, beyond)
            if beyond > excess and (k == 0 or k == degree):  # the ends are on the curve
                when = duration * (stack[top, _START] + (stack[top, _WIDTH] if k else 0.0))
                value, excess = stack[top, k], beyond
        is_open = hull_excess > excess + _RESOLUTION * abs(stack[top, 0])
        if is_open and stack[top, _WIDTH] > _NARROWEST:
            _halve(stack, top, degree)
            top += 1
        else:
            top -= 1
    return when, value


@subroutine
def joint_fits(piece: Array, duration: float, joint: int, bounds: Array, stack: Array) -> bool:
    """Tell whether a joint stays inside all its bounds, without measuring any excess."""
    for order in range(min(STATE_ORDERS, len(piece)) - 1, -1, -1):
        low, high = bounds[LOW, order, joint], bounds[HIGH, order, joint]
        if low == -np.inf and high == np.inf:
            continue
        degree, top = len(piece) - 1 - order, 0
        _load_hull(piece, duration, joint, order, stack)
        while top >= 0:
            if not (low <= stack[top, 0] <= high and low <= stack[top, degree] <= high):
                return False
            is_open = False
            for k in range(1, degree):
                is_open |= not low <= stack[top, k] <= high
            if is_open and stack[top, _WIDTH] > _NARROWEST:
                _halve(stack, top, degree)
                top += 1
            else:
                top -= 1
    return True


@kernel
def first_peak_outside(
    breakpoints: Array, coefficients: Array, bounds: Array, stack: Array
) -> tuple[float, int, int, float]:
    """Find the time, joint, order and value of the earliest peak outside, or the time INSIDE."""
    earliest = (np.inf, 0, 0, 0.0)
    for index in range(len(coefficients)):
        piece, duration = coefficients[index], breakpoints[index + 1] - breakpoints[index]
        for order in range(STATE_ORDERS):
            for joint in range(piece.shape[1]):
                low, high = bounds[LOW, order, joint], bounds[HIGH, order, joint]
                when, value = furthest_outside(piece, duration, joint, order, low, high, stack)
                if when != INSIDE and breakpoints[index] + when < earliest[0]:
                    earliest = (breakpoints[index] + when, joint, order, value)
        if earliest[0] < np.inf:
            return earliest
    return INSIDE, 0, 0, 0.0


@kernel
def widen_to_curve(breakpoints: Array, coefficients: Array, bounds: Array, stack: Array) -> None:
    """Widen the bounds, in place, until they hold the curve."""
    for index in range(len(coefficients)):
        piece, duration = coefficients[index], breakpoints[index + 1] - breakpoints[index]
        for order in range(STATE_ORDERS):
            for joint in range(piece.shape[1]):
                for _ in range(2):  # it may leave on both sides
                    low, high = bounds[LOW, order, joint], bounds[HIGH, order, joint]
                    when, value = furthest_outside(piece, duration, joint, order, low, high, stack)
                    if when == INSIDE:
                        break
                    bounds[HIGH if value > high else LOW, order, joint] = value


@kernel
def measure_overshoots(
    breakpoints: Array, coefficients: Array, ranges: Array, stack: Array, overshoots: Array
) -> None:
    """Fill (pieces, dof) with the signed distance by which a joint leaves its range, or 0."""
    for index in range(len(coefficients)):
        piece, duration = coefficients[index], breakpoints[index + 1] - breakpoints[index]
        for joint in range(piece.shape[1]):
            low, high = ranges[LOW, index, joint], ranges[HIGH, index, joint]
            when, value = furthest_outside(piece, duration, joint, 0, low, high, stack)
            overshoots[index, joint] = 0.0 if when == INSIDE else value - min(max(value, low), high)


@kernel
def fill_time_scales(
    breakpoints: Array,
    coefficients: Array,
    bounds: Array,
    exact_above: float,
    stack: Array,
    scales: Array,
) -> None:
    """Fill (pieces,) with the factor on its duration at which each piece just fits its rates."""
    largest = 0.0
    for index in range(len(coefficients)):
        piece, duration = coefficients[index], breakpoints[index + 1] - breakpoints[index]
        scale = min(largest, exact_above)  # peaks below this are not searched for
        for order in range(1, STATE_ORDERS):
            for joint in range(piece.shape[1]):
                limit = bounds[HIGH, order, joint]
                if limit == np.inf:
                    continue
                most = limit * scale**order
                when, value = furthest_outside(piece, duration, joint, order, -most, most, stack)
                if when != INSIDE:
                    scale = (abs(value) / limit) ** (1 / order)
        scales[index], largest = scale, max(largest, scale)
