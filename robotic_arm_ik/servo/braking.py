"""Changing the joints' velocity within the limits, and the way to rest from any state.

Braking is a rule, not a stored curve: from each state on the way it gives the rest of the same
way. So once that way has been proved free, the arm can take it at any later step.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.servo.state import State

_STILL = 1e-12  # rad/s; what rounding leaves of a velocity


@inlined
def approach_rate(distance: float, deceleration: float, delay: float) -> float:
    """Return speed ÷ distance, for the speed that goes on for `delay` and then brakes in time."""
    return 2.0 / (delay + math.sqrt(delay * delay + 2.0 * distance / deceleration))


@subroutine
def stopping_time(state: State, q_dot: Array) -> float:
    """Return how long the joints need to stop together, leaving jerk aside."""
    longest = 0.0
    for joint in range(state.dof):
        longest = max(longest, abs(q_dot[joint]) / state.max_acceleration[joint])
    return longest


@inlined
def _tapered(state: State, joint: int, change: float) -> float:
    """Return the acceleration that changes the velocity by so much as it is ramped down to 0."""
    at_once, notch = abs(change) / state.period, state.max_change[joint]
    if at_once > notch:
        further = math.floor(0.5 * (math.sqrt(1.0 + 8.0 * at_once / notch) - 1.0))
        at_once = at_once / (further + 1.0) + 0.5 * notch * further
    return math.copysign(at_once, change)


@subroutine
def acceleration_range(state: State, joint: int, v: float, a: float) -> tuple[float, float]:
    """Return the least and the greatest next acceleration that keep a joint's rate limits."""
    most, fastest = state.max_acceleration[joint], state.max_velocity[joint]
    low, high = max(-most, a - state.max_change[joint]), min(most, a + state.max_change[joint])
    return (
        min(max(low, _tapered(state, joint, -fastest - v)), high),
        max(min(high, _tapered(state, joint, fastest - v)), low),
    )


@subroutine
def steer(state: State, q_dot: Array, q_ddot: Array, aim: Array, share: float, out: Array) -> int:
    """Write the next acceleration on the straight way to the velocity `share` · `aim`.

    `out` may be `q_ddot`. Returns the joint that keeps the arm from getting there now, or -1.
    """
    rate, slowest = 1.0 / state.period, -1
    for joint in range(state.dof):
        change = abs(share * aim[joint] - q_dot[joint])
        most = min(state.max_acceleration[joint], _tapered(state, joint, change))
        if most < rate * change * (1.0 - 1e-12):
            rate, slowest = most / change, joint
    part = 1.0
    for joint in range(state.dof):
        jump = abs(rate * (share * aim[joint] - q_dot[joint]) - q_ddot[joint])
        if state.max_change[joint] < part * jump:
            part, slowest = state.max_change[joint] / jump, joint
    for joint in range(state.dof):
        change, before = share * aim[joint] - q_dot[joint], q_ddot[joint]
        wanted, most = before + part * (rate * change - before), _tapered(state, joint, change)
        wanted = min(wanted, most) if change > 0.0 else max(wanted, most)
        low, high = acceleration_range(state, joint, q_dot[joint], before)
        out[joint] = min(max(wanted, low), high)
    return slowest


@inlined
def integrate(q: Array, q_dot: Array, joint: int, acceleration: float, time: float) -> None:
    q[joint] += time * (q_dot[joint] + 0.5 * time * acceleration)
    v = q_dot[joint] + time * acceleration
    q_dot[joint] = v if abs(v) > _STILL else 0.0


@subroutine
def roll_out(state: State, breakpoints: Array, coefficients: Array) -> tuple[int, int]:
    """Write the proposed step, and the braking after it, as quadratic pieces.

    Returns their count, or 0 if there are too many, and a joint that passes a limit, or -1.
    """
    q, q_dot, q_ddot = state.rollout[0], state.rollout[1], state.rollout[2]
    for joint in range(state.dof):
        q[joint], q_dot[joint] = state.q[joint], state.q_dot[joint]
        q_ddot[joint] = state.next_q_ddot[joint]
    time, beyond = state.period, -1
    for piece in range(len(coefficients)):
        breakpoints[piece + 1] = breakpoints[piece] + time
        is_at_rest = True
        for joint in range(state.dof):
            start, v, a = q[joint], q_dot[joint], q_ddot[joint]
            coefficients[piece, 0, joint], coefficients[piece, 1, joint] = start, v
            coefficients[piece, 2, joint] = 0.5 * a
            integrate(q, q_dot, joint, a, time)
            turn = start - 0.5 * v * v / a if v * q_dot[joint] < 0.0 else q[joint]
            # A joint that starts beyond a limit may come back, but go no further.
            if max(turn, q[joint]) > max(state.upper[joint], state.q[joint] + _STILL):
                beyond = joint
            if min(turn, q[joint]) < min(state.lower[joint], state.q[joint] - _STILL):
                beyond = joint
            if q_dot[joint] != 0.0 or abs(a) > state.max_change[joint]:
                is_at_rest = False
        if is_at_rest:
            return piece + 1, beyond
        steer(state, q_dot, q_ddot, q_dot, 0.0, q_ddot)
        time = state.period
        if state.ramp_time == 0.0:  # all whole periods of braking are then alike
            time *= max(math.floor(stopping_time(state, q_dot) / time), 1)
    return 0, beyond
