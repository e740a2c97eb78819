"""The joint velocities for a twist, by the singular directions of the Jacobian.

Each direction is a joint velocity. Its image is the twist that it gives, in units in which a
metre and a radian can be compared, and its gain is the length of that. Weak directions are damped.
Damping alone can neither brake before full stretch nor leave it, so the way that the image bends
along the direction is looked at too.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.lie.frames import Frame
from robotic_arm_ik.model.forward_kinematics import forward_kinematics, link_frame, point_jacobian
from robotic_arm_ik.servo.braking import approach_rate, stopping_time
from robotic_arm_ik.servo.state import SINGULARITY, State

DAMPING = 0.04  # the gain below which a direction is damped

_WEAK = 0.5  # the gain below which a singularity may be within braking distance
_ORTHOGONAL = 1e-12  # a squared cosine
_SWEEPS = 12
_NUDGE = 1e-5  # rad
_NO_GAIN = 1e-6
_SLIGHT_LOSS = 0.02  # rad/s
_SLIGHT_BEND = 0.2
_GENTLY = 0.4  # of the acceleration limits


@subroutine
def tool_jacobian(state: State, q: Array, columns: Array) -> Frame:
    """Return the tool's frame, and write its transposed Jacobian with lengths in `length`."""
    chain = state.chain[: state.chain_rows]
    forward_kinematics(chain, q, state.frames)
    frame = link_frame(state.tool, state.frames)
    point_jacobian(chain, state.frames, state.chain_rows - 1, frame[1], columns[: state.dof])
    for joint in range(state.dof):
        for row in range(3, 6):
            columns[joint, row] /= state.length
    return frame


@inlined
def _dot(a: Array, b: Array, first: int, last: int) -> float:
    total = 0.0
    for i in range(first, last):
        total += a[i] * b[i]
    return total


@inlined
def _turn(table: Array, i: int, j: int, width: int, cosine: float, sine: float) -> None:
    for k in range(width):
        a, b = table[i, k], table[j, k]
        table[i, k], table[j, k] = cosine * a + sine * b, cosine * b - sine * a


@subroutine
def _diagonalize(state: State, start: int, first: int, last: int) -> None:
    """Turn the directions from `start` on until these rows of their images are orthogonal.

    This is the one-sided Jacobi method. Each turn puts the stronger direction first.
    """
    images, gains = state.images, state.gains
    for _ in range(_SWEEPS):
        is_done = True
        for i in range(start, state.dof):
            gains[i] = _dot(images[i], images[i], first, last)
        for i in range(start, state.dof):
            for j in range(i + 1, state.dof):
                a, b, both = gains[i], gains[j], _dot(images[i], images[j], first, last)
                if both * both <= _ORTHOGONAL * a * b + 1e-24 and b <= a + 1e-12:
                    continue
                half = 0.5 * (a - b)
                root = math.sqrt(half * half + both * both)
                x, y = (half + root, both) if half >= 0.0 else (both, root - half)
                scale = 1.0 / math.sqrt(x * x + y * y)
                _turn(images, i, j, 6, x * scale, y * scale)
                _turn(state.directions, i, j, state.dof, x * scale, y * scale)
                gains[i], gains[j] = 0.5 * (a + b) + root, max(0.5 * (a + b) - root, 0.0)
                is_done = False
        if is_done:
            break
    for i in range(start, state.dof):
        gains[i] = math.sqrt(gains[i])


@inlined
def _first_row(state: State) -> int:
    return 0 if state.rank == 6 else 3


@inlined
def _delay(state: State) -> float:
    """Return a time in which the joints can follow a change of the aim."""
    return 0.05 + 4.0 * state.period + 2.0 * state.ramp_time


@subroutine
def find_directions(state: State) -> None:
    """Decompose `columns`, starting from the last step's directions, which are nearly right."""
    for k in range(state.dof):
        for row in range(6):
            total = 0.0
            for joint in range(state.dof):
                total += state.columns[joint, row] * state.directions[k, joint]
            state.images[k, row] = total
    _diagonalize(state, 0, _first_row(state), 6)
    if state.rank < 6:  # the orientation gets the directions that leave the position alone
        _diagonalize(state, state.first_rank, 0, 3)


@subroutine
def _share_out(state: State, twist: Array, start: int, stop: int) -> None:
    """Set these directions' rates by damped least squares, after what the earlier ones give."""
    first, last = (_first_row(state), 6) if start == 0 else (0, 3)
    for row in range(6):
        state.residual[row] = twist[row]
        for k in range(start):
            state.residual[row] -= state.rates[k] * state.images[k, row]
    damping = DAMPING**2
    if start > 0:  # an orientation that is out of reach would otherwise make the arm oscillate
        turning = math.sqrt(_dot(state.residual, state.residual, 0, 3))
        damping = max(damping, _delay(state) * turning)
    for k in range(start, stop):
        along = _dot(state.images[k], state.residual, first, last)
        state.rates[k] = along / max(state.gains[k] ** 2, damping)
        for row in range(first, last):
            state.residual[row] -= state.rates[k] * state.images[k, row]


@subroutine
def _combine(state: State, count: int) -> None:
    for joint in range(state.dof):
        state.aim[joint] = 0.0
        for k in range(count):
            state.aim[joint] += state.rates[k] * state.directions[k, joint]


@subroutine
def effort(state: State, twist: Array) -> float:
    """Return the `stopping_time` of the joint velocities for a twist. It overwrites `aim`."""
    _share_out(state, twist, 0, state.first_rank)
    _share_out(state, twist, state.first_rank, state.rank)
    _combine(state, state.rank)
    return stopping_time(state, state.aim)


@inlined
def _measure_bend(state: State, k: int) -> None:
    """Set `bend`: how fast a direction's image changes as the joints move along it."""
    for joint in range(state.dof):
        state.nearby[joint] = state.ahead[joint] + _NUDGE * state.directions[k, joint]
    tool_jacobian(state, state.nearby, state.other_columns)
    for row in range(6):
        image = 0.0
        for joint in range(state.dof):
            image += state.other_columns[joint, row] * state.directions[k, joint]
        state.bend[row] = (image - state.images[k, row]) / _NUDGE


@inlined
def _roomier_side(state: State, k: int) -> float:
    """Return 1 or -1: the way along a direction on which the joint limits are further off."""
    forward = backward = math.inf
    for joint in range(state.dof):
        rate = state.directions[k, joint]
        if abs(rate) > 1e-3:
            up = (state.upper[joint] - state.q[joint]) / rate
            down = (state.lower[joint] - state.q[joint]) / rate
            forward, backward = min(forward, max(up, down)), min(backward, -min(up, down))
    return 1.0 if forward >= backward else -1.0


@subroutine
def _mind_singularity(state: State, k: int) -> None:
    """Slow a weak direction down before its gain vanishes, or push it off a singularity."""
    first, gain, rate = _first_row(state), state.gains[k], state.rates[k]
    _measure_bend(state, k)
    growth = _dot(state.images[k], state.bend, first, 6)  # the gain times its slope
    helps = _dot(state.residual, state.bend, first, 6)
    if gain < DAMPING and helps > 0.0:
        bend = math.sqrt(_dot(state.bend, state.bend, first, 6))
        escape = helps / (DAMPING * max(bend, _SLIGHT_BEND))
        side = rate if gain > _NO_GAIN else _roomier_side(state, k)
        state.rates[k] = math.copysign(abs(rate) + escape, side)
    elif rate * growth < 0.0:
        distance = gain * gain / abs(growth)
        deceleration = _GENTLY / stopping_time(state, state.directions[k])
        fastest = distance * approach_rate(distance, deceleration, _delay(state))
        state.rates[k] = math.copysign(min(fastest, abs(rate)), rate)


@subroutine
def aim_for_twist(state: State) -> None:
    """Set `aim` to the joint velocities for `twist`, with spare joints kept near `posture`."""
    first, twist = _first_row(state), state.twist
    _share_out(state, twist, 0, state.first_rank)
    for k in range(state.first_rank):
        if state.gains[k] < _WEAK:
            _mind_singularity(state, k)
    _share_out(state, twist, state.first_rank, state.rank)
    for k in range(state.rank, state.dof):
        offset = 0.0
        for joint in range(state.dof):
            away = (state.posture[joint] - state.q[joint]) / state.units[joint] ** 2
            offset += away * state.directions[k, joint]
        deceleration = _GENTLY / stopping_time(state, state.directions[k])
        state.rates[k] = offset * approach_rate(abs(offset), deceleration, 2.0 * _delay(state))
    lost = 0.0
    for row in range(first, 6):
        rest = twist[row]
        for k in range(state.first_rank):
            rest -= state.rates[k] * state.images[k, row]
        lost += rest * rest
    # At a singularity the spare directions are not free: they would pull the tool off its goal.
    for k in range(state.first_rank, state.dof):
        state.rates[k] /= 1.0 + lost / _SLIGHT_LOSS**2
    _combine(state, state.dof)
    is_weak = state.first_rank > 0 and state.gains[state.first_rank - 1] < _WEAK
    if is_weak and lost > 0.01 * _dot(twist, twist, first, 6) + 1e-12:
        state.cause = SINGULARITY
