"""Bounding volumes. Each gap here is a lower bound on the distance of what the volumes hold."""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, add, dot, load, norm, subtract
from robotic_arm_ik.collision.geometry.layout import AABB, ORIGIN, SPHERES, Row
from robotic_arm_ik.lie.frames import (
    NO_ROTATION,
    Frame,
    Rotation,
    load_frame,
    relative,
    rotate,
    store_frame,
    unrotate,
)

_PARALLEL = 1e-6  # squared sine of the angle below which two edges give no axis


@inlined
def _absolute(v: Vector) -> Vector:
    return abs(v[0]), abs(v[1]), abs(v[2])


@inlined
def _absolute_rotation(rotation: Rotation) -> Rotation:
    """Rotating half extents by this gives those of the axis-aligned box around the turned box."""
    return _absolute(rotation[0]), _absolute(rotation[1]), _absolute(rotation[2])


@inlined
def box_extent(pose: Frame, half: Vector, direction: Vector) -> float:
    """How far a box extends in a direction."""
    return dot(pose[1], direction) + dot(half, _absolute(unrotate(pose[0], direction)))


@inlined
def aligned_gap(offset: Vector, half_a: Vector, half_b: Vector) -> float:
    """The distance between two boxes with the same axes, whose centres differ by `offset`."""
    x, y, z = subtract(_absolute(offset), add(half_a, half_b))
    return norm((max(x, 0.0), max(y, 0.0), max(z, 0.0)))


@inlined
def _edge_gap(half_a: Vector, half_b: Vector, a_from_b: Frame, j: int, k: int, m: int) -> float:
    """The widest gap across b's edge j and any of a's edges; k and m are b's other two."""
    x, y, z = a_from_b[0][j]
    offset, sides_k, sides_m = a_from_b[1], _absolute(a_from_b[0][k]), _absolute(a_from_b[0][m])
    widest = 0.0
    for i, axis in enumerate(((0.0, -z, y), (z, 0.0, -x), (-y, x, 0.0))):
        extent = dot(half_a, _absolute(axis)) + half_b[k] * sides_m[i] + half_b[m] * sides_k[i]
        gap = abs(dot(offset, axis)) - extent
        if gap > 0.0 and dot(axis, axis) > _PARALLEL:
            widest = max(widest, gap / norm(axis))
    return widest


@subroutine
def oriented_gap(half_a: Vector, half_b: Vector, a_from_b: Frame, cutoff: float) -> float:
    """The gap between two boxes along their 15 separating axes, tried until it passes `cutoff`."""
    spread, offset = _absolute_rotation(a_from_b[0]), a_from_b[1]
    gap = aligned_gap(offset, half_a, rotate(spread, half_b))
    if gap > cutoff:
        return gap
    gap = max(gap, aligned_gap(unrotate(a_from_b[0], offset), half_b, unrotate(spread, half_a)))
    for j in range(3):
        if gap > cutoff:
            break
        gap = max(gap, _edge_gap(half_a, half_b, a_from_b, j, (j + 1) % 3, (j + 2) % 3))
    return gap


@inlined
def store_volume(solid: Row, pose: Frame, broad_phase: int, volume: Row) -> None:
    """Store the volume of a solid at a pose."""
    half, margin = load(solid["half"], 0), solid["margin"]
    if broad_phase == AABB:
        half, pose = rotate(_absolute_rotation(pose[0]), half), (NO_ROTATION, pose[1])
    store_frame(volume["pose"], 0, pose)
    for axis in range(3):
        volume["half"][axis] = half[axis] + margin
    volume["radius"] = solid["radius"] + margin


@inlined
def volume_gap(a: Row, b: Row, broad_phase: int, cutoff: float) -> float:
    offset = subtract(load(b["pose"], ORIGIN), load(a["pose"], ORIGIN))
    if broad_phase == AABB:
        return aligned_gap(offset, load(a["half"], 0), load(b["half"], 0))
    gap = norm(offset) - a["radius"] - b["radius"]
    if broad_phase == SPHERES or gap > cutoff:
        return max(gap, 0.0)
    a_from_b = relative(load_frame(a["pose"], 0), load_frame(b["pose"], 0))
    return oriented_gap(load(a["half"], 0), load(b["half"], 0), a_from_b, cutoff)
