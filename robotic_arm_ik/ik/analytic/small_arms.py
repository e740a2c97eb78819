"""Up to five joints: a planar part, perhaps after a yaw or with a lift, perhaps before a roll."""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, dot, load
from robotic_arm_ik.ik.analytic.geometry import NO_JOINT, Geometry
from robotic_arm_ik.ik.analytic.planar import (
    Z,
    geometry_tolerance,
    height_above_plane,
    in_plane,
    place_links,
    plane_normal,
    solve_yaw_angles,
)
from robotic_arm_ik.ik.analytic.subproblems import (
    MIN_LEVER,
    add_candidate,
    aligning_phasor,
    direction,
    remove_rotation,
    rotated,
    sinusoid,
    solve_sinusoid,
    squared,
)
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of
from robotic_arm_ik.lie.frames import Frame, Rotation, rotate, transform

_SHORT_LEVER = 0.1  # of the arm's size


@subroutine
def solve_small_arm(problem: Problem, geometry: Geometry, work: WorkMemory, motion: Frame) -> None:
    rotation, end = motion[0], transform(motion, load(geometry.end, 0))
    if geometry.yaw == NO_JOINT:
        _solve_for_yaw(problem, geometry, work, rotation, end, complex(1.0, 0.0))
        return
    normal = plane_normal(geometry)
    for yaw in solve_yaw_angles(geometry, work, end):
        _solve_for_yaw(problem, geometry, work, rotation, end, yaw)
    offset = dot(normal, load(geometry.end, 0))
    if squared(sinusoid(Z, normal, end)[0]) - offset**2 < (_SHORT_LEVER * problem.length) ** 2:
        # Near the yaw's axis the position says little, but the last axis must still make its
        # fixed angle with the plane.
        last = normal if geometry.roll == NO_JOINT else load(geometry.axes[geometry.roll], 0)
        lever, constant = sinusoid(Z, normal, rotate(rotation, last))
        if squared(lever) > MIN_LEVER**2:
            level = dot(normal, last) - constant
            for yaw in solve_sinusoid(
                work, geometry.yaw, lever, level, geometry_tolerance(geometry)
            ):
                _solve_for_yaw(problem, geometry, work, rotation, end, yaw)


@subroutine
def _solve_for_yaw(
    problem: Problem,
    geometry: Geometry,
    work: WorkMemory,
    rotation: Rotation,
    end: Vector,
    yaw: complex,
) -> None:
    rotation, end = remove_rotation(Z, yaw, rotation), rotated(Z, yaw.conjugate(), end)
    normal = plane_normal(geometry)
    if geometry.yaw != NO_JOINT:
        work.q[geometry.yaw] = angle_of(yaw)
    if geometry.lift != NO_JOINT:
        upward = dot(normal, load(geometry.axes[geometry.lift], 0))
        work.q[geometry.lift] = upward * height_above_plane(geometry, end)
    wanted_hand = _hand_phasor(geometry, work, rotation)
    for elbow in range(2):
        reaches, hand = place_links(geometry, work, in_plane(geometry, end), wanted_hand, elbow)
        if reaches:
            if geometry.roll != NO_JOINT:
                axis = load(geometry.axes[geometry.roll], 0)
                rolled = rotated(normal, hand.conjugate(), rotate(rotation, normal))
                roll = aligning_phasor(work, geometry.roll, axis, normal, rolled)
                work.q[geometry.roll] = angle_of(roll)
            add_candidate(problem, work)


@inlined
def _hand_phasor(geometry: Geometry, work: WorkMemory, rotation: Rotation) -> complex:
    """The turn in the plane that comes nearest to the rotation, with a roll to help if any."""
    normal, joint = plane_normal(geometry), geometry.planar_joints[0]
    if geometry.roll != NO_JOINT:
        axis = load(geometry.axes[geometry.roll], 0)
        return aligning_phasor(work, joint, normal, axis, rotate(rotation, axis))
    x, y = load(geometry.plane, 0), load(geometry.plane, 3)
    both = sinusoid(normal, x, rotate(rotation, x))[0] + sinusoid(normal, y, rotate(rotation, y))[0]
    return direction(work, joint, both)
