"""Cuts a trajectory into short pieces, and samples each piece by itself.

A sample at the end of a piece belongs to that piece, so both sides of a step are seen.
"""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.polynomial import FALLING, derivative_at
from robotic_arm_ik.trajectory.trajectory import Trajectory

ENDS = np.array([0.0, 1.0])
CUBIC = 4  # the number of coefficients


class PieceSizes(NamedTuple):
    """For each piece: its duration, and about the largest value that any joint has on it."""

    duration: Array
    speed: Array
    acceleration: Array
    ripple: Array  # a bound on the part of the acceleration that is no parabola


def piece_sizes(move: Trajectory) -> PieceSizes:
    sizes = np.zeros((len(PieceSizes._fields), len(move.coefficients)))
    _measure_pieces(move.breakpoints, move.coefficients, sizes)
    return PieceSizes(*sizes)


def even_cuts(breakpoints: Array, counts: Array) -> Array:
    """Return the times that cut each piece into equal parts: `counts` of them, rounded up."""
    counts = np.ceil(counts).clip(min=1)
    return np.interp(np.arange(counts.sum() + 1), cumulative_sum(counts), breakpoints)


def split_at(move: Trajectory, times: Array) -> Trajectory:
    """Return the same curve with these breakpoints, among which all of its own must be."""
    if len(times) == len(move.breakpoints):
        return move
    powers = move.coefficients.shape[1]
    derivatives = move.states(times[:-1], powers).transpose(1, 0, 2)
    pieces = np.divide(derivatives, FALLING.diagonal()[:powers, None], order="C")
    return Trajectory.trusted(times, pieces, move.times)


def sample_pieces(move: Trajectory, shares: Array, orders: int) -> Array:
    """Return (orders, pieces, shares, dof): the derivatives at these shares of each piece."""
    samples = np.empty((orders, len(move.coefficients), len(shares), move.dof))
    _sample(move.breakpoints, move.coefficients, shares, samples)
    return samples


@kernel
def _sample(breakpoints: Array, coefficients: Array, shares: Array, samples: Array) -> None:
    for index in range(len(coefficients)):
        piece, duration = coefficients[index], breakpoints[index + 1] - breakpoints[index]
        for order in range(len(samples)):
            for share in range(len(shares)):
                for joint in range(piece.shape[1]):
                    value = derivative_at(piece, joint, order, shares[share] * duration)
                    samples[order, index, share, joint] = value


@kernel
def _measure_pieces(breakpoints: Array, coefficients: Array, sizes: Array) -> None:
    powers = coefficients.shape[1]
    gaps = 1 if powers < CUBIC else 2 if powers == CUBIC else 4
    for index in range(len(coefficients)):
        piece, duration = coefficients[index], breakpoints[index + 1] - breakpoints[index]
        speed = acceleration = ripple = 0.0
        for joint in range(piece.shape[1]):
            for probe in range(gaps + 1):
                t = duration * probe / gaps
                speed = max(speed, abs(derivative_at(piece, joint, 1, t)))
                acceleration = max(acceleration, abs(derivative_at(piece, joint, 2, t)))
            high_terms = 0.0
            for k in range(powers - 1, CUBIC, -1):
                high_terms = high_terms * duration + FALLING[k, 2] * abs(piece[k, joint])
            ripple = max(ripple, high_terms * duration**3)
        sizes[0, index], sizes[1, index] = duration, speed
        sizes[2, index], sizes[3, index] = acceleration, ripple
