"""One step of the servo, as two small least-squares problems.

The first finds the velocity to aim for: the nearest to the command that slides along joint limits
and bodies. The speed limits then scale it as a whole, which keeps the tool's direction. The second
finds the nearest to that which the joints can reach within one period.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.base.vectors import (
    ZERO,
    Vector,
    add,
    add_scaled,
    cross,
    dot,
    load,
    norm,
    scale,
    store,
)
from robotic_arm_ik.lie.frames import Frame, rotate
from robotic_arm_ik.servo.braking import (
    acceleration_range,
    integrate,
    roll_out,
    steer,
    stopping_time,
)
from robotic_arm_ik.servo.differential_ik import (
    DAMPING,
    aim_for_twist,
    effort,
    find_directions,
    tool_jacobian,
)
from robotic_arm_ik.servo.least_squares import LeastSquares, factorize, solve
from robotic_arm_ik.servo.pose_target import twist_to_target
from robotic_arm_ik.servo.state import (
    ACCELERATION,
    BODY,
    CLEARANCE,
    FREE,
    HALT,
    JOINT_LIMIT,
    JOINTS,
    OBSTACLE,
    POSE,
    SPATIAL,
    TOOL_SPEED,
    VELOCITY,
    State,
)

_JOINT_CLEARANCE = 1e-4  # rad or m at which a joint rests before its limit
_SHORTEST_HORIZON = 0.05  # s
_HORIZON_DECAY = 0.3  # s per s; if it followed the speed at once, the two would oscillate
_STEEPEST_RETREAT = 0.2  # the slope at which a sliding body regains its clearance
_UNASKED = 100.0  # the weight of turning where only moving is asked for, and the reverse
_UNDER_THE_CAP = 0.998


@inlined
def _read_twist(state: State, tool: Frame) -> None:
    angular, linear = load(state.command, 0), load(state.command, 3)
    if state.kind == BODY:
        angular, linear = rotate(tool[0], angular), rotate(tool[0], linear)
    elif state.kind == SPATIAL:
        linear = add(linear, cross(angular, tool[1]))
    store(state.twist, 0, angular)
    store(state.twist, 3, scale(linear, 1.0 / state.length))


@subroutine
def _tool_velocity(state: State, q_dot: Array, part: int) -> Vector:
    """Return the angular (0) or the linear (1) velocity, as a share of the tool's speed limit."""
    total = ZERO
    for joint in range(state.dof):
        total = add_scaled(total, load(state.columns[joint], 3 * part), q_dot[joint])
    return scale(total, (state.length if part else 1.0) / state.max_tool_speeds[part])


@inlined
def _blame(state: State, cause: int, culprit: int) -> None:
    """Note what holds the arm back, unless something graver does too."""
    if cause > state.cause:
        state.cause, state.culprit = cause, culprit


@subroutine
def _slow_down(state: State, q_dot: Array) -> float:
    """Scale joint velocities into the speed limits, and return what they were divided by."""
    excess, cause, culprit = 1.0, FREE, 0
    for joint in range(state.dof):
        if abs(q_dot[joint]) > excess * state.max_velocity[joint]:
            excess, cause, culprit = abs(q_dot[joint]) / state.max_velocity[joint], VELOCITY, joint
    for part in range(2):
        share = norm(_tool_velocity(state, q_dot, part)) / _UNDER_THE_CAP
        if share > excess:
            excess, cause = share, TOOL_SPEED
    for joint in range(state.dof):
        q_dot[joint] /= excess
    _blame(state, cause, culprit)
    return excess


@inlined
def _set_metric(state: State, problem: LeastSquares) -> None:
    """Say what it costs to depart from the command."""
    turning = moving = 0.0 if state.kind == JOINTS else 1.0
    if state.rank < 6:
        turning *= 1.0 / _UNASKED
    elif state.kind > POSE:  # so that a tool which is pushed onto a table does not tip over
        angular, linear = load(state.twist, 0), load(state.twist, 3)
        share = dot(linear, linear) / (dot(linear, linear) + dot(angular, angular) + 1e-30)
        turning, moving = 1.0 + _UNASKED * share**8, 1.0 + _UNASKED * (1.0 - share) ** 8
    for i in range(state.dof):
        a = state.columns[i]
        for j in range(i + 1):
            b = state.columns[j]
            problem.metric[i, j] = turning * dot(load(a, 0), load(b, 0))
            problem.metric[i, j] += moving * dot(load(a, 3), load(b, 3))
        problem.metric[i, i] += (2.0 * DAMPING / state.units[i]) ** 2
    factorize(problem)


@inlined
def _bound_joint(problem: LeastSquares, row: int, joint: int, low: float, high: float) -> None:
    problem.rows[row, joint], problem.bounds[row] = 1.0, high
    problem.rows[row + 1, joint], problem.bounds[row + 1] = -1.0, -low


@subroutine
def _keep_clear(state: State, problem: LeastSquares, share: float, retreat: float) -> None:
    """Set the rows for the joint limits and the gaps, with a share of the usual caution.

    There are two rows for each joint, then two for the tool's speed, and then one for each gap.
    """
    horizon, clearance = share * state.horizon, share * _JOINT_CLEARANCE
    for joint in range(state.dof):
        low = min(state.lower[joint] + clearance - state.ahead[joint], 0.0) / horizon
        high = max(state.upper[joint] - clearance - state.ahead[joint], 0.0) / horizon
        _bound_joint(problem, 2 * joint, joint, low, high)
    first = 2 * state.dof + 2
    problem.bounds[first - 2] = problem.bounds[first - 1] = math.inf
    for gap in range(state.gaps):
        for joint in range(state.dof):
            problem.rows[first + gap, joint] = state.gap_rows[gap, joint]
        closing = (state.gap_widths[gap] - share * CLEARANCE) / horizon
        problem.bounds[first + gap] = max(closing, -retreat * state.gap_speeds[gap])
    problem.count = first + state.gaps


@inlined
def _note_binding_rows(state: State, problem: LeastSquares) -> None:
    for place in range(problem.actives):
        row = problem.active[place]
        if row < 2 * state.dof:
            _blame(state, JOINT_LIMIT, row // 2)
        else:
            _blame(state, OBSTACLE, row - 2 * state.dof - 2)
            state.gap_binds[row - 2 * state.dof - 2] = True


@inlined
def _choose_aim(state: State, problem: LeastSquares) -> bool:
    """Turn `aim` into the nearest velocity that the arm may keep up."""
    _slow_down(state, state.aim)
    for joint in range(state.dof):
        problem.wish[joint] = state.aim[joint]
    for retreat in (_STEEPEST_RETREAT, 0.0):  # between two bodies there may be no room to regain
        _keep_clear(state, problem, 1.0, retreat)
        if solve(problem):
            _note_binding_rows(state, problem)
            for joint in range(state.dof):
                state.aim[joint] = problem.x[joint]
            _slow_down(state, state.aim)
            return True
    return False


@inlined
def _choose_acceleration(state: State, problem: LeastSquares) -> bool:
    """Set `next_q_ddot`, toward `aim`. The rows are looser here, to leave room for steering."""
    period, q_dot = state.period, state.q_dot
    slowest = steer(state, q_dot, state.q_ddot, state.aim, 1.0, state.next_q_ddot)
    if slowest >= 0:
        _blame(state, ACCELERATION, slowest)
    _keep_clear(state, problem, 0.6, 0.0)
    for joint in range(state.dof):
        v = q_dot[joint]
        low, high = acceleration_range(state, joint, v, state.q_ddot[joint])
        low = max(v + period * low, -problem.bounds[2 * joint + 1])
        high = min(v + period * high, problem.bounds[2 * joint])
        _bound_joint(problem, 2 * joint, joint, low, high)
        problem.wish[joint] = v + period * state.next_q_ddot[joint]
    for part in range(2):
        velocity, row = _tool_velocity(state, problem.wish, part), 2 * state.dof + part
        if norm(velocity) > _UNDER_THE_CAP:
            along = scale(velocity, (state.length if part else 1.0) / norm(velocity))
            for joint in range(state.dof):
                problem.rows[row, joint] = dot(along, load(state.columns[joint], 3 * part))
            problem.bounds[row] = 0.5 * (1.0 + _UNDER_THE_CAP) * state.max_tool_speeds[part]
    if not solve(problem):
        return False
    for joint in range(state.dof):
        low, high = acceleration_range(state, joint, q_dot[joint], state.q_ddot[joint])
        state.next_q_ddot[joint] = min(max((problem.x[joint] - q_dot[joint]) / period, low), high)
    return True


@inlined
def _follow_command(state: State, problem: LeastSquares) -> bool:
    needed = _SHORTEST_HORIZON + 2.0 * state.period + 2.0 * state.ramp_time
    needed += stopping_time(state, state.q_dot)
    state.horizon = max(needed, state.horizon - _HORIZON_DECAY * state.period)
    for joint in range(state.dof):
        state.ahead[joint] = state.q[joint] + state.period * state.q_dot[joint]
    tool = tool_jacobian(state, state.ahead, state.columns)
    if state.kind == JOINTS:
        for joint in range(state.dof):
            state.aim[joint], state.posture[joint] = state.command[joint], state.ahead[joint]
    else:
        find_directions(state)
        if state.kind == POSE:
            twist_to_target(state, tool)
        else:
            _read_twist(state, tool)
        effort(state, state.twist)
        excess = _slow_down(state, state.aim)  # first, or a singularity would seem near too soon
        for row in range(6):
            state.twist[row] /= excess
        aim_for_twist(state)
    _set_metric(state, problem)
    return _choose_aim(state, problem) and _choose_acceleration(state, problem)


@kernel
def propose(
    states: RecordArray, problems: RecordArray, breakpoints: Array, coefficients: Array
) -> int:
    """Work out a step and the braking after it. Return the count of their pieces, or 0 to brake."""
    state = states[0]
    state.cause, state.culprit = FREE, 0
    if state.kind == HALT:
        steer(state, state.q_dot, state.q_ddot, state.q_dot, 0.0, state.next_q_ddot)
    elif not _follow_command(state, problems[0]):
        return 0
    pieces, beyond = roll_out(state, breakpoints, coefficients)
    if beyond >= 0 and state.kind != HALT:
        _blame(state, JOINT_LIMIT, beyond)
        return 0
    return pieces


@kernel
def advance(states: RecordArray, is_safe: bool) -> tuple[int, int]:
    """Take the proposed step if it is safe, and else brake. Return the cause and the culprit."""
    state = states[0]
    if not is_safe:
        steer(state, state.q_dot, state.q_ddot, state.q_dot, 0.0, state.next_q_ddot)
    for joint in range(state.dof):
        state.q_ddot[joint] = state.next_q_ddot[joint]
        integrate(state.q, state.q_dot, joint, state.q_ddot[joint], state.period)
    state.clock += state.period
    return state.cause, state.culprit
