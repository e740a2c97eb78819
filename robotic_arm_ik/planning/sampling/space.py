"""The space that a search moves in, laid out for the kernels.

A waypoint is a row of joint values and, last, a margin: the clearance in m that the spheres keep
there. It starts from what the start or a goal has, and grows with the distance from them. So a path
can end a millimetre from a shelf, and still leaves room elsewhere to prove it and to round it.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.jit.lanes import ALL_LANES, LANES
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import HALF_SPACE, Table
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH
from robotic_arm_ik.collision.spheres.checker import free_lanes
from robotic_arm_ik.collision.spheres.checker_builder import new_checker, shared_tables
from robotic_arm_ik.collision.spheres.kinematics import place_frames
from robotic_arm_ik.collision.spheres.layout import Checker
from robotic_arm_ik.collision.spheres.proof import fill_levers
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint_units import joint_units
from robotic_arm_ik.planning.constraints.tool_region import ToolRegion

MARGIN = -1  # the column of a waypoint

# These two are shares of the arm's reach.
_CLEARANCE = 0.01
_RESOLUTION = 0.04
_RANGE = 1.0  # rad
_SELF_SHARE = 0.2  # of the clearance, between links
_SURVEY_PASSES = 256
_INSET_SHARE, _MOST_INSET = 0.6, 0.06  # of a region's half width, and in m or rad

# A ToolRegion. `vector` is in the moved `frame` of the tool's joint. Waypoints are projected into
# a solid that is smaller by `inset`, so that the lines between them stay in the real one.
REGION = np.dtype(
    [
        ("vector", "f8", (4,)),
        ("pose", "f8", (12,)),
        ("half", "f8", (3,)),
        ("margin", "f8"),
        ("inset", "f8"),
        ("kind", "i8"),
        ("frame", "i8"),
    ]
)


class Space(NamedTuple):
    """Where a search may go, and how carefully it looks."""

    lower: Array  # by joint: the range of the samples
    upper: Array
    weights: Array  # by joint: distances are in rad, and this turns metres into those
    levers: Array  # by joint: the farthest that a point moves for each rad or m
    shares: Array  # by check: its share of a margin, or 0 for links that are close by design
    regions: Table  # REGION
    joints: Table  # these three are for the Jacobian of the tool
    frames: Array
    columns: Array
    clearance: float  # m: the margin far from the start and the goals
    excess: float  # m: at a margin of minus this, no sphere stands out from its body
    margin_cap: float  # m: no larger margin is asked for
    resolution: float  # m: no point moves farther between two checks on a line
    range: float  # rad: the longest step of a tree


class Survey(NamedTuple):
    """What a robot's searches have in common, whatever the obstacles."""

    checks: Table  # without the pairs of links that were never seen to touch
    shares: Array
    levers: Array
    weights: Array
    reach: float  # m


def new_space(
    arm: Arm, scene: Snapshot, ends: Array, limits: Array, regions: Sequence[ToolRegion]
) -> tuple[Checker, Space]:
    """Return a checker and a space for a search between `ends` (n, dof), within limits (2, dof)."""
    robot = shared_tables(scene)[0]
    slot = _survey_slot(arm, robot)
    if not slot:
        slot.append(_survey(arm, scene))
    survey, joints = slot[0], scene.tables.joints
    rows = np.array([_region_row(region) for region in regions], REGION)
    # On a curved constraint, a line strays by about a quarter of its length squared.
    longest = min([_RANGE, *(2 * np.sqrt(rows["inset"]))])
    clearance = _CLEARANCE * survey.reach
    return new_checker(scene)._replace(checks=survey.checks), Space(
        *sample_range(ends, limits, survey.weights),
        weights=survey.weights,
        levers=survey.levers,
        shares=survey.shares,
        regions=rows,
        joints=joints,
        frames=np.empty((len(joints), 12)),
        columns=np.empty((arm.dof, 6)),
        clearance=clearance,
        excess=robot.excess,
        margin_cap=clearance,
        resolution=_RESOLUTION * survey.reach,
        range=longest,
    )


def sample_range(ends: Array, limits: Array, weights: Array) -> tuple[Array, Array]:
    """The limits, but for a joint of more than a turn only half a turn beyond the ends."""
    low, high = ends.min(axis=0), ends.max(axis=0)
    half_turn = np.where(weights == 1, np.pi, MAX_LENGTH)
    lower = np.maximum(limits[0], np.minimum(low - half_turn, limits[1] - 2 * half_turn))
    upper = np.minimum(limits[1], np.maximum(high + half_turn, limits[0] + 2 * half_turn))
    return np.minimum(lower, low), np.maximum(upper, high)


def _region_row(region: ToolRegion) -> tuple[object, ...]:
    arm, solid = region.arm, region.solid
    vector = arm.tree.in_frame[arm.tip] @ arm.tool @ region.vector
    inset = min(_INSET_SHARE * (solid["margin"] or solid["half"].min()), _MOST_INSET)
    pose, half = solid["pose"].copy(), solid["half"].copy()
    if solid["kind"] == HALF_SPACE:  # nearer, for float32
        pose[9:], half[2] = pose[9:] + pose[6:9] * (half[2] - 50.0), 50.0
    return vector, pose, half, solid["margin"], inset, solid["kind"], arm.tree.frame_of[arm.tip]


@lru_cache(maxsize=8)
def _survey_slot(arm: Arm, spheres: object) -> list[Survey]:
    """A place for the survey of an arm with these spheres. Any of its scenes can fill it."""
    return []


def _survey(arm: Arm, scene: Snapshot) -> Survey:
    """Measure the levers, and see in random configurations how often each pair of links touches.

    The search leaves out a pair that never does. A pair whose spheres nearly always do is close
    by design, and its spheres are shrunk. The proof takes all pairs in full.
    """
    checker, weights = new_checker(scene), 1 / joint_units(arm)
    checks, limits = checker.checks, np.array([arm.limits.lower, arm.limits.upper])
    lower, upper = sample_range(np.zeros(arm.dof).clip(*limits)[None], limits, weights)
    samples = np.random.default_rng(0).uniform(lower, upper, (_SURVEY_PASSES * LANES, arm.dof))
    levers, hits = np.empty((len(checks), arm.dof)), np.zeros(len(checks))
    _measure(checker, scene.tables.joints, np.maximum(-lower, upper), samples, levers, hits)

    reaches, is_pair = (levers / weights).max(axis=1), checks["is_pair"]
    reach = float(reaches.max(initial=0.0)) or 1.0
    shares = np.where(is_pair, _SELF_SHARE * (hits < len(samples) / 2), np.sqrt(reaches / reach))
    kept = ~is_pair | (hits > 0)
    # Without any geometry, the lines are still checked against the constraints.
    levers = np.maximum(levers.max(axis=0, initial=0.0), 0.1 * reach * weights)
    return Survey(checks[kept], shares[kept], levers, weights, reach)


@kernel
def _measure(
    checker: Checker, joints: Table, extremes: Array, samples: Array, levers: Array, hits: Array
) -> None:
    fill_levers(joints, checker.checks, extremes, levers)
    for first in range(0, len(samples), LANES):
        for lane in range(LANES):
            for joint in range(len(extremes)):
                checker.q[joint, lane] = samples[first + lane, joint]
        place_frames(checker.joints, checker.q, checker.frames)
        for check in range(len(checker.checks)):
            if checker.checks[check]["is_pair"]:
                hit = ALL_LANES & ~free_lanes(checker, check, check + 1, ALL_LANES, True)
                while hit:
                    hits[check], hit = hits[check] + 1, hit & (hit - 1)
