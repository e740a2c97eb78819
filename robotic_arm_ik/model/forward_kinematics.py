"""Kernels for the forward kinematics and the Jacobians of a tree of joints.

A joint table has one row for each moving joint, mimic joints included. Fixed joints are folded in.
A row holds the joint's frame, as twelve numbers, in the moved frame of its parent. That frame is
turned so that the joint moves about or along its z axis. Row 0 stands for the base, and a parent
comes before its children. `KinematicTree` builds such tables.

A link table has rows of the same form, of which only the frame and the parent are read. Each is a
frame whose pose is wanted, fixed in the moved frame of a joint.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import ZERO, Vector, add, add_scaled, cross, load, scale, store
from robotic_arm_ik.lie.frames import IDENTITY, Frame, compose, load_frame, store_frame, to_matrix

# Kernels size their working memory by these.
MAX_JOINTS = 2000
MAX_CHAIN_JOINTS = 64

# The columns after the frame's twelve. A joint's value is MULTIPLIER · q[DRIVER] + OFFSET.
SLIDES, DRIVER, MULTIPLIER, OFFSET, PARENT = range(12, 17)


@inlined
def moved(frame: Frame, joint: Array, q: Array) -> Frame:
    """Return a joint's frame after the joint has moved to its value."""
    (x, y, z), origin = frame
    value = joint[MULTIPLIER] * q[int(joint[DRIVER])] + joint[OFFSET]
    if joint[SLIDES]:
        return (x, y, z), add_scaled(origin, z, value)
    cosine, sine = math.cos(value), math.sin(value)
    turned_x = add_scaled(scale(x, cosine), y, sine)
    turned_y = add_scaled(scale(y, cosine), x, -sine)
    return (turned_x, turned_y, z), origin


@inlined
def forward_kinematics(joints: Array, q: Array, frames: Array) -> None:
    """Write each joint's moved frame, in the base's frame, into a row of `frames` (n, 12)."""
    frame = IDENTITY
    store_frame(frames[0], 0, frame)
    for index in range(1, len(joints)):
        joint = joints[index]
        if joint[PARENT] != index - 1:  # along a chain, the parent is still in registers
            frame = load_frame(frames[int(joint[PARENT])], 0)
        frame = moved(compose(frame, load_frame(joint, 0)), joint, q)
        store_frame(frames[index], 0, frame)


@inlined
def link_frame(link: Array, frames: Array) -> Frame:
    """Return the pose of a link table's row, from the result of `forward_kinematics`."""
    return compose(load_frame(frames[int(link[PARENT])], 0), load_frame(link, 0))


@inlined
def add_joint_twist(columns: Array, joint: Array, frame: Frame) -> None:
    """Add a joint's spatial twist (ω, v), for a unit rate of its driver, to a (dof, 6) array."""
    column, axis = columns[int(joint[DRIVER])], scale(frame[0][2], joint[MULTIPLIER])
    if not joint[SLIDES]:
        store(column, 0, add(load(column, 0), axis))
    store(column, 3, add(load(column, 3), axis if joint[SLIDES] else cross(frame[1], axis)))


@inlined
def point_jacobian(joints: Array, frames: Array, row: int, point: Vector, columns: Array) -> None:
    """Write the transposed, aligned Jacobian (dof, 6) of a point that the joint `row` carries."""
    for joint in range(len(columns)):
        store(columns[joint], 0, ZERO)
        store(columns[joint], 3, ZERO)
    while row:
        add_joint_twist(columns, joints[row], load_frame(frames[row], 0))
        row = int(joints[row, PARENT])
    for joint in range(len(columns)):  # so far the twists are spatial: move them to the point
        column = columns[joint]
        store(column, 3, add(load(column, 3), cross(load(column, 0), point)))


@kernel
def fill_poses(joints: Array, links: Array, qs: Array, frames: Array, poses: Array) -> None:
    """Write (N, links, 4, 4) poses for (N, dof) joint values. `frames` is working memory."""
    for n in range(len(qs)):
        forward_kinematics(joints, qs[n], frames)
        for i in range(len(links)):
            to_matrix(link_frame(links[i], frames), poses[n, i])


@kernel
def fill_jacobians(
    joints: Array, links: Array, qs: Array, frames: Array, poses: Array, columns: Array
) -> None:
    """Do as `fill_poses`, and write the links' transposed Jacobians (N, links, dof, 6)."""
    for n in range(len(qs)):
        forward_kinematics(joints, qs[n], frames)
        for i in range(len(links)):
            frame = link_frame(links[i], frames)
            to_matrix(frame, poses[n, i])
            point_jacobian(joints, frames, int(links[i, PARENT]), frame[1], columns[n, i])
