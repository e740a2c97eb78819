"""Coming to rest from a bare state, continuous up to jerk, each joint as soon as it can.

Each joint follows the time-optimal pulses of full jerk. Every edge of a pulse is spread over the
same short ramp, which averages the motion over that time and so cannot raise any of its peaks.

`phases` (dof, 6, 2) holds each joint's pulses: a jerk, and how long it lasts. Unused ones are 0.
"""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, JERK, VELOCITY, Bounds
from robotic_arm_ik.trajectory.extrema import joint_fits, new_stack
from robotic_arm_ik.trajectory.trajectory import Trajectory

_RAMPS = (2e-2, 4e-3, 1e-3, 2e-4, 1e-5)
_PHASES, _LEVEL, _TIME = 6, 0, 1
_SAME_TIME = 1e-12


def stop_from_state(state: Array, bounds: Bounds) -> Trajectory:
    """Return a move to rest. If none is found within the limits, the caller's check says why."""
    dof = state.shape[1]
    most = 2 * (_PHASES + 1) * dof  # pieces: each edge of a pulse begins and ends a ramp
    times, pieces = np.empty(most + 1), np.empty((most, 5, dof))
    memory = new_stack(), np.empty((dof, _PHASES, 2))
    count = _fill_stop(state.copy(), bounds.aim, bounds.tolerant, *memory, times, pieces)
    return Trajectory.trusted(times[: count + 1], pieces[:count], times[: count + 1 : count].copy())


@subroutine
def _change_velocity(change: float, a: float, most_a: float, most_j: float, phases: Array) -> None:
    """Fill (3, 2) with the quickest phases that change the velocity and leave no acceleration."""
    sign = 1.0 if change >= a * abs(a) / (2 * most_j) else -1.0
    change, a = sign * change, sign * a
    peak = min(math.sqrt(max(change * most_j + a * a / 2, 0.0)), most_a)
    rise, fall = abs(peak - a) / most_j, peak / most_j
    hold = max(change - (a + peak) / 2 * rise - peak / 2 * fall, 0.0) / peak if peak else 0.0
    phases[0, _LEVEL], phases[0, _TIME] = sign * math.copysign(most_j, peak - a), rise
    phases[1, _LEVEL], phases[1, _TIME] = 0.0, hold
    phases[2, _LEVEL], phases[2, _TIME] = -sign * most_j, fall


@inlined
def _fill_phases(
    state: Array, aim: Array, joint: int, ramp: float, turns_back: bool, phases: Array
) -> None:
    """Easing off before the joint stands costs distance. Braking on until it turns does not."""
    v, a, j = state[VELOCITY, joint], state[ACCELERATION, joint], state[JERK, joint]
    most_a, most_j = aim[HIGH, ACCELERATION, joint], aim[HIGH, JERK, joint]
    most_a = max(most_a, abs(a)) if most_a < math.inf else max(abs(a), abs(v) / ramp, 1e-9)
    most_j = most_j if most_j < math.inf else most_a / ramp
    # The state once the present jerk has ramped away, and half a ramp on for the averaging.
    v, a = v + a * ramp + j * ramp**2 / 3, a + j * ramp / 2
    v += a * ramp / 2
    rebound = min(most_a**2 / (2 * most_j), aim[HIGH, VELOCITY, joint]) if turns_back else 0.0
    rebound = -math.copysign(rebound, v)
    _change_velocity(rebound - v, a, most_a, most_j, phases[joint, :3])
    _change_velocity(-rebound, 0.0, most_a, most_j, phases[joint, 3:])


@inlined
def _insert(times: Array, count: int, time: float) -> int:
    """Put a time among the first count + 1, which are sorted, unless it is there. Count anew."""
    place = count
    while times[place] > time + _SAME_TIME:
        place -= 1
    if time - times[place] <= _SAME_TIME:
        return count
    for later in range(count, place, -1):
        times[later + 1] = times[later]
    times[place + 1] = time
    return count + 1


@inlined
def _jerk_at(t: float, initial: float, pulses: Array, ramp: float) -> float:
    jerk, edge, level = initial * max(1 - t / ramp, 0.0), ramp, 0.0
    for phase in range(_PHASES):
        jerk += min(max((t - edge) / ramp, 0.0), 1.0) * (pulses[phase, _LEVEL] - level)
        edge, level = edge + pulses[phase, _TIME], pulses[phase, _LEVEL]
    return jerk - min(max((t - edge) / ramp, 0.0), 1.0) * level


@subroutine
def _integrate(
    state: Array, phases: Array, first: int, end: int, ramp: float, times: Array, pieces: Array
) -> int:
    """Fill in the joints from `first` to before `end`, and return the number of pieces.

    Their jerk is linear between the ends of all their ramps.
    """
    times[0], count = 0.0, 0
    for joint in range(first, end):
        edge = ramp
        for phase in range(_PHASES + 1):
            count = _insert(times, _insert(times, count, edge), edge + ramp)
            edge += phases[joint, phase, _TIME] if phase < _PHASES else 0.0
    for joint in range(first, end):
        q, v, a, j = state[0, joint], state[1, joint], state[2, joint], state[3, joint]
        for index in range(count):
            t = times[index + 1] - times[index]
            next_j = _jerk_at(times[index + 1], state[JERK, joint], phases[joint], ramp)
            snap, piece = (next_j - j) / t, pieces[index, :, joint]
            piece[0], piece[1], piece[2], piece[3], piece[4] = q, v, a / 2, j / 6, snap / 24
            q += t * (v + t * (a / 2 + t * (j / 6 + t * snap / 24)))
            v += t * (a + t * (j / 2 + t * snap / 6))
            a, j = a + t * (j + t * snap / 2), next_j
    return count


@kernel
def _fill_stop(
    state: Array,
    aim: Array,
    tolerant: Array,
    stack: Array,
    phases: Array,
    times: Array,
    pieces: Array,
) -> int:
    """Try ever shorter ramps until all joints keep their limits. Return the number of pieces."""
    dof = state.shape[1]
    for ramp in _RAMPS:
        all_fit = True
        for joint in range(dof):
            for attempt in range(2):
                _fill_phases(state, aim, joint, ramp, attempt > 0, phases)
                fits = True
                for index in range(
                    _integrate(state, phases, joint, joint + 1, ramp, times, pieces)
                ):
                    duration = times[index + 1] - times[index]
                    fits = fits and joint_fits(pieces[index], duration, joint, tolerant, stack)
                if fits:
                    break
            all_fit = all_fit and fits
        if all_fit:
            break
    return _integrate(state, phases, 0, dof, ramp, times, pieces)
