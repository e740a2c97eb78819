"""Forward kinematics with one configuration in each lane. A frame here is a `Frame` of lanes."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.jit.lanes import Lanes, LaneTable, load_lanes, rounded, store_lanes
from robotic_arm_ik.base.vectors import Vector, add_scaled, scale
from robotic_arm_ik.collision.geometry.layout import Table
from robotic_arm_ik.lie.frames import IDENTITY, Frame, compose, load_frame
from robotic_arm_ik.model.forward_kinematics import DRIVER, MULTIPLIER, OFFSET, PARENT, SLIDES

# Taylor series in the square of the angle, the highest power first. Good to 1e-7 up to π/2.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(5, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(6, 0, -1))


@inlined
def _polynomial(terms: tuple[float, ...], x: Lanes) -> Lanes:
    a, b, c, d, e, f = terms
    return ((((a * x + b) * x + c) * x + d) * x + e) * x + f


@inlined
def cosine_and_sine(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Return both from those of half the angle, which needs no cases for the quadrants."""
    half = 0.5 * angle - math.pi * rounded(angle * (0.5 / math.pi))
    square = half * half
    sine, cosine = half * _polynomial(_SINE, square), 1.0 + square * _polynomial(_COSINE, square)
    return 1.0 - 2.0 * sine * sine, 2.0 * sine * cosine


@inlined
def load_vector(table: LaneTable, row: int) -> Vector:
    return load_lanes(table, row), load_lanes(table, row + 1), load_lanes(table, row + 2)


@inlined
def _store_vector(table: LaneTable, row: int, v: Vector) -> None:
    store_lanes(table, row, v[0])
    store_lanes(table, row + 1, v[1])
    store_lanes(table, row + 2, v[2])


@inlined
def frame_at(frames: LaneTable, index: int) -> Frame:
    row = 12 * index
    axes = load_vector(frames, row), load_vector(frames, row + 3), load_vector(frames, row + 6)
    return axes, load_vector(frames, row + 9)


@inlined
def _store_frame(frames: LaneTable, index: int, frame: Frame) -> None:
    (x, y, z), origin = frame
    _store_vector(frames, 12 * index, x)
    _store_vector(frames, 12 * index + 3, y)
    _store_vector(frames, 12 * index + 6, z)
    _store_vector(frames, 12 * index + 9, origin)


@subroutine
def place_frames(joints: Table, q: LaneTable, frames: LaneTable) -> None:
    """Do as `forward_kinematics` does, for the joint values in the rows of `q`."""
    _store_frame(frames, 0, IDENTITY)
    for index in range(1, len(joints)):
        joint = joints[index]
        (x, y, z), origin = compose(frame_at(frames, int(joint[PARENT])), load_frame(joint, 0))
        value = joint[MULTIPLIER] * load_lanes(q, int(joint[DRIVER])) + joint[OFFSET]
        if joint[SLIDES]:
            origin = add_scaled(origin, z, value)
        else:
            cosine, sine = cosine_and_sine(value)
            x, y = add_scaled(scale(x, cosine), y, sine), add_scaled(scale(y, cosine), x, -sine)
        _store_frame(frames, index, ((x, y, z), origin))
