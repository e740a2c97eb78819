"""A serial chain as one array, and its forward kinematics and Jacobian as kernels.

A row is a moving joint, mimics included: its frame in the moved frame of the joint before it,
turned so that it moves about or along z, and how its value follows from q. Fixed joints are
folded in. The last row holds only the tool's frame.
"""

import math
from collections.abc import Sequence

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import ZERO, add, add_scaled, cross, load, scale, store
from robotic_arm_ik.lie.frames import Frame, compose, load_frame, packed, to_matrix
from robotic_arm_ik.model.robot import Joint

# The columns after the frame's twelve. The value is MULTIPLIER · q[DRIVER] + OFFSET.
SLIDES, DRIVER, MULTIPLIER, OFFSET = 12, 13, 14, 15


def build_chain(start: Array, joints: Sequence[Joint], tool: Array, names: Sequence[str]) -> Array:
    """`start` is the first joint's parent in the base; `names` are the joints in q."""
    rows, carried = [], start
    for joint in joints:
        carried = carried @ joint.origin
        if joint.moves:
            turned = z_along(joint.axis)
            motion = (joint.kind == "prismatic", names.index(joint.driver), joint.multiplier)
            rows.append([*packed(carried @ turned), *motion, joint.offset])
            carried = turned.T
    return np.array([*rows, [*packed(carried @ tool), 0, 0, 0, 0]], dtype=np.float64)


def z_along(axis: Array) -> Array:
    """A pose at the origin whose z axis is the given unit vector."""
    helper = np.eye(3)[np.argmin(np.abs(axis))]
    x = helper - axis * (helper @ axis)
    x /= np.linalg.norm(x)
    pose = np.eye(4)
    pose[:3, :3] = np.column_stack([x, np.cross(axis, x), axis])
    return pose


@inlined
def moved(frame: Frame, row: Array, q: Array) -> Frame:
    """A joint's frame after the joint has moved."""
    (x, y, z), origin = frame
    value = row[MULTIPLIER] * q[int(row[DRIVER])] + row[OFFSET]
    if row[SLIDES]:
        return (x, y, z), add_scaled(origin, z, value)
    cosine, sine = math.cos(value), math.sin(value)
    turned_x = add_scaled(scale(x, cosine), y, sine)
    turned_y = add_scaled(scale(y, cosine), x, -sine)
    return (turned_x, turned_y, z), origin


@inlined
def tool_frame(chain: Array, q: Array) -> Frame:
    frame = load_frame(chain[0], 0)
    for i in range(len(chain) - 1):
        frame = compose(moved(frame, chain[i], q), load_frame(chain[i + 1], 0))
    return frame


@inlined
def tool_frame_and_jacobian(chain: Array, q: Array, columns: Array) -> Frame:
    """Also writes the aligned Jacobian, transposed, into `columns` (dof, 6)."""
    for joint in range(len(q)):
        store(columns[joint], 0, ZERO)
        store(columns[joint], 3, ZERO)
    frame = load_frame(chain[0], 0)
    for i in range(len(chain) - 1):
        row = chain[i]
        column, axis = columns[int(row[DRIVER])], scale(frame[0][2], row[MULTIPLIER])
        if row[SLIDES]:
            store(column, 3, add(load(column, 3), axis))
        else:
            store(column, 0, add(load(column, 0), axis))
            store(column, 3, add(load(column, 3), cross(frame[1], axis)))
        frame = compose(moved(frame, row, q), load_frame(chain[i + 1], 0))
    for joint in range(len(q)):  # so far the columns are spatial: move them to the tool's origin
        column = columns[joint]
        store(column, 3, add(load(column, 3), cross(load(column, 0), frame[1])))
    return frame


@kernel
def fill_poses(chain: Array, configurations: Array, poses: Array) -> None:
    for i in range(len(configurations)):
        to_matrix(tool_frame(chain, configurations[i]), poses[i])


@kernel
def fill_jacobians(chain: Array, configurations: Array, poses: Array, columns: Array) -> None:
    for i in range(len(configurations)):
        to_matrix(tool_frame_and_jacobian(chain, configurations[i], columns[i]), poses[i])


@kernel
def fill_joint_frames(chain: Array, configurations: Array, poses: Array) -> None:
    """Writes (N, len(chain), 4, 4): each joint before it moves, z along its axis; then the tool."""
    for n in range(len(configurations)):
        frame = load_frame(chain[0], 0)
        to_matrix(frame, poses[n, 0])
        for i in range(len(chain) - 1):
            frame = compose(moved(frame, chain[i], configurations[n]), load_frame(chain[i + 1], 0))
            to_matrix(frame, poses[n, i + 1])
