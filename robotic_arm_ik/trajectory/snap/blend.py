"""Finds the shortest single minimum-snap piece between two states."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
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
from robotic_arm_ik.trajectory.polynomial import MAX_DEGREE, STATE_ORDERS, derivative_at, join_joint
from robotic_arm_ik.trajectory.trajectory import Trajectory

# Peak velocity, acceleration and jerk from rest to rest, over a distance of 1 in 1 s.
REST_PEAKS = np.array([35 / 16, 84 / 125 * 5 * math.sqrt(5), 52.5])

NO_FIT = -1.0
SHORTEST_BLEND = 1e-3

_GROWTH = 1.07
_PRECISION = 1.0025
_USUAL_PEAKS = ((VELOCITY, 0.5), (ACCELERATION, 0.72), (ACCELERATION, 0.28), (JERK, 0.5))
_AT_ONCE = np.zeros(1)
_ROUNDING, _POSITION_ROUNDING = 1e-9, 1e-13


def rest_durations(moves: Array, bounds: Bounds) -> Array:
    """The least time for each move (n, dof), from rest to rest; 0 if no limit bounds it."""
    ratios = (abs(moves)[:, None] / bounds.aim[HIGH, VELOCITY:]).max(axis=2) * REST_PEAKS
    durations = (ratios ** (1 / np.arange(1, 4))).max(axis=1)
    return np.where(durations > 0, durations.clip(min=MIN_TIME_STEP), 0.0)


def shortest_piece(start: Array, end: Array, bounds: Bounds) -> Trajectory | None:
    """The quickest piece within the limits from one state to another, if there is one."""
    return earliest_arrival(start[None], _AT_ONCE, end, bounds)[1]


def earliest_arrival(
    starts: Array, times: Array, end: Array, bounds: Bounds
) -> tuple[int, Trajectory | None]:
    """Choose among states (n, 4, dof) at `times` the one from which a piece ends first.

    Returns:
        Its index, and the piece, which is None if none fits the limits.
    """
    dof = end.shape[1]
    breakpoints, piece = np.empty(2), np.empty((1, MAX_DEGREE + 1, dof))
    memory = np.empty((2, STATE_ORDERS, dof)), new_stack()
    limits = bounds.tolerant, bounds.aim
    index = _search_all(starts, times, end, *limits, *memory, breakpoints, piece)
    if index < 0:
        return index, None
    check_duration(breakpoints[1])
    return index, Trajectory.trusted(breakpoints, piece)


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
def _time_scales(start: Array, end: Array, aim: Array) -> tuple[float, float, int]:
    """The time for the move from rest, about that to stop from either state, the slowest joint."""
    moving, stopping, slowest = 0.0, 0.0, 0
    for joint in range(start.shape[1]):
        distance = abs(end[0, joint] - start[0, joint])
        for order in range(VELOCITY, STATE_ORDERS):
            ratio = REST_PEAKS[order - 1] * distance / aim[HIGH, order, joint]
            if ratio > moving**order:  # a root takes far longer than a power
                moving, slowest = ratio ** (1 / order), joint
        v = max(abs(start[VELOCITY, joint]), abs(end[VELOCITY, joint]))
        a = max(abs(start[ACCELERATION, joint]), abs(end[ACCELERATION, joint]))
        most_a, most_j = aim[HIGH, ACCELERATION, joint], aim[HIGH, JERK, joint]
        stopping = max(stopping, v / most_a, math.sqrt(v / most_j), a / most_j)
    return moving, stopping, slowest


@subroutine
def _fits(
    start: Array, end: Array, joint: int, duration: float, aim: Array, stack: Array, piece: Array
) -> bool:
    """Tell whether one joint keeps its limits. Most that do not are caught at a usual peak."""
    join_joint(start, end, joint, duration, piece)
    for order, share in _USUAL_PEAKS:
        if abs(derivative_at(piece, joint, order, share * duration)) > aim[HIGH, order, joint]:
            return False
    return joint_fits(piece, duration, joint, aim, stack)


@inlined
def _search(
    start: Array, end: Array, longest: float, aim: Array, stack: Array, piece: Array
) -> float:
    """Return the least duration up to about `longest`, or NO_FIT.

    The durations that fit form windows, not a half line: a long piece carries the start's
    acceleration too far. So they are scanned upward, and the first window's edge is bisected.
    That is done on one suspect joint. Any other that then fails becomes the suspect.
    """
    moving, stopping, suspect = _time_scales(start, end, aim)
    longest = min(_GROWTH * longest, 1.5 * moving + 8 * stopping + 4 * SHORTEST_BLEND)
    dof = start.shape[1]
    ends_moving = False
    for joint in range(dof):
        ends_moving = ends_moving or end[VELOCITY, joint] != 0.0
    scanned = max((0.02 if ends_moving else 0.4) * max(moving, stopping), SHORTEST_BLEND)
    too_short = scanned
    while scanned <= longest:
        if not _fits(start, end, suspect, scanned, aim, stack, piece):
            too_short, scanned = scanned, scanned * _GROWTH
            continue
        best = scanned
        while best > _PRECISION * too_short:
            middle = 0.5 * (too_short + best)
            if _fits(start, end, suspect, middle, aim, stack, piece):
                best = middle
            else:
                too_short = middle
        turn = 1
        while turn < dof and _fits(start, end, (suspect + turn) % dof, best, aim, stack, piece):
            turn += 1
        if turn == dof:
            return best
        suspect, too_short = (suspect + turn) % dof, best
        if best == scanned:
            scanned *= _GROWTH
    return NO_FIT


@kernel
def _search_all(
    starts: Array,
    times: Array,
    end: Array,
    tolerant: Array,
    aim: Array,
    widened: Array,
    stack: Array,
    breakpoints: Array,
    pieces: Array,
) -> int:
    """Fill in the piece that arrives first, and return the index of its start, or -1."""
    chosen, arrival, piece = -1, math.inf, pieces[0]
    for index in range(len(starts)):
        start = starts[index]
        for side in range(2):
            for order in range(STATE_ORDERS):
                for joint in range(end.shape[1]):
                    widened[side, order, joint] = aim[side, order, joint]
        if _widen_to_state(start, tolerant, widened) and _widen_to_state(end, tolerant, widened):
            duration = _search(start, end, arrival - times[index], widened, stack, piece)
            if duration != NO_FIT and times[index] + duration < arrival:
                chosen, arrival = index, times[index] + duration
                breakpoints[0], breakpoints[1] = 0.0, duration
    for joint in range(end.shape[1] if chosen >= 0 else 0):
        join_joint(starts[chosen], end, joint, breakpoints[1], piece)
    return chosen
