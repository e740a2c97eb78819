"""Kernels that measure the current configuration against the target."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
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
    subtract,
)
from robotic_arm_ik.ik.common.chain_kinematics import tool_and_twists, tool_frame
from robotic_arm_ik.ik.common.problem import AXIS, POSITION, POSITION_FIRST, Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of
from robotic_arm_ik.lie.frames import (
    Frame,
    Rotation,
    load_frame,
    multiply,
    rotation_vector,
    transpose,
)

_SMALL_ANGLE = 1e-4  # its own sine, to two parts in a billion


@subroutine
def measure_error(problem: Problem, work: WorkMemory) -> float:
    """Set the errors by forward kinematics, and return the cost: their weighted squares."""
    return _compare(problem, work, tool_frame(problem, work))


@subroutine
def linearise(problem: Problem, work: WorkMemory) -> float:
    """Do as `measure_error`, and set the goal's Jacobian, weighted as the error is."""
    tool = tool_and_twists(problem, work)
    weight = 0.0 if work.goal == POSITION else work.rotation_weight
    z, per_length = tool[0][2], 1.0 / problem.length
    for joint in range(problem.dof):
        column = work.columns[joint]
        omega = load(column, 0)
        velocity = add(load(column, 3), cross(omega, tool[1]))
        if work.goal == AXIS:
            omega = add_scaled(omega, z, -dot(z, omega))
        free = 0.0 if work.frozen[joint] else 1.0
        store(column, 0, scale(omega, free * weight))
        store(column, 3, scale(velocity, free * per_length))
    return _compare(problem, work, tool)


@inlined
def errors_within(problem: Problem, work: WorkMemory, precision: float) -> bool:
    """Whether both errors last measured are within their tolerance and this precision."""
    return work.position_error <= min(
        problem.position_tolerance, precision
    ) and work.rotation_error <= min(problem.rotation_tolerance, precision)


@inlined
def goal_is_met(problem: Problem, work: WorkMemory) -> bool:
    if work.goal == POSITION_FIRST:
        return work.position_error <= problem.position_tolerance
    return errors_within(problem, work, math.inf)


@inlined
def beyond_reach(problem: Problem, work: WorkMemory) -> bool:
    distance = norm(subtract(load(work.target, 9), load(problem.chain[0], 9)))
    return distance > problem.reach + problem.position_tolerance


@inlined
def _compare(problem: Problem, work: WorkMemory, tool: Frame) -> float:
    rotation, position = load_frame(work.target, 0)
    shift, turn = subtract(position, tool[1]), ZERO
    if work.goal == AXIS:
        turn = _shortest_rotation(tool[0][2], rotation[2], tool[0][0])
    elif work.goal != POSITION:
        turn = _logarithm(multiply(rotation, transpose(tool[0])))
    work.position_error, work.rotation_error = norm(shift), norm(turn)
    turn, shift = scale(turn, work.rotation_weight), scale(shift, 1.0 / problem.length)
    store(work.error, 0, turn)
    store(work.error, 3, shift)
    return dot(turn, turn) + dot(shift, shift)


@inlined
def _logarithm(rotation: Rotation) -> Vector:
    """Return the rotation vector, using the fast arctangent except near a half turn."""
    axis, cosine = sine_axis(rotation)
    if cosine < -0.9:
        return rotation_vector(rotation)
    sine = norm(axis)
    return axis if sine < _SMALL_ANGLE else scale(axis, angle_of(complex(cosine, sine)) / sine)


@inlined
def sine_axis(rotation: Rotation) -> tuple[Vector, float]:
    """Return a rotation's axis times the sine of its angle, and the cosine."""
    x, y, z = rotation
    axis = 0.5 * (y[2] - z[1]), 0.5 * (z[0] - x[2]), 0.5 * (x[1] - y[0])
    return axis, 0.5 * (x[0] + y[1] + z[2] - 1.0)


@inlined
def _shortest_rotation(start: Vector, end: Vector, across: Vector) -> Vector:
    """Return the rotation vector between two directions, about `across` if they are opposite."""
    axis = cross(start, end)
    sine = norm(axis)
    angle = angle_of(complex(dot(start, end), sine))
    return scale(axis, angle / sine) if sine > 1e-15 else scale(across, angle)
