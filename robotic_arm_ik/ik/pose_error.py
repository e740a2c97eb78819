"""Kernels that measure the configuration in hand against the target."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import (
    ZERO,
    Vector,
    add_scaled,
    cross,
    dot,
    load,
    norm,
    scale,
    store,
    subtract,
)
from robotic_arm_ik.ik.problem import AXIS, POSITION, POSITION_FIRST, Problem, Work
from robotic_arm_ik.ik.trigonometry import turn_by
from robotic_arm_ik.lie.frames import (
    Frame,
    compose,
    load_frame,
    multiply,
    rotation_vector,
    transpose,
)
from robotic_arm_ik.model.chain import DRIVER, MULTIPLIER, OFFSET, SLIDES, tool_frame_and_jacobian


@subroutine
def measure(problem: Problem, work: Work) -> float:
    """Sets the errors by forward kinematics. Returns the cost: their weighted squares."""
    return _compare(problem, work, tool_in_hand(problem, work))


@inlined
def tool_in_hand(problem: Problem, work: Work) -> Frame:
    """The model's forward kinematics, with the faster sine and cosine."""
    frame = load_frame(problem.chain[0], 0)
    for i in range(problem.chain_rows - 1):
        row, ((x, y, z), origin) = problem.chain[i], frame
        value = row[MULTIPLIER] * work.q[int(row[DRIVER])] + row[OFFSET]
        if row[SLIDES]:
            origin = add_scaled(origin, z, value)
        else:
            by = turn_by(value)
            x, y = (
                add_scaled(scale(x, by.real), y, by.imag),
                add_scaled(scale(y, by.real), x, -by.imag),
            )
        frame = compose(((x, y, z), origin), load_frame(problem.chain[i + 1], 0))
    return frame


@subroutine
def linearise(problem: Problem, work: Work) -> float:
    """As `measure`, and sets the goal's Jacobian, weighted as the error is."""
    chain = problem.chain[: problem.chain_rows]
    tool = tool_frame_and_jacobian(chain, work.q[: problem.dof], work.columns)
    weight = 0.0 if work.goal == POSITION else work.rotation_weight
    z, per_length = tool[0][2], 1.0 / problem.size
    for joint in range(problem.dof):
        column = work.columns[joint]
        omega = load(column, 0)
        if work.goal == AXIS:
            omega = add_scaled(omega, z, -dot(z, omega))
        free = 0.0 if work.frozen[joint] else 1.0
        store(column, 0, scale(omega, free * weight))
        store(column, 3, scale(load(column, 3), free * per_length))
    return _compare(problem, work, tool)


@inlined
def within(problem: Problem, work: Work, precision: float) -> bool:
    """Whether both errors last measured are within their tolerance and this precision."""
    return work.position_error <= min(
        problem.position_tolerance, precision
    ) and work.rotation_error <= min(problem.rotation_tolerance, precision)


@inlined
def goal_is_met(problem: Problem, work: Work) -> bool:
    if work.goal == POSITION_FIRST:
        return work.position_error <= problem.position_tolerance
    return within(problem, work, math.inf)


@inlined
def beyond_reach(problem: Problem, work: Work) -> bool:
    distance = norm(subtract(load(work.target, 9), load(problem.chain[0], 9)))
    return distance > problem.reach + problem.position_tolerance


@inlined
def _compare(problem: Problem, work: Work, tool: Frame) -> float:
    rotation, position = load_frame(work.target, 0)
    shift, turn = subtract(position, tool[1]), ZERO
    if work.goal == AXIS:
        turn = _shortest_turn(tool[0][2], rotation[2], tool[0][0])
    elif work.goal != POSITION:
        turn = rotation_vector(multiply(rotation, transpose(tool[0])))
    work.position_error, work.rotation_error = norm(shift), norm(turn)
    turn, shift = scale(turn, work.rotation_weight), scale(shift, 1.0 / problem.size)
    store(work.error, 0, turn)
    store(work.error, 3, shift)
    return dot(turn, turn) + dot(shift, shift)


@inlined
def _shortest_turn(start: Vector, end: Vector, across: Vector) -> Vector:
    """The rotation vector between two directions; about `across` where they are opposite."""
    axis = cross(start, end)
    sine = norm(axis)
    angle = math.atan2(sine, dot(start, end))
    return scale(axis, angle / sine) if sine > 1e-15 else scale(across, angle)
