"""The closed forms of three families of arms, with one branch of a target in each lane.

In all three, a yaw aims a plane, and two links in that plane place the wrist.
"""

import math

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, dot, load
from robotic_arm_ik.ik.analytic.geometry import SPHERICAL_WRIST, THREE_PARALLEL, Geometry
from robotic_arm_ik.ik.analytic.ideal_6r import load_three_axes
from robotic_arm_ik.ik.analytic.planar import Z, yaw_equation
from robotic_arm_ik.ik.analytic.simd.lanes import JOINTS, LANES, LaneMemory, wrap_toward_seed
from robotic_arm_ik.ik.analytic.subproblems import (
    first_turn,
    later_turns,
    remove_rotation,
    rotated,
    sinusoid,
    squared,
    unit_phasor,
)
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of
from robotic_arm_ik.lie.frames import (
    Frame,
    Rotation,
    compose,
    load_frame,
    relative,
    rotate,
    transform,
    transpose,
    untransform,
)

_SINGULAR = 1e-5  # a squared sine, or a squared lever in m², that is too small
_OUT_OF_REACH = -1e-3  # an elbow's squared sine; above this, a tolerance may still be met
_TILTED = 5e-4  # rad: more than any tolerance here allows
_YAW, _ELBOW, _WRIST = 4, 2, 1  # the bits of a lane's number


@subroutine
def solve_branches(
    problem: Problem, geometry: Geometry, work: WorkMemory, lanes: LaneMemory
) -> bool:
    """Set each branch's `q`, square and excess. Return False if one is near a singularity."""
    target = relative(load_frame(problem.chain[0], 0), load_frame(work.target, 0))
    motion = compose(target, load_frame(geometry.tool_inverse, 0))
    plane, end = load_frame(geometry.plane, 0), transform(motion, load(geometry.end, 0))
    rotation, (lever, level) = motion[0], yaw_equation(geometry, end)
    links, normal = (geometry.links[0], geometry.links[1], geometry.links[2]), plane[0][2]
    axes = load_three_axes(geometry, 3)
    if geometry.family == SPHERICAL_WRIST:
        for lane in range(LANES):
            yaw, wrist = _aim(lanes, lane, lever, level, plane, end)
            forearm = _place_links(lanes, lane, links[0], links[1], wrist)
            rest = remove_rotation(normal, forearm, remove_rotation(Z, yaw, rotation))
            for joint, turn in enumerate(_wrist_turns(lanes, lane, axes, rest)):
                _set(lanes, 3 + joint, lane, turn)
    elif geometry.family == THREE_PARALLEL:
        for lane in range(LANES):
            yaw, wrist = _aim(lanes, lane, lever, level, plane, end)
            rest = transpose(remove_rotation(Z, yaw, rotation))  # solved backward
            turns = _wrist_turns(lanes, lane, (axes[2], axes[1], normal), rest)
            for joint, turn in enumerate(turns):
                _set(lanes, 5 - joint, lane, turn.conjugate())
            _place_links(lanes, lane, links[0], links[1], wrist - turns[2].conjugate() * links[2])
    else:  # three planar links and a roll
        for lane in range(LANES):
            yaw, wrist = _aim(lanes, lane, lever, level, plane, end)
            rest = remove_rotation(Z, yaw, rotation)
            hand = _pitch_and_roll(lanes, lane, normal, axes[1], rest)
            _place_links(lanes, lane, links[0], links[1], wrist - hand * links[2])
            # It has only four branches, and no joint that tilts the roll's axis out of the plane.
            tilt = abs(dot(normal, rotate(rest, axes[1])) - dot(normal, axes[1]))
            lanes.squares[lane] += math.inf if lane & _WRIST or tilt > _TILTED else 0.0
    _to_joint_values(geometry, lanes)
    wrap_toward_seed(problem, work, lanes)
    is_regular = squared(lever) > _SINGULAR
    for lane in range(LANES):
        is_regular &= lanes.regularity[lane] > _SINGULAR
    return is_regular


@inlined
def _set(lanes: LaneMemory, joint: int, lane: int, turn: complex) -> None:
    lanes.cosines[joint * LANES + lane], lanes.sines[joint * LANES + lane] = turn.real, turn.imag


@inlined
def _crossing(lever: complex, level: float, is_second: int) -> tuple[complex, float]:
    """One answer of `solve_sinusoid`, and its squared sine, which is negative if there is none."""
    per_length = 1.0 / math.sqrt(squared(lever) + 1e-200)
    cosine = level * per_length
    square = (1.0 - cosine) * (1.0 + cosine)
    sine = math.sqrt(max(square, 0.0))
    return lever * per_length * complex(cosine, -sine if is_second else sine), square


@inlined
def _aim(
    lanes: LaneMemory, lane: int, lever: complex, level: float, plane: Frame, end: Vector
) -> tuple[complex, complex]:
    """Start a lane with its yaw. Return that, and where `end` then is in the plane."""
    yaw, lanes.regularity[lane] = _crossing(lever, level, lane & _YAW)
    _set(lanes, 0, lane, yaw)
    x, y, _ = untransform(plane, rotated(Z, yaw.conjugate(), end))
    return yaw, complex(x, y)


@inlined
def _place_links(
    lanes: LaneMemory, lane: int, upper: complex, lower: complex, end: complex
) -> complex:
    """Set the headings of the upper arm and the forearm, and return the second."""
    level = 0.5 * (squared(end) - squared(upper) - squared(lower))
    bend, square = _crossing(upper * lower.conjugate(), level, lane & _ELBOW)
    shoulder = unit_phasor(end * (upper + bend * lower).conjugate())
    _set(lanes, 1, lane, shoulder)
    _set(lanes, 2, lane, shoulder * bend)
    is_far = square < _OUT_OF_REACH
    lanes.squares[lane], lanes.excesses[lane] = math.inf if is_far else 0.0, 0.0
    lanes.regularity[lane] = min(lanes.regularity[lane], 1.0 if is_far else square)
    return shoulder * bend


@inlined
def _wrist_turns(
    lanes: LaneMemory, lane: int, axes: Rotation, rotation: Rotation
) -> tuple[complex, complex, complex]:
    outer, between, square = first_turn(axes, rotation, -1.0 if lane & _WRIST else 1.0)
    lanes.regularity[lane] = min(lanes.regularity[lane], square)
    inner, last = later_turns(axes, rotation, outer, between)
    return outer, inner, last


@inlined
def _pitch_and_roll(
    lanes: LaneMemory, lane: int, normal: Vector, axis: Vector, rotation: Rotation
) -> complex:
    """Set the hand's heading and its roll about `axis`, and return the first."""
    lever = sinusoid(normal, axis, rotate(rotation, axis))[0]
    hand = unit_phasor(lever)
    rolled = rotated(normal, hand.conjugate(), rotate(rotation, normal))
    _set(lanes, 3, lane, hand)
    _set(lanes, 4, lane, unit_phasor(sinusoid(axis, normal, rolled)[0]))
    lanes.regularity[lane] = min(lanes.regularity[lane], squared(lever))
    return hand


@inlined
def _to_joint_values(geometry: Geometry, lanes: LaneMemory) -> None:
    """Turn phasors into angles, and the planar links' headings into the angles between them."""
    q, rows = lanes.q, geometry.from_headings
    for index in range(JOINTS * LANES):
        q[index] = angle_of(complex(lanes.cosines[index], lanes.sines[index]))
    second, third = load(rows[0], 0), load(rows[1], 0)
    fourth = load(rows[2], 0) if geometry.planar_count == 3 else Z
    for lane in range(LANES):
        headings = q[LANES + lane], q[2 * LANES + lane], q[3 * LANES + lane]
        q[LANES + lane], q[2 * LANES + lane] = dot(second, headings), dot(third, headings)
        q[3 * LANES + lane] = dot(fourth, headings)
