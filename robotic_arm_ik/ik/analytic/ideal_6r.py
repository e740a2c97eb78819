"""Six revolute joints, of which the last three meet or the second to fourth are parallel."""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import dot, load, subtract
from robotic_arm_ik.ik.analytic.coupled_joints import solve_coupled_joints
from robotic_arm_ik.ik.analytic.geometry import Geometry
from robotic_arm_ik.ik.analytic.planar import (
    Z,
    in_plane,
    place_links,
    plane_normal,
    solve_yaw_angles,
)
from robotic_arm_ik.ik.analytic.subproblems import (
    add_candidate,
    aligning_phasor,
    decompose_rotation,
    remove_rotation,
    rotated,
    rotated_about,
    sinusoid,
)
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of
from robotic_arm_ik.lie.frames import Frame, Rotation, rotate, transform, transpose


@subroutine
def solve_wrist(problem: Problem, geometry: Geometry, work: WorkMemory, rotation: Rotation) -> None:
    """Both ways for the last three joints, whose axes meet, to make this rotation."""
    joint = problem.dof - 3
    axes = load_three_axes(geometry, joint - geometry.first)
    for side in (1.0, -1.0):
        turns = decompose_rotation(work, joint, axes, rotation, side, 1.0)
        for i in range(3):
            work.q[joint + i] = angle_of(turns[i])
        add_candidate(problem, work)


@inlined
def load_three_axes(geometry: Geometry, start: int) -> Rotation:
    axes = geometry.axes
    return load(axes[start], 0), load(axes[start + 1], 0), load(axes[start + 2], 0)


@subroutine
def solve_spherical(problem: Problem, geometry: Geometry, work: WorkMemory, motion: Frame) -> None:
    """A yaw and two parallel joints place the wrist's centre."""
    centre = transform(motion, load(geometry.end, 0))
    for yaw in solve_yaw_angles(geometry, work, centre):
        work.q[geometry.first] = angle_of(yaw)
        rotation = remove_rotation(Z, yaw, motion[0])
        end = in_plane(geometry, rotated(Z, yaw.conjugate(), centre))
        for elbow in range(2):
            reaches, forearm = place_links(geometry, work, end, yaw, elbow)
            if reaches:
                remainder = remove_rotation(plane_normal(geometry), forearm, rotation)
                solve_wrist(problem, geometry, work, remainder)


@subroutine
def solve_skew_spherical(
    problem: Problem, geometry: Geometry, work: WorkMemory, motion: Frame
) -> None:
    """Any three joints place the wrist's centre.

    The second joint changes neither a point's distance from its pivot nor its height along its
    axis. So both agree between the centre turned by the third and the target unturned by the first.
    """
    _, second, third = load_three_axes(geometry, 0)
    pivot, elbow = load(geometry.points[1], 0), load(geometry.points[2], 0)
    centre = load(geometry.points[3], 0)
    target = transform(motion, centre)
    forearm, upper = subtract(centre, elbow), subtract(elbow, pivot)
    lengths = dot(target, target) + dot(pivot, pivot) - dot(forearm, forearm) - dot(upper, upper)
    toward = sinusoid(Z, pivot, target)
    count = solve_coupled_joints(
        work,
        geometry.first,
        (sinusoid(Z, second, target), (-toward[0], -toward[1])),
        (sinusoid(third, forearm, second), sinusoid(third, forearm, upper)),
        (dot(second, elbow), -0.5 * lengths),
    )
    for k in range(count):
        yaw, bend = work.phasor_pairs[k, 0], work.phasor_pairs[k, 1]
        start = subtract(rotated_about(third, elbow, bend, centre), pivot)
        end = subtract(rotated(Z, yaw.conjugate(), target), pivot)
        shoulder = aligning_phasor(work, geometry.first + 1, second, start, end)
        turns = (yaw, shoulder, bend)
        for i in range(3):
            work.q[geometry.first + i] = angle_of(turns[i])
        remainder = remove_rotation(
            third, bend, remove_rotation(second, shoulder, remove_rotation(Z, yaw, motion[0]))
        )
        solve_wrist(problem, geometry, work, remainder)


@subroutine
def solve_three_parallel(
    problem: Problem, geometry: Geometry, work: WorkMemory, motion: Frame
) -> None:
    fifth_point, last_point = load(geometry.points[4], 0), load(geometry.points[5], 0)
    target, offset = transform(motion, last_point), subtract(last_point, fifth_point)
    if dot(offset, offset) == 0.0:
        for yaw in solve_yaw_angles(geometry, work, target):
            _solve_for_yaw(problem, geometry, work, motion, yaw)
        return
    # The last two axes miss each other. Along the normal, both the last axis and its point are
    # moved by the yaw and the fifth joint alone.
    normal = plane_normal(geometry)
    _, fifth, last = load_three_axes(geometry, 3)
    count = solve_coupled_joints(
        work,
        geometry.first,
        (sinusoid(Z, normal, target), sinusoid(Z, normal, rotate(motion[0], last))),
        (sinusoid(fifth, offset, normal), sinusoid(fifth, last, normal)),
        (dot(normal, fifth_point), 0.0),
    )
    for k in range(count):
        _solve_for_yaw(problem, geometry, work, motion, work.phasor_pairs[k, 0])


@subroutine
def _solve_for_yaw(
    problem: Problem, geometry: Geometry, work: WorkMemory, motion: Frame, yaw: complex
) -> None:
    _, fifth, last = load_three_axes(geometry, 3)
    last_joint = geometry.first + 5
    work.q[geometry.first] = angle_of(yaw)
    # Solved backward, so that at a singularity it is the last joint that keeps its guess.
    axes, inverse = (
        (last, fifth, plane_normal(geometry)),
        transpose(remove_rotation(Z, yaw, motion[0])),
    )
    for side in (1.0, -1.0):
        unroll, untilt, unpitch = decompose_rotation(work, last_joint, axes, inverse, side, -1.0)
        work.q[last_joint], work.q[last_joint - 1] = -angle_of(unroll), -angle_of(untilt)
        end = rotated_about(last, load(geometry.points[5], 0), unroll, load(geometry.end, 0))
        point = in_plane(geometry, rotated(Z, yaw.conjugate(), transform(motion, end)))
        for elbow in range(2):
            if place_links(geometry, work, point, unpitch.conjugate(), elbow)[0]:
                add_candidate(problem, work)
