"""Rotations and rigid transforms for kernels, as tuples."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined
from robotic_arm_ik.base.vectors import (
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

Rotation = tuple[Vector, Vector, Vector]  # the matrix's columns: the frame's x, y and z axes
Frame = tuple[Rotation, Vector]  # rotation and origin

NO_ROTATION = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
IDENTITY = (NO_ROTATION, (0.0, 0.0, 0.0))


@inlined
def rotate(rotation: Rotation, v: Vector) -> Vector:
    x, y, z = rotation
    return add_scaled(add_scaled(scale(x, v[0]), y, v[1]), z, v[2])


@inlined
def unrotate(rotation: Rotation, v: Vector) -> Vector:
    """Apply the inverse of a rotation to a vector."""
    x, y, z = rotation
    return dot(x, v), dot(y, v), dot(z, v)


@inlined
def multiply(a: Rotation, b: Rotation) -> Rotation:
    return rotate(a, b[0]), rotate(a, b[1]), rotate(a, b[2])


@inlined
def transpose(rotation: Rotation) -> Rotation:
    x, y, z = rotation
    return (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])


@inlined
def transform(frame: Frame, point: Vector) -> Vector:
    """Express a point, given in a frame, in that frame's parent."""
    return add(rotate(frame[0], point), frame[1])


@inlined
def untransform(frame: Frame, point: Vector) -> Vector:
    """Express a point, given in a frame's parent, in that frame."""
    return unrotate(frame[0], subtract(point, frame[1]))


@inlined
def compose(a: Frame, b: Frame) -> Frame:
    return multiply(a[0], b[0]), transform(a, b[1])


@inlined
def invert(frame: Frame) -> Frame:
    return transpose(frame[0]), scale(unrotate(frame[0], frame[1]), -1.0)


@inlined
def rotate_about(axis: Vector, cosine: float, sine: float, v: Vector) -> Vector:
    """Rotate v about a unit axis, by Rodrigues' formula."""
    in_plane = add_scaled(scale(v, cosine), cross(axis, v), sine)
    return add_scaled(in_plane, axis, (1.0 - cosine) * dot(axis, v))


@inlined
def rotation_about(axis: Vector, angle: float) -> Rotation:
    c, s = math.cos(angle), math.sin(angle)
    x, y, z = NO_ROTATION
    return rotate_about(axis, c, s, x), rotate_about(axis, c, s, y), rotate_about(axis, c, s, z)


@inlined
def rotation_vector(rotation: Rotation) -> Vector:
    """Return the logarithm of a rotation: its axis times its angle, accurate near 0 and π."""
    x, y, z = rotation
    sine_axis = (0.5 * (y[2] - z[1]), 0.5 * (z[0] - x[2]), 0.5 * (x[1] - y[0]))
    sine, cosine = norm(sine_axis), 0.5 * (x[0] + y[1] + z[2] - 1.0)
    angle = math.atan2(sine, cosine)
    if cosine > -0.9:
        return scale(sine_axis, angle / sine if sine > 0.0 else 1.0)
    # Near π the sine vanishes, but each column of R + Rᵀ − 2 cos I lies along the axis.
    if x[0] >= y[1] and x[0] >= z[2]:
        along = (2.0 * (x[0] - cosine), x[1] + y[0], x[2] + z[0])
    elif y[1] >= z[2]:
        along = (x[1] + y[0], 2.0 * (y[1] - cosine), y[2] + z[1])
    else:
        along = (x[2] + z[0], y[2] + z[1], 2.0 * (z[2] - cosine))
    return scale(along, math.copysign(angle, dot(along, sine_axis)) / norm(along))


@inlined
def load_frame(row: Array, start: int) -> Frame:
    """Read a frame from twelve numbers of a row, in the order that `packed` gives."""
    return (load(row, start), load(row, start + 3), load(row, start + 6)), load(row, start + 9)


@inlined
def from_matrix(pose: Array) -> Frame:
    rows = load(pose[0], 0), load(pose[1], 0), load(pose[2], 0)
    return transpose(rows), (pose[0, 3], pose[1, 3], pose[2, 3])


@inlined
def to_matrix(frame: Frame, pose: Array) -> None:
    (x, y, z), origin = frame
    for i in range(3):
        pose[i, 0], pose[i, 1], pose[i, 2], pose[i, 3] = x[i], y[i], z[i], origin[i]
        pose[3, i] = 0.0
    pose[3, 3] = 1.0


def packed(pose: Array) -> Array:
    """Return a 4×4 pose as twelve numbers: its x, y and z axes and its origin."""
    return pose[:3].T.ravel()


@inlined
def store_frame(row: Array, start: int, frame: Frame) -> None:
    (x, y, z), origin = frame
    store(row, start, x)
    store(row, start + 3, y)
    store(row, start + 6, z)
    store(row, start + 9, origin)


@inlined
def relative(a: Frame, b: Frame) -> Frame:
    """Return frame b as seen from frame a."""
    return multiply(transpose(a[0]), b[0]), untransform(a, b[1])


@inlined
def shifted(frame: Frame, offset: Vector) -> Frame:
    """Return a frame moved by an offset that is given in its parent."""
    return frame[0], add(frame[1], offset)
