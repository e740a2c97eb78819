"""Kernels on polynomial pieces.

A piece is a (degree + 1, dof) array of ascending powers of the time since its start. A state is a
(4, dof) array of position, velocity, acceleration and jerk.
"""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine

MAX_DEGREE = 7
STATE_ORDERS = 4

# FALLING[k, order] is the factor that differentiating t^k `order` times brings down.
FALLING = np.array(
    [[math.perm(k, order) for order in range(MAX_DEGREE + 1)] for k in range(MAX_DEGREE + 1)],
    dtype=float,
)

# A piece of 1 s starts as the cubic of its start state. This matrix gives its powers 4 to 7 from
# the amounts by which that cubic misses the end state.
_CLOSING = np.array(
    [
        [35.0, -15.0, 5 / 2, -1 / 6],
        [-84.0, 39.0, -7.0, 1 / 2],
        [70.0, -34.0, 13 / 2, -1 / 2],
        [-20.0, 10.0, -2.0, 1 / 6],
    ]
)


@inlined
def derivative_at(piece: Array, joint: int, order: int, t: float) -> float:
    """One joint's derivative of the given order, by Horner's rule."""
    value = 0.0
    for k in range(piece.shape[0] - 1, order - 1, -1):
        value = value * t + FALLING[k, order] * piece[k, joint]
    return value


@inlined
def piece_index(breakpoints: Array, t: float) -> int:
    """The piece that holds t: at a breakpoint the later one, outside the nearest."""
    low, high = 0, len(breakpoints) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if breakpoints[middle] <= t:
            low = middle
        else:
            high = middle
    return low


@kernel
def evaluate(
    breakpoints: Array, coefficients: Array, times: Array, first_order: int, out: Array
) -> None:
    """Fill out (orders, times, dof) with the derivatives from first_order on."""
    for sample in range(len(times)):
        t = min(max(times[sample], 0.0), breakpoints[-1])
        index = piece_index(breakpoints, t)
        piece = coefficients[index]
        for row in range(out.shape[0]):
            order = first_order + row
            is_held = order > 0 and t != times[sample]
            for joint in range(out.shape[2]):
                value = derivative_at(piece, joint, order, t - breakpoints[index])
                out[row, sample, joint] = 0.0 if is_held else value


@subroutine
def join_joint(start: Array, end: Array, joint: int, duration: float, piece: Array) -> None:
    """Fill one joint's column of the degree-7 piece from one state to another."""
    t = duration
    q, v, a, j = start[0, joint], start[1, joint], start[2, joint], start[3, joint]
    piece[0, joint], piece[1, joint], piece[2, joint], piece[3, joint] = q, v, a / 2, j / 6
    gap = (
        end[0, joint] - q - t * (v + t * (a / 2 + t * j / 6)),
        t * (end[1, joint] - v - t * (a + t * j / 2)),
        t * t * (end[2, joint] - a - t * j),
        t * t * t * (end[3, joint] - j),
    )
    scale = 1.0 / (t * t * t * t)
    for row in range(4):
        total = 0.0
        for order in range(4):
            total += _CLOSING[row, order] * gap[order]
        piece[4 + row, joint] = total * scale
        scale /= t


@kernel
def join_states(starts: Array, ends: Array, durations: Array, pieces: Array) -> None:
    """Fill each degree-7 piece from its start state to its end state."""
    for index in range(len(durations)):
        for joint in range(pieces.shape[2]):
            join_joint(starts[index], ends[index], joint, durations[index], pieces[index])
