"""The geometric subproblems, like those of Paden and Kahan, that every closed form is built from.

An angle is given as its phasor z = cos θ + i sin θ. Where a subproblem has no exact answer it
gives the nearest, and forward kinematics decides later. Where any angle will do, the joint keeps
its guess.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, add, add_scaled, cross, dot, scale, subtract
from robotic_arm_ik.ik.common.joint_values import copy_joints
from robotic_arm_ik.ik.common.problem import MAX_CANDIDATES, Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import phasor, wrapped
from robotic_arm_ik.lie.frames import Rotation, rotate, rotate_about

Phasors = tuple[complex, complex, complex]

MIN_LEVER = 2e-7  # a lever this short, in metres or as a sine, has no direction


@inlined
def squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@inlined
def rotated(axis: Vector, by: complex, v: Vector) -> Vector:
    return rotate_about(axis, by.real, by.imag, v)


@inlined
def rotated_about(axis: Vector, pivot: Vector, by: complex, point: Vector) -> Vector:
    return add(pivot, rotated(axis, by, subtract(point, pivot)))


@inlined
def direction(work: WorkMemory, joint: int, z: complex) -> complex:
    """Return z scaled to length 1, or the joint's guess if z is nearly zero."""
    length = math.sqrt(squared(z))
    if length < MIN_LEVER:
        return free_phasor(work, joint)
    return z * (1.0 / length)


@subroutine
def free_phasor(work: WorkMemory, joint: int) -> complex:
    """Note a singularity, and return the joint's guess."""
    work.singular = True
    return phasor(work.guess[joint])


@inlined
def sinusoid(axis: Vector, v: Vector, along: Vector) -> tuple[complex, float]:
    """Return (a, c) such that `along` · (v rotated by z) = Re(ā z) + c. We call a the lever."""
    across = cross(axis, v)
    lever = complex(dot(across, cross(axis, along)), dot(across, along))
    return lever, dot(axis, v) * dot(axis, along)


@inlined
def aligning_phasor(
    work: WorkMemory, joint: int, axis: Vector, start: Vector, end: Vector
) -> complex:
    """Return the rotation about an axis that brings `start` nearest to `end`."""
    return direction(work, joint, sinusoid(axis, start, end)[0])


@inlined
def solve_sinusoid(
    work: WorkMemory, joint: int, lever: complex, level: float, spread: float
) -> tuple[complex, complex]:
    """Return the two phasors z with Re(conj(lever) z) = level, where a circle meets a line.

    Their sines are kept `spread` apart, so that refinement can find a solution on either side.
    """
    length = math.sqrt(squared(lever))
    if length < MIN_LEVER:
        free = free_phasor(work, joint)
        return free, free
    middle, cosine = lever * (1.0 / length), level / length
    sine = math.sqrt(max((1.0 - cosine) * (1.0 + cosine), 0.0))
    if sine <= spread:
        sine, cosine = spread, math.copysign(math.sqrt(1.0 - spread * spread), cosine)
    return middle * complex(cosine, sine), middle * complex(cosine, -sine)


@subroutine
def decompose_rotation(
    work: WorkMemory, joint: int, axes: Rotation, rotation: Rotation, side: float, free_sign: float
) -> Phasors:
    """Split a rotation into rotations about three axes. `side`, ±1, picks one of the two sets.

    With the outer axes in line, the first angle is the guess of `joint`, times `free_sign`.
    """
    outer, between, _ = first_turn(axes, rotation, side)
    off_axis = cross(axes[0], rotate(rotation, axes[2]))
    if dot(off_axis, off_axis) < MIN_LEVER**2:
        guess = free_phasor(work, joint)
        outer = complex(guess.real, free_sign * guess.imag)
    inner, last = later_turns(axes, rotation, outer, between)
    return outer, inner, last


@inlined
def first_turn(axes: Rotation, rotation: Rotation, side: float) -> tuple[complex, Vector, float]:
    """Return the first of the three turns, `between`, and a square that is 0 where the sets meet.

    `between` is where the middle turn puts the last axis, and where the first takes it from.
    """
    first, middle, last = axes
    goal, normal = rotate(rotation, last), cross(first, middle)
    overlap, per_square = dot(first, middle), 1.0 / dot(normal, normal)
    height, off_axis = dot(first, goal), cross(first, goal)
    share = (dot(middle, last) - overlap * height) * per_square
    square = dot(off_axis, off_axis) * per_square - share * share
    between = add_scaled(scale(first, height - overlap * share), middle, share)
    between = add_scaled(between, normal, side * math.sqrt(max(square, 0.0)))
    return unit_phasor(sinusoid(first, between, goal)[0]), between, square


@inlined
def later_turns(
    axes: Rotation, rotation: Rotation, outer: complex, between: Vector
) -> tuple[complex, complex]:
    """Return the other two turns, given the first."""
    first, middle, last = axes
    inner = unit_phasor(sinusoid(middle, last, between)[0])
    remainder = rotated(first, outer.conjugate(), rotate(rotation, middle))
    remainder = rotated(middle, inner.conjugate(), remainder)
    return inner, unit_phasor(sinusoid(last, middle, remainder)[0])


@inlined
def unit_phasor(z: complex) -> complex:
    length = math.sqrt(squared(z))
    return z * (1.0 / length) if length > 0.0 else complex(1.0, 0.0)


@inlined
def remove_rotation(axis: Vector, by: complex, rotation: Rotation) -> Rotation:
    """Return what is left of a rotation without its first factor, a rotation about this axis."""
    back = by.conjugate()
    x, y, z = rotation
    return rotated(axis, back, x), rotated(axis, back, y), rotated(axis, back, z)


@inlined
def add_candidate(problem: Problem, work: WorkMemory) -> None:
    """Adds the current configuration to the candidates."""
    if work.candidate_count < MAX_CANDIDATES:
        copy_joints(problem, work.q, work.candidates[work.candidate_count])
        work.candidate_count += 1


@subroutine
def take_candidate_nearest(problem: Problem, work: WorkMemory, q: Array) -> float:
    """Move to the candidate nearest to q and drop all. Return its summed distance from q."""
    least = math.inf
    for candidate in range(work.candidate_count):
        gap = 0.0
        for joint in range(problem.dof):
            gap += abs(wrapped(work.candidates[candidate, joint] - q[joint]))
        if gap < least:
            least = gap
            copy_joints(problem, work.candidates[candidate], work.q)
    work.candidate_count = 0
    return least
