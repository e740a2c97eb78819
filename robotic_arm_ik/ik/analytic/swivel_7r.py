"""Seven joints with a spherical shoulder and wrist, whose elbow swivels about the line between.

The swivel angle is zero where the elbow points the way of the first axis: up, on most arms.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, add_scaled, cross, dot, load, norm, scale, subtract
from robotic_arm_ik.ik.analytic.geometry import Geometry
from robotic_arm_ik.ik.analytic.ideal_6r import load_three_axes, solve_wrist
from robotic_arm_ik.ik.analytic.planar import Z, geometry_tolerance
from robotic_arm_ik.ik.analytic.subproblems import (
    MIN_LEVER,
    decompose_rotation,
    remove_rotation,
    rotated,
    rotated_about,
    sinusoid,
    solve_sinusoid,
    squared,
)
from robotic_arm_ik.ik.common.problem import POSE, Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of, phasor
from robotic_arm_ik.lie.frames import Frame, Rotation, multiply, transform, transpose


@subroutine
def solve_swivel(problem: Problem, geometry: Geometry, work: WorkMemory, motion: Frame) -> None:
    first, elbow_axis = geometry.first, load(geometry.axes[3], 0)
    reach = subtract(transform(motion, load(geometry.points[4], 0)), load(geometry.points[0], 0))
    lever, constant = _elbow_sinusoid(geometry)
    level = 0.5 * dot(reach, reach) - constant
    if work.goal == POSE and level * level > squared(lever) * (1.0 + geometry.slack) ** 2:
        return
    upward = _upward(geometry, reach, work.guess[first])
    wanted = _frame_of(reach, rotated(_unit(reach), phasor(work.swivel), upward))
    bends = solve_sinusoid(work, first + 3, lever, level, geometry_tolerance(geometry))
    for elbow in range(2):
        work.q[first + 3] = angle_of(bends[elbow])
        unswung, outward = _bent_arm(geometry, bends[elbow], 1.0 - 2.0 * elbow)
        shoulder = multiply(wanted, transpose(_frame_of(unswung, outward)))
        remainder = remove_rotation(
            elbow_axis, bends[elbow], multiply(transpose(shoulder), motion[0])
        )
        for side in (1.0, -1.0):
            turns = decompose_rotation(
                work, first, load_three_axes(geometry, 0), shoulder, side, 1.0
            )
            for i in range(3):
                work.q[first + i] = angle_of(turns[i])
            solve_wrist(problem, geometry, work, remainder)


@subroutine
def swivel_of(geometry: Geometry, q: Array) -> float:
    """Return the swivel angle of a configuration."""
    bend = phasor(q[geometry.first + 3])
    side = math.copysign(1.0, (_elbow_sinusoid(geometry)[0].conjugate() * bend).imag)
    reach, outward = _bent_arm(geometry, bend, side)
    for i in range(2, -1, -1):
        axis, by = load(geometry.axes[i], 0), phasor(q[geometry.first + i])
        reach, outward = rotated(axis, by, reach), rotated(axis, by, outward)
    if norm(cross(Z, _unit(reach))) < 10.0 * geometry.deviation + MIN_LEVER:
        return 0.0  # straight up, every swivel angle is the same
    upward = _upward(geometry, reach, q[geometry.first])
    return angle_of(sinusoid(_unit(reach), upward, outward)[0])


@inlined
def _elbow_sinusoid(geometry: Geometry) -> tuple[complex, float]:
    """Return half the squared distance from shoulder to wrist, as a sinusoid of the elbow."""
    elbow = load(geometry.points[3], 0)
    upper = subtract(elbow, load(geometry.points[0], 0))
    forearm = subtract(load(geometry.points[4], 0), elbow)
    lever, constant = sinusoid(load(geometry.axes[3], 0), forearm, upper)
    return lever, constant + 0.5 * (dot(upper, upper) + dot(forearm, forearm))


@inlined
def _bent_arm(geometry: Geometry, bend: complex, side: float) -> tuple[Vector, Vector]:
    """With the shoulder at zero: from it to the wrist, and the way that the elbow points."""
    axis, elbow = load(geometry.axes[3], 0), load(geometry.points[3], 0)
    wrist = rotated_about(axis, elbow, bend, load(geometry.points[4], 0))
    reach = subtract(wrist, load(geometry.points[0], 0))
    return reach, scale(cross(reach, axis), side)


@inlined
def _upward(geometry: Geometry, reach: Vector, yaw: float) -> Vector:
    """Where the elbow points at a swivel of zero."""
    along = _unit(reach)
    upward = add_scaled(Z, along, -along[2])
    if norm(upward) < MIN_LEVER:
        return cross(rotated(Z, phasor(yaw), load(geometry.axes[1], 0)), along)
    return upward


@inlined
def _frame_of(along: Vector, toward: Vector) -> Rotation:
    x = _unit(along)
    z = _unit(cross(x, toward))
    return x, cross(z, x), z


@inlined
def _unit(v: Vector) -> Vector:
    return scale(v, 1.0 / (norm(v) + 1e-290))
