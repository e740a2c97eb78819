"""The geometric subproblems that every closed form is built from.

Where a subproblem has no exact answer it gives the nearest, and forward kinematics decides later.
Where any turn will do, the joint keeps its guess.
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, add, add_scaled, cross, dot, scale, subtract
from robotic_arm_ik.ik.joint_values import copy_joints
from robotic_arm_ik.ik.problem import MOST_CANDIDATES, Problem, Work
from robotic_arm_ik.ik.trigonometry import turn_by, wrapped
from robotic_arm_ik.lie.frames import Rotation, rotate, rotate_about

Turns = tuple[complex, complex, complex]

VANISHING = 2e-7  # a lever this short, in metres or as a sine, has no direction


@inlined
def squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@inlined
def turned(axis: Vector, by: complex, v: Vector) -> Vector:
    return rotate_about(axis, by.real, by.imag, v)


@inlined
def turned_about(axis: Vector, pivot: Vector, by: complex, point: Vector) -> Vector:
    return add(pivot, turned(axis, by, subtract(point, pivot)))


@inlined
def direction(work: Work, joint: int, z: complex) -> complex:
    """The turn that points along z."""
    length = math.sqrt(squared(z))
    if length < VANISHING:
        return free_turn(work, joint)
    return z * (1.0 / length)


@subroutine
def free_turn(work: Work, joint: int) -> complex:
    work.singular = True
    return turn_by(work.guess[joint])


@inlined
def swing(axis: Vector, v: Vector, along: Vector) -> tuple[complex, float]:
    """(a, c) such that `along` · (v turned by z) = Re(ā z) + c."""
    across = cross(axis, v)
    lever = complex(dot(across, cross(axis, along)), dot(across, along))
    return lever, dot(axis, v) * dot(axis, along)


@inlined
def aligning_turn(work: Work, joint: int, axis: Vector, start: Vector, end: Vector) -> complex:
    """The turn about an axis that brings `start` nearest to `end`."""
    return direction(work, joint, swing(axis, start, end)[0])


@inlined
def turns_to_level(
    work: Work, joint: int, lever: complex, level: float, spread: float
) -> tuple[complex, complex]:
    """The two turns z with Re(conj(lever) z) = level: where a circle meets a line.

    Their sines are kept `spread` apart, so that refinement can find a solution on either side.
    """
    length = math.sqrt(squared(lever))
    if length < VANISHING:
        free = free_turn(work, joint)
        return free, free
    middle, cosine = lever * (1.0 / length), level / length
    sine = math.sqrt(max((1.0 - cosine) * (1.0 + cosine), 0.0))
    if sine <= spread:
        sine, cosine = spread, math.copysign(math.sqrt(1.0 - spread * spread), cosine)
    return middle * complex(cosine, sine), middle * complex(cosine, -sine)


@subroutine
def three_turns(
    work: Work, joint: int, axes: Rotation, rotation: Rotation, side: float, free_sign: float
) -> Turns:
    """Turns about three axes whose product is `rotation`. `side`, ±1, picks one of the two sets.

    With the outer axes in line, the first turn is the guess of `joint`, times `free_sign`.
    """
    first, middle, last = axes
    goal, normal = rotate(rotation, last), cross(first, middle)
    # `between` is where the middle turn puts the last axis, and where the first takes it from.
    overlap, normal_squared = dot(first, middle), dot(normal, normal)
    height, off_axis = dot(first, goal), cross(first, goal)
    share = (dot(middle, last) - overlap * height) / normal_squared
    rest = math.sqrt(max(dot(off_axis, off_axis) / normal_squared - share * share, 0.0))
    between = add_scaled(scale(first, height - overlap * share), middle, share)
    between = add_scaled(between, normal, side * rest)
    if dot(off_axis, off_axis) < VANISHING**2:
        guess = free_turn(work, joint)
        outer = complex(guess.real, free_sign * guess.imag)
    else:
        outer = unit_turn(swing(first, between, goal)[0])
    inner = unit_turn(swing(middle, last, between)[0])
    remainder = turned(first, outer.conjugate(), rotate(rotation, middle))
    remainder = turned(middle, inner.conjugate(), remainder)
    return outer, inner, unit_turn(swing(last, middle, remainder)[0])


@inlined
def unit_turn(z: complex) -> complex:
    length = math.sqrt(squared(z))
    return z * (1.0 / length) if length > 0.0 else complex(1.0, 0.0)


@inlined
def undone(axis: Vector, by: complex, rotation: Rotation) -> Rotation:
    """What is left of a rotation after its first factor, a turn about this axis."""
    back = by.conjugate()
    x, y, z = rotation
    return turned(axis, back, x), turned(axis, back, y), turned(axis, back, z)


@inlined
def propose(problem: Problem, work: Work) -> None:
    """Adds the configuration in hand to the candidates."""
    if work.candidate_count < MOST_CANDIDATES:
        copy_joints(problem, work.q, work.candidates[work.candidate_count])
        work.candidate_count += 1


@subroutine
def take_candidate_nearest(problem: Problem, work: Work, q: Array) -> float:
    """Takes it in hand and drops the rest. Returns the sum of its joints' differences from q."""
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
