"""Finds the shortest single minimum-snap piece between two states."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.bounds import (
    ACCELERATION,
    HIGH,
    JERK,
    LOW,
    POSITION,
    VELOCITY,
    Bounds,
)
from robotic_arm_ik.trajectory.extrema import joint_fits, new_stack
from robotic_arm_ik.trajectory.inputs import MIN_TIME_STEP, check_duration
from robotic_arm_ik.trajectory.polynomial import MAX_DEGREE, STATE_ORDERS, join_joint
from robotic_arm_ik.trajectory.trajectory import Trajectory

# Peak velocity, acceleration and jerk from rest to rest, over a distance of 1 in 1 s.
REST_PEAKS = np.array([35 / 16, 84 / 125 * 5 * math.sqrt(5), 52.5])

NO_FIT = -1.0
SHORTEST_BLEND = 1e-3

_GROWTH = 1.07
_BISECTIONS = 5  # to 0.2% of the duration
_ROUNDING, _POSITION_ROUNDING = 1e-9, 1e-13


def rest_durations(moves: Array, bounds: Bounds) -> Array:
    """The least time for each move (n, dof), from rest to rest; 0 if no limit bounds it."""
    ratios = (abs(moves)[:, None] / bounds.aim[HIGH, VELOCITY:]).max(axis=2) * REST_PEAKS
    durations = (ratios ** (1 / np.arange(1, 4))).max(axis=1)
    return np.where(durations > 0, durations.clip(min=MIN_TIME_STEP), 0.0)


def shortest_piece(start: Array, end: Array, bounds: Bounds) -> Trajectory | None:
    """The quickest piece within the limits from one state to another, if there is one."""
    piece = np.empty((1, MAX_DEGREE + 1, start.shape[1]))
    duration = _search(start, end, bounds.tolerant, bounds.aim.copy(), new_stack(), piece[0])
    if duration == NO_FIT:
        return None
    check_duration(duration)
    return Trajectory.trusted(np.array((0.0, duration)), piece)


@inlined
def _widen_to_state(state: Array, tolerant: Array, aim: Array) -> bool:
    """Widen `aim` to hold a state. Return False if the state is beyond the rate limits."""
    for joint in range(state.shape[1]):
        q = state[POSITION, joint]
        aim[LOW, POSITION, joint] = min(aim[LOW, POSITION, joint], q - _POSITION_ROUNDING)
        aim[HIGH, POSITION, joint] = max(aim[HIGH, POSITION, joint], q + _POSITION_ROUNDING)
        for order in range(VELOCITY, STATE_ORDERS):
            size = abs(state[order, joint])
            if size > tolerant[HIGH, order, joint]:
                return False
            size = min(size * (1 + _ROUNDING), tolerant[HIGH, order, joint])
            aim[HIGH, order, joint] = max(aim[HIGH, order, joint], size)
            aim[LOW, order, joint] = -aim[HIGH, order, joint]
    return True


@inlined
def _time_scales(start: Array, end: Array, aim: Array) -> tuple[float, float]:
    """The time that the move takes from rest, and about the time to stop from either state."""
    moving, stopping = 0.0, 0.0
    for joint in range(start.shape[1]):
        distance = abs(end[0, joint] - start[0, joint])
        for order in range(VELOCITY, STATE_ORDERS):
            ratio = REST_PEAKS[order - 1] * distance / aim[HIGH, order, joint]
            moving = max(moving, ratio ** (1 / order))
        v = max(abs(start[VELOCITY, joint]), abs(end[VELOCITY, joint]))
        a = max(abs(start[ACCELERATION, joint]), abs(end[ACCELERATION, joint]))
        most_a, most_j = aim[HIGH, ACCELERATION, joint], aim[HIGH, JERK, joint]
        stopping = max(stopping, v / most_a, math.sqrt(v / most_j), a / most_j)
    return moving, stopping


@kernel
def _search(
    start: Array, end: Array, tolerant: Array, aim: Array, stack: Array, piece: Array
) -> float:
    """Fill the piece and return its duration, or NO_FIT.

    The durations that fit form windows, not a half line: a long piece carries the start's
    acceleration too far. So they are scanned upward, and the first window's edge is bisected.
    """
    for state in (start, end):
        if not _widen_to_state(state, tolerant, aim):
            return NO_FIT
    moving, stopping = _time_scales(start, end, aim)
    longest = 1.5 * moving + 8 * stopping + 4 * SHORTEST_BLEND
    dof = start.shape[1]
    ends_moving = False
    for joint in range(dof):
        ends_moving = ends_moving or end[VELOCITY, joint] != 0.0
    duration = max((0.02 if ends_moving else 0.4) * max(moving, stopping), SHORTEST_BLEND)
    too_short, best, bisections, suspect = duration, NO_FIT, 0, 0
    while duration <= longest and bisections <= _BISECTIONS:
        fits = True
        for turn in range(dof):  # the joint that failed last is likeliest to fail again
            joint = (suspect + turn) % dof
            join_joint(start, end, joint, duration, piece)
            if not joint_fits(piece, duration, joint, aim, stack):
                fits, suspect = False, joint
                break
        if fits:
            best = duration
        else:
            too_short = duration
        if best == NO_FIT:
            duration *= _GROWTH
        else:
            duration, bisections = 0.5 * (too_short + best), bisections + 1
    if best != NO_FIT:
        for joint in range(dof):
            join_joint(start, end, joint, best, piece)
    return best
