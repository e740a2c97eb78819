"""The twist that follows a pose, which may stand still, move or jump.

An arm cannot stop at once, so it cannot both keep level with a moving target and never pass it.
It trails by just so much that, if the target stopped now, it would come to rest at it.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.base.vectors import scale, store, subtract
from robotic_arm_ik.lie.frames import (
    Frame,
    from_matrix,
    load_frame,
    multiply,
    rotation_vector,
    store_frame,
    transpose,
)
from robotic_arm_ik.servo.braking import approach_rate
from robotic_arm_ik.servo.differential_ik import effort
from robotic_arm_ik.servo.state import POSE, State

_OVERSHOOT = 0.001  # m by which the tool may pass a target that stops dead
_SLOWEST_STREAM = 0.25  # s; poses that come further apart are separate targets
_FARTHEST = 0.5  # rad; a longer error is shortened, since the Jacobian holds only nearby
_MOST_DISTANT = 1e3  # m; a target further off is brought in, so that nothing overflows
_BRAKING_SHARE = 0.6  # of the acceleration limits; the rest is for the Jacobian's change


@subroutine
def _difference(state: State, start: Frame, end: Frame) -> float:
    """Set `error` to the twist from one frame to another, and return its length."""
    store(state.error, 0, rotation_vector(multiply(end[0], transpose(start[0]))))
    store(state.error, 3, scale(subtract(end[1], start[1]), 1.0 / state.length))
    return _length(state.error)


@inlined
def _length(twist: Array) -> float:
    total = 0.0
    for row in range(6):
        total += twist[row] * twist[row]
    return math.sqrt(total)


@kernel
def set_target(states: RecordArray, pose: Array, time: float) -> None:
    """Take a pose as the command, and estimate its velocity from the poses before it."""
    state, (axes, origin) = states[0], from_matrix(pose)
    extent = max(abs(origin[0]), abs(origin[1]), abs(origin[2]), _MOST_DISTANT)
    target = axes, scale(origin, _MOST_DISTANT / extent)
    change = _difference(state, load_frame(state.target, 0), target)
    if state.kind == POSE and change < 1e-12:
        return
    elapsed, usual = time - state.target_time, state.target_interval
    is_stream = state.kind == POSE and 0.0 <= elapsed <= _SLOWEST_STREAM
    # Messages come with jitter, so the time between them, and their times, are smoothed.
    usual = usual + 0.15 * (elapsed - usual) if usual > 0.0 and elapsed < 3.0 * usual else elapsed
    usual = max(usual, 1e-4)
    # Only as much of a change counts as the change before bears out, so a jump has no velocity.
    borne_out = 0.0
    for row in range(6):
        borne_out += state.target_change[row] * state.error[row] * usual
        state.target_change[row] = state.error[row] / usual if is_stream else 0.0
    share = min(max(borne_out / max(change * change, 1e-24), 0.0), 1.0)
    for row in range(6):
        state.target_twist[row] = share * state.target_change[row]
    jitter = elapsed - usual if is_stream and abs(elapsed - usual) < 0.75 * usual else 0.0
    state.kind, state.target_time = POSE, time - 0.7 * jitter
    state.target_interval = usual if is_stream else 0.0
    store_frame(state.target, 0, target)


@subroutine
def twist_to_target(state: State, tool: Frame) -> None:
    """Set `twist`, for the tool's frame at the end of this step."""
    age, interval, period = state.clock - state.target_time, state.target_interval, state.period
    is_moving = age < max(1.5 * interval - 0.51 * period, 0.5 * period)
    for row in range(6):
        state.twist[row] = state.target_twist[row] if is_moving else 0.0
    _difference(state, tool, load_frame(state.target, 0))
    speed = _length(state.twist) * state.length
    if speed > 0.0:
        braking = 0.5 * (effort(state, state.twist) + state.ramp_time)
        # Between two poses of a slow stream, the goal moves on evenly to the later one.
        behind = max(braking - _OVERSHOOT / speed, 0.0) + max(interval - period, 0.0) - age
        for row in range(6):
            state.error[row] -= behind * state.twist[row]
    shortened = _FARTHEST / max(_length(state.error), _FARTHEST)
    delay = 0.01 + 3.0 * period + 1.5 * state.ramp_time
    rate = shortened * approach_rate(shortened * effort(state, state.error), _BRAKING_SHARE, delay)
    for row in range(6):
        state.twist[row] += rate * state.error[row]
