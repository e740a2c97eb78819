"""The first contact along a joint-space curve, by conservative advancement.

A pair that is more than a margin apart at one instant is apart for as long, before and after, as
no point can travel that margin. The margin grows where there is room and shrinks where not.
"""

import math

from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.collision.exact.broad_phase import place_volume, search_pair
from robotic_arm_ik.collision.exact.speed_bounds import (
    Curve,
    advance_time,
    bound_rates,
    configuration_at,
    set_levers,
)
from robotic_arm_ik.collision.geometry.layout import ALL_OBSTACLES, NONE, Row, SceneTables, Table
from robotic_arm_ik.model.forward_kinematics import forward_kinematics

CLEARANCE = 1e-5  # m: a pair that comes this near may count as a contact
_FIRST_MARGIN = 0.05  # m
_MOST_STEPS = 2_000_000  # for one pair

# A row of `pairs` here has a third solid. If that is not NONE, it is a proxy that is checked in
# place of the second, until the first has come clear of it by the row's `release`.
PROXY = 2


@inlined
def _distance_within(
    tables: SceneTables, scratch: Row, first: int, second: int, margin: float, listed: Table
) -> float:
    """A distance up to the margin that the pair does not exceed, or infinity if there is none."""
    forward_kinematics(tables.joints, scratch["q"], scratch["frames"])
    place_volume(tables, scratch, first)
    if second != ALL_OBSTACLES:
        place_volume(tables, scratch, second)
    scratch["listed"] = 0
    return search_pair(tables, scratch, first, second, margin, margin, listed)[0]


@inlined
def _first_contact(
    tables: SceneTables,
    curve: Curve,
    pair: Table,
    release: float,
    until: float,
    scratch: Row,
    hit: Table,
) -> float:
    """The last instant before a pair touches, or infinity; NaN if telling takes too long."""
    first, second = pair[0], pair[1]
    watched = second if pair[PROXY] == NONE else pair[PROXY]
    set_levers(tables, first, watched, curve, scratch)
    levers = scratch["levers"]
    cell, time, margin = 0, curve.breakpoints[0], _FIRST_MARGIN
    if advance_time(curve, levers, cell, time, margin)[2] == margin:
        return math.inf
    for _step in range(_MOST_STEPS):
        if time >= until:
            return math.inf
        middle_cell, middle, unused = advance_time(curve, levers, cell, time, margin)
        margin = max(margin - unused, CLEARANCE)
        configuration_at(curve, middle_cell, middle, scratch["q"])
        distance = _distance_within(tables, scratch, first, watched, margin, hit)
        if distance <= margin:
            if margin <= CLEARANCE:
                hit[0, 1] = second if watched != second else hit[0, 1]
                return time
            margin = max(0.5 * distance, 0.25 * margin, CLEARANCE)
        elif watched != second and margin >= release:
            cell, time, watched = middle_cell, middle, second
            set_levers(tables, first, watched, curve, scratch)
        else:
            cell, time, _ = advance_time(curve, levers, middle_cell, middle, margin)
            margin *= 1.5
    return math.nan


@kernel
def sweep_pairs(
    tables: SceneTables, pairs: Table, releases: Table, curve: Curve, memory: Table, hit: Table
) -> tuple[float, int, int]:
    """The time of the first contact and its solids, or NONE. `hit` is (1, 2) scratch."""
    bound_rates(curve)
    until, first, second = curve.breakpoints[-1], NONE, NONE
    for row in range(len(pairs)):
        time = _first_contact(tables, curve, pairs[row], releases[row], until, memory[0], hit)
        if math.isnan(time):
            return time, NONE, NONE
        if time <= until:
            until, first, second = time, hit[0, 0], hit[0, 1]
    return until, first, second
