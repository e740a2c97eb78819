"""Kernels for inverse dynamics, by the recursive Newton-Euler algorithm.

They read a body table: a joint table of `forward_kinematics`, in which each row goes on with the
rigid body that the joint carries, in its moved frame. Row 0 is the base, and has gravity in place
of a centre of mass. Twists and wrenches are in the base's frame and taken at its origin, so those
of different bodies simply add.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel, subroutine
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

MASS, CENTRE, INERTIA, BODY_COLUMNS = 17, 18, 21, 30
GRAVITY = CENTRE

# Working memory has a row for each body: its frame, its twist and that twist's rate, and then,
# summed over all that it carries, the wrench that the motion takes and the one that gravity takes.
_TWIST, _RATE, _MOTION, _WEIGHT, WORK_COLUMNS = 12, 18, 24, 30, 36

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
def _outward_pass(bodies: Array, q_dot: Array, q_ddot: Array, work: Array) -> None:
    """From the base to the tips: each body's motion, and the wrenches that it alone takes."""
    for column in range(_TWIST, WORK_COLUMNS):
        work[0, column] = 0.0
    for index in range(1, len(bodies)):
        body, row, parent = bodies[index], work[index], work[int(bodies[index, PARENT])]
        frame, speed = load_frame(row, 0), q_dot[int(body[DRIVER])]
        axis = _joint_axis(body, frame)
        omega, v = _add_scaled(_load_spatial(parent, _TWIST), axis, speed)
        axis_rate = cross(omega, axis[0]), add(cross(omega, axis[1]), cross(v, axis[0]))
        rate = _add_scaled(_load_spatial(parent, _RATE), axis, q_ddot[int(body[DRIVER])])
        alpha, a = _add_scaled(rate, axis_rate, speed)
        _store_spatial(row, _TWIST, (omega, v))
        _store_spatial(row, _RATE, (alpha, a))

        centre = transform(frame, load(body, CENTRE))
        centre_velocity = add(v, cross(omega, centre))
        force = scale(add(add(a, cross(alpha, centre)), cross(omega, centre_velocity)), body[MASS])
        momentum = _times_inertia(body, frame[0], omega)
        moment = add(_times_inertia(body, frame[0], alpha), cross(omega, momentum))
        _store_spatial(row, _MOTION, (add(moment, cross(centre, force)), force))
        lift = scale(load(bodies[0], GRAVITY), -body[MASS])
        _store_spatial(row, _WEIGHT, (cross(centre, lift), lift))


@inlined
def _inward_pass(bodies: Array, work: Array, wrench: int, torques: Array) -> None:
    """From the tips to the base: sum the wrenches in that column, and add each joint's share."""
    for index in range(len(bodies) - 1, 0, -1):
        body, row, parent = bodies[index], work[index], work[int(bodies[index, PARENT])]
        axis, carried = _joint_axis(body, load_frame(row, 0)), _load_spatial(row, wrench)
        torques[int(body[DRIVER])] += dot(axis[0], carried[0]) + dot(axis[1], carried[1])
        _store_spatial(parent, wrench, _add_scaled(_load_spatial(parent, wrench), carried, 1.0))


@subroutine
def _add_torques(
    bodies: Array, q: Array, q_dot: Array, q_ddot: Array, work: Array, motion: Array, weight: Array
) -> None:
    forward_kinematics(bodies, q, work)
    _outward_pass(bodies, q_dot, q_ddot, work)
    _inward_pass(bodies, work, _MOTION, motion)
    _inward_pass(bodies, work, _WEIGHT, weight)


@kernel
def add_torques(
    bodies: Array, q: Array, q_dot: Array, q_ddot: Array, work: Array, torques: Array
) -> bool:
    """Add the torques of one state to `torques`. Return False if the state is not a valid one."""
    if not len(q) == len(q_dot) == len(q_ddot) == len(torques):
        return False
    for joint in range(len(q)):
        if not math.isfinite(q[joint] + q_dot[joint] + q_ddot[joint]):
            return False
    _add_torques(bodies, q, q_dot, q_ddot, work, torques, torques)
    return True


@kernel
def add_split_torques(
    bodies: Array, qs: Array, q_dots: Array, q_ddots: Array, work: Array, torques: Array
) -> None:
    """Add to `torques` (2, n, dof) what the motion takes, and what gravity takes."""
    for n in range(len(qs)):
        _add_torques(bodies, qs[n], q_dots[n], q_ddots[n], work, torques[0, n], torques[1, n])
