"""Six revolute joints, of which the last three meet or the second to fourth are parallel."""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import dot, load, subtract
from robotic_arm_ik.ik.analytic.geometry import Geometry
from robotic_arm_ik.ik.analytic.linked_circles import linked_turns
from robotic_arm_ik.ik.analytic.planar import Z, in_plane, normal_of, place_links, yaws
from robotic_arm_ik.ik.analytic.subproblems import (
    aligning_turn,
    propose,
    swing,
    three_turns,
    turned,
    turned_about,
    undone,
)
from robotic_arm_ik.ik.problem import Problem, Work
from robotic_arm_ik.ik.trigonometry import angle_of
from robotic_arm_ik.lie.frames import Frame, Rotation, rotate, transform, transpose


@subroutine
def propose_wrists(problem: Problem, geometry: Geometry, work: Work, rotation: Rotation) -> None:
    """Both ways for the last three joints, whose axes meet, to make this rotation."""
    joint = problem.dof - 3
    axes = three_axes(geometry, joint - geometry.first)
    for side in (1.0, -1.0):
        turns = three_turns(work, joint, axes, rotation, side, 1.0)
        for i in range(3):
            work.q[joint + i] = angle_of(turns[i])
        propose(problem, work)


@inlined
def three_axes(geometry: Geometry, start: int) -> Rotation:
    axes = geometry.axes
    return load(axes[start], 0), load(axes[start + 1], 0), load(axes[start + 2], 0)


@subroutine
def propose_spherical(problem: Problem, geometry: Geometry, work: Work, motion: Frame) -> None:
    """A yaw and two parallel joints place the wrist's centre."""
    centre = transform(motion, load(geometry.end, 0))
    for yaw in yaws(geometry, work, centre):
        work.q[geometry.first] = angle_of(yaw)
        rotation = undone(Z, yaw, motion[0])
        end = in_plane(geometry, turned(Z, yaw.conjugate(), centre))
        for elbow in range(2):
            reaches, forearm = place_links(geometry, work, end, yaw, elbow)
            if reaches:
                remainder = undone(normal_of(geometry), forearm, rotation)
                propose_wrists(problem, geometry, work, remainder)


@subroutine
def propose_skew_spherical(problem: Problem, geometry: Geometry, work: Work, motion: Frame) -> None:
    """Any three joints place the wrist's centre.

    The second joint changes neither a point's distance from its pivot nor its height along its
    axis. So both agree between the centre turned by the third and the target unturned by the first.
    """
    _, second, third = three_axes(geometry, 0)
    pivot, elbow = load(geometry.points[1], 0), load(geometry.points[2], 0)
    centre = load(geometry.points[3], 0)
    target = transform(motion, centre)
    forearm, upper = subtract(centre, elbow), subtract(elbow, pivot)
    lengths = dot(target, target) + dot(pivot, pivot) - dot(forearm, forearm) - dot(upper, upper)
    toward = swing(Z, pivot, target)
    count = linked_turns(
        work,
        geometry.first,
        (swing(Z, second, target), (-toward[0], -toward[1])),
        (swing(third, forearm, second), swing(third, forearm, upper)),
        (dot(second, elbow), -0.5 * lengths),
    )
    for k in range(count):
        yaw, bend = work.turn_pairs[k, 0], work.turn_pairs[k, 1]
        start = subtract(turned_about(third, elbow, bend, centre), pivot)
        end = subtract(turned(Z, yaw.conjugate(), target), pivot)
        shoulder = aligning_turn(work, geometry.first + 1, second, start, end)
        turns = (yaw, shoulder, bend)
        for i in range(3):
            work.q[geometry.first + i] = angle_of(turns[i])
        remainder = undone(third, bend, undone(second, shoulder, undone(Z, yaw, motion[0])))
        propose_wrists(problem, geometry, work, remainder)


@subroutine
def propose_three_parallel(problem: Problem, geometry: Geometry, work: Work, motion: Frame) -> None:
    fifth_point, last_point = load(geometry.points[4], 0), load(geometry.points[5], 0)
    target, offset = transform(motion, last_point), subtract(last_point, fifth_point)
    if dot(offset, offset) == 0.0:
        for yaw in yaws(geometry, work, target):
            _propose_for_yaw(problem, geometry, work, motion, yaw)
        return
    # The last two axes miss each other. Along the normal, both the last axis and its point are
    # moved by the yaw and the fifth joint alone.
    normal = normal_of(geometry)
    _, fifth, last = three_axes(geometry, 3)
    count = linked_turns(
        work,
        geometry.first,
        (swing(Z, normal, target), swing(Z, normal, rotate(motion[0], last))),
        (swing(fifth, offset, normal), swing(fifth, last, normal)),
        (dot(normal, fifth_point), 0.0),
    )
    for k in range(count):
        _propose_for_yaw(problem, geometry, work, motion, work.turn_pairs[k, 0])


@subroutine
def _propose_for_yaw(
    problem: Problem, geometry: Geometry, work: Work, motion: Frame, yaw: complex
) -> None:
    _, fifth, last = three_axes(geometry, 3)
    last_joint = geometry.first + 5
    work.q[geometry.first] = angle_of(yaw)
    # Solved backward, so that at a singularity it is the last joint that keeps its guess.
    axes, inverse = (last, fifth, normal_of(geometry)), transpose(undone(Z, yaw, motion[0]))
    for side in (1.0, -1.0):
        unroll, untilt, unpitch = three_turns(work, last_joint, axes, inverse, side, -1.0)
        work.q[last_joint], work.q[last_joint - 1] = -angle_of(unroll), -angle_of(untilt)
        end = turned_about(last, load(geometry.points[5], 0), unroll, load(geometry.end, 0))
        point = in_plane(geometry, turned(Z, yaw.conjugate(), transform(motion, end)))
        for elbow in range(2):
            if place_links(geometry, work, point, unpitch.conjugate(), elbow)[0]:
                propose(problem, work)
