"""Coming to rest from a bare state, continuous up to jerk, each joint as soon as it can.

Each joint follows the time-optimal pulses of full jerk. Every edge of a pulse is spread over the
same short ramp, which averages the motion over that time and so cannot raise any of its peaks.
"""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, JERK, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.limit_check import stays_within
from robotic_arm_ik.trajectory.trajectory import Trajectory

Phase = tuple[float, float]  # a jerk and how long it lasts

_RAMPS = (2e-2, 4e-3, 1e-3, 2e-4, 1e-5)


def stop_from_state(state: Array, bounds: Bounds) -> Trajectory:
    """Return a move to rest. If none is found within the limits, the caller's check says why."""
    joints = range(state.shape[1])
    for ramp in _RAMPS:
        phases = [_joint_phases(state[:, [j]], bounds, j, ramp) for j in joints]
        stop = _integrate(state, phases, ramp)
        if stays_within(stop, bounds.tolerant):
            break
    return stop


def _joint_phases(state: Array, bounds: Bounds, joint: int, ramp: float) -> list[Phase]:
    _, v, a, j = state[:, 0]
    most_v, most_a, most_j = bounds.aim[HIGH, VELOCITY:, joint]
    most_a = max(most_a, abs(a)) if most_a < math.inf else max(abs(a), abs(v) / ramp, 1e-9)
    most_j = most_j if most_j < math.inf else most_a / ramp
    # The state once the present jerk has ramped away, and half a ramp on for the averaging.
    v, a = v + a * ramp + j * ramp**2 / 3, a + j * ramp / 2
    v += a * ramp / 2
    direct = _change_velocity(-v, a, most_a, most_j)
    if stays_within(_integrate(state, [direct], ramp), bounds.tolerant[:, :, [joint]].copy()):
        return direct
    # Easing off before the joint stands costs distance. Braking on through a turn does not.
    rebound = -math.copysign(min(most_a**2 / (2 * most_j), most_v), v)
    turn = _change_velocity(rebound - v, a, most_a, most_j)
    return turn + _change_velocity(-rebound, 0.0, most_a, most_j)


def _change_velocity(change: float, a: float, most_a: float, most_j: float) -> list[Phase]:
    """The quickest phases that change the velocity and leave no acceleration."""
    sign = 1.0 if change >= a * abs(a) / (2 * most_j) else -1.0
    change, a = sign * change, sign * a
    peak = min(math.sqrt(max(change * most_j + a * a / 2, 0.0)), most_a)
    if peak == 0.0:
        return [(-sign * math.copysign(most_j, a), abs(a) / most_j)]
    rise, fall = abs(peak - a) / most_j, peak / most_j
    hold = max(change - (a + peak) / 2 * rise - peak / 2 * fall, 0.0) / peak
    return [(sign * math.copysign(most_j, peak - a), rise), (0.0, hold), (-sign * most_j, fall)]


def _integrate(state: Array, phases: list[list[Phase]], ramp: float) -> Trajectory:
    """The curve whose jerk is linear between the ends of all the joints' ramps."""
    edges = [ramp + cumulative_sum(np.array([time for _, time in joint])) for joint in phases]
    breakpoints = np.unique(np.hstack((0.0, *edges, *(edge + ramp for edge in edges))))
    breakpoints = breakpoints[np.append(True, np.diff(breakpoints) > 1e-12)]
    jerk = np.outer((1 - breakpoints / ramp).clip(min=0.0), state[JERK])
    for joint, (edge, pulses) in enumerate(zip(edges, phases)):
        rises = np.diff([0.0, *(level for level, _ in pulses), 0.0])
        jerk[:, joint] += ((breakpoints[:, None] - edge) / ramp).clip(0.0, 1.0) @ rises
    t = np.diff(breakpoints)[:, None]
    j, snap = jerk[:-1], np.diff(jerk, axis=0) / t
    a = _accumulated(state[ACCELERATION], t * (j + t * snap / 2))
    v = _accumulated(state[VELOCITY], t * (a + t * (j / 2 + t * snap / 6)))
    q = _accumulated(state[POSITION], t * (v + t * (a / 2 + t * (j / 6 + t * snap / 24))))
    pieces = np.stack((q, v, a / 2, j / 6, snap / 24), axis=1)
    return Trajectory.trusted(breakpoints, pieces, breakpoints[[0, -1]])


def _accumulated(initial: Array, changes: Array) -> Array:
    return np.vstack((initial, changes[:-1])).cumsum(axis=0)
