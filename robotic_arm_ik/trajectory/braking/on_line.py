"""The quickest stop of a move that runs on one straight line in joint space."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, LOW, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.braking.from_state import stop_from_state
from robotic_arm_ik.trajectory.limit_check import stays_within
from robotic_arm_ik.trajectory.polynomial import STATE_ORDERS
from robotic_arm_ik.trajectory.trajectory import Trajectory

_STRAIGHT = 1e-9
_STILL = 1e-100  # a joint's share of a line


def smooth_stop_on_line(move: Trajectory, bounds: Bounds) -> Trajectory | None:
    """Return a jerk-limited stop, or None if the move bends or ends before the stop would."""
    start, end = move.states(move.breakpoints[:: len(move.coefficients)].copy()).swapaxes(0, 1)
    direction, limits = end[POSITION] - start[POSITION], np.empty((2, STATE_ORDERS, 1))
    if not _measure_line(move.coefficients, bounds.exact, direction, limits):
        return None
    on_line, along = Bounds(limits), start @ direction
    along[POSITION] = 0.0
    if along[VELOCITY] <= 0:
        return None
    stop = stop_from_state(along[:, None], on_line)
    if not stays_within(stop, on_line.tolerant):
        return None
    coefficients = stop.coefficients * direction
    coefficients[:, POSITION] += start[POSITION]
    return Trajectory.trusted(stop.breakpoints, coefficients, stop.times)


def ramp_stop_on_line(move: Trajectory, bounds: Bounds) -> Trajectory | None:
    """Return a stop at full deceleration, or None unless the move is a trapezoid on that line."""
    if move.coefficients.shape[1] > 3:
        return None
    q, v = move.state(0.0)[:ACCELERATION]
    duration = float((abs(v) / bounds.exact[HIGH, ACCELERATION]).max())
    if not 0 < duration < move.duration:
        return None
    times = np.append(move.breakpoints[move.breakpoints < duration], duration)
    ahead = move.states(times, ACCELERATION)
    shares = ahead[VELOCITY] @ v / (v @ v)
    is_straight = abs(ahead[VELOCITY] - np.outer(shares, v)).max() < 1e-9 and shares.min() > -1e-9
    if not is_straight or (ahead[POSITION, -1] - q - v * duration / 2) @ v < -1e-12:
        return None
    return Trajectory.trusted(np.array((0.0, duration)), np.array([[q, v, -v / (2 * duration)]]))


@kernel
def _measure_line(pieces: Array, exact: Array, direction: Array, limits: Array) -> bool:
    """Tell whether the pieces keep to the line from their start to their end.

    `direction` comes as that line, and is scaled to length 1. `limits` gets the bounds along it.
    """
    length = 0.0
    for joint in range(len(direction)):
        length += direction[joint] ** 2
    length = math.sqrt(length)
    if length < _STRAIGHT:
        return False
    for joint in range(len(direction)):
        direction[joint] /= length
    limits[LOW, POSITION, 0], limits[HIGH, POSITION, 0] = -_STRAIGHT, length
    for order in range(VELOCITY, STATE_ORDERS):
        most = math.inf
        for joint in range(len(direction)):
            if abs(direction[joint]) > _STILL:
                most = min(most, exact[HIGH, order, joint] / abs(direction[joint]))
        limits[LOW, order, 0], limits[HIGH, order, 0] = -most, most
    largest, across = 1.0, 0.0
    for index in range(len(pieces)):
        for power in range(1, pieces.shape[1]):
            terms, along = pieces[index, power], 0.0
            for joint in range(len(direction)):
                along += terms[joint] * direction[joint]
            for joint in range(len(direction)):
                largest = max(largest, abs(terms[joint]))
                across = max(across, abs(terms[joint] - along * direction[joint]))
    return across <= _STRAIGHT * largest
