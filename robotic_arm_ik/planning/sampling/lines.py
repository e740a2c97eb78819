"""Straight lines between waypoints: their lengths, and whether the spheres find them free."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.jit.lanes import (
    ALL_LANES,
    LANES,
    Lanes,
    broadcast,
    first_lane,
    load_lanes,
    minimum,
    store_lanes,
)
from robotic_arm_ik.collision.spheres.checker import free_lanes
from robotic_arm_ik.collision.spheres.kinematics import place_frames
from robotic_arm_ik.collision.spheres.layout import Checker
from robotic_arm_ik.planning.sampling.regions import lanes_inside
from robotic_arm_ik.planning.sampling.space import MARGIN, Space
from robotic_arm_ik.planning.sampling.survey import ALL_SECTORS, Survey, sectors_between

_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)[None]
# The margins that are tried at an end of the path, as shares of the clearance: the largest first.
_LADDER = (2 * np.linspace(1, -0.8, LANES) ** 3).astype(np.float32)[None]
_FRAME_WORK = 6  # placing one frame takes about so many of the checker's tests


@inlined
def copy(source: Array, target: Array) -> None:
    for column in range(len(source)):
        target[column] = source[column]


@inlined
def interpolate(a: Array, b: Array, share: float, between: Array) -> None:
    for column in range(len(between)):
        between[column] = a[column] + share * (b[column] - a[column])


@inlined
def distance(space: Space, a: Array, b: Array) -> float:
    square = 0.0
    for joint, weight in enumerate(space.survey.weights):
        square += (weight * (b[joint] - a[joint])) ** 2
    return math.sqrt(square)


@inlined
def _select_checks(checker: Checker, survey: Survey, a: Array, b: Array) -> int:
    """Select the checks that can fail on a line, and return their number."""
    count = 0
    for check, sectors in enumerate(survey.sectors):
        for joint, weight in enumerate(survey.weights):
            if sectors[joint] == ALL_SECTORS:
                continue
            if not sectors[joint] & sectors_between(weight * a[joint], weight * b[joint]):
                break
        else:
            checker.selected[count], count = check, count + 1
    return count


@inlined
def _valid_lanes(checker: Checker, space: Space, checks: int, margin: Lanes, each: bool) -> int:
    """The lanes of `checker.q` that keep the constraints, and the margin in the selected checks."""
    place_frames(checker.joints, checker.q, checker.frames)
    checker.work[0] += _FRAME_WORK * len(checker.joints)
    live = ALL_LANES
    if len(space.regions):
        live = lanes_inside(space, checker.frames, margin, live)
        if live != ALL_LANES and not each:
            return 0
    for check in checker.selected[:checks]:
        share = space.survey.shares[check]
        capped = minimum(margin, space.margin_cap if share else -2 * space.survey.excess)
        store_lanes(checker.margins, check, minimum(capped, share * capped))
    return free_lanes(checker, checks, live, each)


@subroutine
def is_free(checker: Checker, space: Space, a: Array, b: Array) -> bool:
    """Whether the line from a to b is free, as far as samples tell. `a` itself is not checked.

    The lanes of each pass are spread over the whole line, so the first pass finds most contacts.
    """
    travel = 0.0
    for joint, lever in enumerate(space.survey.levers):
        travel += lever * abs(b[joint] - a[joint])
    passes = 1 + int(travel / (LANES * space.resolution))
    checks = _select_checks(checker, space.survey, a, b)
    for done in range(passes):
        shares = (load_lanes(_LANE_NUMBERS, 0) + (1 - done / passes)) * (1 / LANES)
        for joint in range(len(space.survey.levers)):
            store_lanes(checker.q, joint, a[joint] + shares * (b[joint] - a[joint]))
        margin = a[MARGIN] + shares * (b[MARGIN] - a[MARGIN])
        if _valid_lanes(checker, space, checks, margin, False) != ALL_LANES:
            return False
    return True


@subroutine
def set_end_margin(checker: Checker, space: Space, end: Array) -> None:
    """Give the start or a goal about half the clearance that its spheres have, which may be < 0."""
    for joint in range(len(space.survey.levers)):
        store_lanes(checker.q, joint, broadcast(end[joint]))
    checks = _select_checks(checker, space.survey, end, end)
    valid = _valid_lanes(checker, space, checks, load_lanes(_LADDER, 0) * space.clearance, True)
    margin = _LADDER[0, first_lane(valid | 1 << (LANES - 1))] * space.clearance
    end[MARGIN] = min(0.5 * margin, 1.5 * margin, margin - 0.02 * space.clearance)
