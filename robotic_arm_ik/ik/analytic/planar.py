"""The planar part of an arm, and the yaw that aims its plane."""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, dot, load, subtract
from robotic_arm_ik.ik.analytic.geometry import Geometry
from robotic_arm_ik.ik.analytic.subproblems import direction, sinusoid, solve_sinusoid, squared
from robotic_arm_ik.ik.common.problem import POSE, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of
from robotic_arm_ik.lie.frames import load_frame, untransform

Z = (0.0, 0.0, 1.0)  # the first solved axis, which passes through the origin


@inlined
def plane_normal(geometry: Geometry) -> Vector:
    return load(geometry.plane, 6)


@inlined
def geometry_tolerance(geometry: Geometry) -> float:
    return math.sqrt(geometry.deviation)


@inlined
def solve_yaw_angles(geometry: Geometry, work: WorkMemory, end: Vector) -> tuple[complex, complex]:
    """The planar part cannot move its end out of its plane, so the yaw brings the plane to it."""
    lever, level = yaw_equation(geometry, end)
    return solve_sinusoid(work, geometry.first, lever, level, geometry_tolerance(geometry))


@inlined
def yaw_equation(geometry: Geometry, end: Vector) -> tuple[complex, float]:
    """Return the lever and the level, as `solve_sinusoid` takes them."""
    normal = plane_normal(geometry)
    lever, constant = sinusoid(Z, normal, end)
    return lever, dot(normal, load(geometry.end, 0)) - constant


@inlined
def in_plane(geometry: Geometry, point: Vector) -> complex:
    x, y, _ = untransform(load_frame(geometry.plane, 0), point)
    return complex(x, y)


@inlined
def height_above_plane(geometry: Geometry, point: Vector) -> float:
    return dot(plane_normal(geometry), subtract(point, load(geometry.end, 0)))


@subroutine
def place_links(
    geometry: Geometry, work: WorkMemory, end: complex, hand: complex, elbow: int
) -> tuple[bool, complex]:
    """Sets the planar joints to reach `end`, with a third or only link turned by `hand`.

    `elbow`, 0 or 1, picks an intersection of the circles about shoulder and wrist. Returns whether
    they come near enough to meeting, and the turn of the last link.
    """
    count, joints = geometry.planar_count, geometry.planar_joints
    if count == 1:
        work.q[joints[0]] = geometry.from_headings[0, 0] * angle_of(hand)
        return elbow == 0, hand
    upper, lower = geometry.links[0], geometry.links[1]
    wrist = end - hand * geometry.links[2] if count == 3 else end
    lever = upper * lower.conjugate()
    level = 0.5 * (squared(wrist) - squared(upper) - squared(lower))
    if work.goal == POSE and level * level > squared(lever) * (1.0 + geometry.slack) ** 2:
        return False, hand
    bend = solve_sinusoid(work, joints[1], lever, level, geometry_tolerance(geometry))[elbow]
    shoulder = direction(work, joints[0], wrist * (upper + bend * lower).conjugate())
    forearm = shoulder * bend
    headings = (angle_of(shoulder), angle_of(forearm), angle_of(hand) if count == 3 else 0.0)
    for i in range(count):
        work.q[joints[i]] = dot(load(geometry.from_headings[i], 0), headings)
    if count == 3:
        return True, hand
    return True, complex(1.0, 0.0) if geometry.level_hand else forearm
