"""Kernels for inverse dynamics, by the recursive Newton-Euler algorithm.

They read a body table: a joint table of `forward_kinematics`, in which each row goes on with the
rigid body that the joint carries, in its moved frame. Row 0 is the base, and has in place of a
centre of mass the upward acceleration that acts as gravity does. Twists and wrenches are in the
base's frame and taken at its origin, so those of different bodies simply add.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.jit.short_calls import kernel_with_gil
from robotic_arm_ik.base.vectors import (
    ZERO,
    Vector,
    add,
    add_scaled,
    cross,
    dot,
    load,
    scale,
    store,
)
from robotic_arm_ik.lie.frames import Frame, Rotation, load_frame, rotate, transform, unrotate
from robotic_arm_ik.model.forward_kinematics import (
    DRIVER,
    MULTIPLIER,
    PARENT,
    SLIDES,
    forward_kinematics,
)

MASS, CENTRE, INERTIA, COLUMNS = 17, 18, 21, 30
UP = CENTRE

# Working memory has the same shape. A row holds a frame, a twist, its rate, and a wrench.
_TWIST, _RATE, _WRENCH = 12, 18, 24

_ROUNDING = 1e-13  # rad or m

Spatial = tuple[Vector, Vector]  # the angular part and the linear part


@inlined
def _load_spatial(row: Array, start: int) -> Spatial:
    return load(row, start), load(row, start + 3)


@inlined
def _store_spatial(row: Array, start: int, value: Spatial) -> None:
    store(row, start, value[0])
    store(row, start + 3, value[1])


@inlined
def _add_scaled(a: Spatial, b: Spatial, factor: float) -> Spatial:
    return add_scaled(a[0], b[0], factor), add_scaled(a[1], b[1], factor)


@inlined
def _joint_axis(body: Array, frame: Frame) -> Spatial:
    """The joint's twist for a unit rate of its driver."""
    axis = scale(frame[0][2], body[MULTIPLIER])
    return (ZERO, axis) if body[SLIDES] else (axis, cross(frame[1], axis))


@inlined
def _times_inertia(body: Array, rotation: Rotation, v: Vector) -> Vector:
    inertia = load(body, INERTIA), load(body, INERTIA + 3), load(body, INERTIA + 6)
    return rotate(rotation, rotate(inertia, unrotate(rotation, v)))


@inlined
def _outward_pass(bodies: Array, q_dot: Array, q_ddot: Array, up: Vector, work: Array) -> None:
    """From the base to the tips: each body's motion, and the wrench that it alone takes."""
    for column in range(_TWIST, COLUMNS):
        work[0, column] = 0.0
    _store_spatial(work[0], _RATE, (ZERO, up))
    omega, v, alpha, a = ZERO, ZERO, ZERO, up
    for index in range(1, len(bodies)):
        body, row = bodies[index], work[index]
        if body[PARENT] != index - 1:  # along a chain, the parent is still in registers
            omega, v = _load_spatial(work[int(body[PARENT])], _TWIST)
            alpha, a = _load_spatial(work[int(body[PARENT])], _RATE)
        frame, speed = load_frame(row, 0), q_dot[int(body[DRIVER])]
        axis = _joint_axis(body, frame)
        omega, v = _add_scaled((omega, v), axis, speed)
        axis_rate = cross(omega, axis[0]), add(cross(omega, axis[1]), cross(v, axis[0]))
        rate = _add_scaled((alpha, a), axis, q_ddot[int(body[DRIVER])])
        alpha, a = _add_scaled(rate, axis_rate, speed)
        _store_spatial(row, _TWIST, (omega, v))
        _store_spatial(row, _RATE, (alpha, a))

        centre = transform(frame, load(body, CENTRE))
        centre_velocity = add(v, cross(omega, centre))
        force = scale(add(add(a, cross(alpha, centre)), cross(omega, centre_velocity)), body[MASS])
        momentum = _times_inertia(body, frame[0], omega)
        moment = add(_times_inertia(body, frame[0], alpha), cross(omega, momentum))
        _store_spatial(row, _WRENCH, (add(moment, cross(centre, force)), force))


@inlined
def _inward_pass(bodies: Array, work: Array, torques: Array) -> None:
    """From the tips to the base: sum the wrenches and take each joint's share."""
    for joint in range(len(torques)):
        torques[joint] = 0.0
    for index in range(len(bodies) - 1, 0, -1):
        body, row, parent = bodies[index], work[index], work[int(bodies[index, PARENT])]
        axis, carried = _joint_axis(body, load_frame(row, 0)), _load_spatial(row, _WRENCH)
        torques[int(body[DRIVER])] += dot(axis[0], carried[0]) + dot(axis[1], carried[1])
        _store_spatial(parent, _WRENCH, _add_scaled(_load_spatial(parent, _WRENCH), carried, 1.0))


@inlined
def _weigh(bodies: Array, work: Array) -> None:
    """Give each body the wrench that holds it against gravity."""
    _store_spatial(work[0], _WRENCH, (ZERO, ZERO))
    for index in range(1, len(bodies)):
        body, row = bodies[index], work[index]
        centre = transform(load_frame(row, 0), load(body, CENTRE))
        lift = scale(load(bodies[0], UP), body[MASS])
        _store_spatial(row, _WRENCH, (cross(centre, lift), lift))


@inlined
def _differs(q: Array, other: Array) -> bool:
    largest = 0.0
    for joint in range(len(q)):
        largest = max(largest, abs(q[joint] - other[joint]))
    return largest > _ROUNDING


@kernel_with_gil
def fill_torques(tables: Array, q: Array, q_dot: Array, q_ddot: Array, torques: Array) -> bool:
    """Fill in the torques of one state. Return False if the state is not a valid one.

    `tables` holds the body table and the working memory, since each argument takes time to pass.
    """
    bodies, work = tables[0], tables[1]
    if not len(q) == len(q_dot) == len(q_ddot) == len(torques):
        return False
    for joint in range(len(q)):
        if not math.isfinite(q[joint] + q_dot[joint] + q_ddot[joint]):
            return False
    forward_kinematics(bodies, q, work)
    _outward_pass(bodies, q_dot, q_ddot, load(bodies[0], UP), work)
    _inward_pass(bodies, work, torques)
    return True


@kernel
def fill_split_torques(
    bodies: Array, qs: Array, q_dots: Array, q_ddots: Array, work: Array, torques: Array
) -> None:
    """Fill `torques` (2, n, dof) with what the motion takes, and what gravity takes.

    Neighbouring rows with the same position share the work that depends on it alone.
    """
    placed = 0  # the row of `qs` that the frames are for
    for n in range(len(qs)):
        if n == 0 or _differs(qs[n], qs[placed]):
            placed = n
            forward_kinematics(bodies, qs[n], work)
            _weigh(bodies, work)
            _inward_pass(bodies, work, torques[1, n])
        for joint in range(qs.shape[1]):
            torques[1, n, joint] = torques[1, placed, joint]
        _outward_pass(bodies, q_dots[n], q_ddots[n], ZERO, work)
        _inward_pass(bodies, work, torques[0, n])
