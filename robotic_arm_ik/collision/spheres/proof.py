"""Proves a curve free: most of it by spheres, and what they cannot tell by the exact sweep.

Each lane takes an interval of time. If the spheres are clear at its middle by more than any point
can travel in half of it, the whole interval is free. If not, it is cut in parts. Where that brings
the margin down to nearly nothing, the spheres give up the interval's cell of the curve.
"""

from collections.abc import Iterator

import numpy as np

from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.lanes import (
    LANES,
    broadcast,
    first_lane,
    load_lanes,
    store_lanes,
)
from robotic_arm_ik.collision.exact import sweep
from robotic_arm_ik.collision.exact.contact import Hit
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.exact.speed_bounds import (
    Ball,
    Curve,
    add_levers,
    bound_rates,
    common_frame,
    configuration_at,
)
from robotic_arm_ik.collision.geometry.layout import Row, Table
from robotic_arm_ik.collision.spheres.checker import free_lanes
from robotic_arm_ik.collision.spheres.checker_builder import ROUNDING, checker_for
from robotic_arm_ik.collision.spheres.kinematics import place_frames
from robotic_arm_ik.collision.spheres.layout import Checker

_CLEARANCE = 5e-5  # m beyond the travel, so that the exact sweep may take over from any instant
_LEAST_MARGIN = 4e-4  # m
_PARTS = 3
_WAITING = 64 * _PARTS * LANES  # intervals beyond the cells: no float64 can be cut 64 times

# The columns of an interval.
_CELL, _MIDDLE, _HALF = range(3)


def first_hit(snapshot: Snapshot, curve: Curve) -> Hit | None:
    """Do as the exact `first_hit` does, for a curve that starts free."""
    for start, end in _unproved_spans(snapshot, curve):
        if hit := sweep.first_hit(snapshot, _part(curve, start, end)):
            return hit
    return None


def _unproved_spans(snapshot: Snapshot, curve: Curve) -> Iterator[tuple[float, float]]:
    checker, (cells, dof) = checker_for(snapshot), curve.rates.shape
    is_unproved = np.zeros(cells + 2, np.int8)
    scratch = np.empty((len(checker.checks) + 1, dof)), np.empty((LANES + cells + _WAITING, 3))
    if _mark_unproved(checker, snapshot.tables.joints, curve, *scratch, is_unproved[1:]):
        times = np.append(curve.breakpoints[0], curve.cell_ends)
        yield from times[np.flatnonzero(np.diff(is_unproved))].reshape(-1, 2)


def _part(curve: Curve, start: float, end: float) -> Curve:
    """The curve between two times, on its own clock."""
    first = min(int(curve.breakpoints.searchsorted(start, "right")), len(curve.coefficients)) - 1
    last = max(int(curve.breakpoints.searchsorted(end)), first + 1)
    pieces, since = curve.coefficients[first:last].copy(), start - curve.breakpoints[first]
    for lowest in range(pieces.shape[1] - 1):  # Horner's shift
        for power in range(pieces.shape[1] - 2, lowest - 1, -1):
            pieces[0, power] += since * pieces[0, power + 1]
    return sweep.new_curve(np.array([start, *curve.breakpoints[first + 1 : last], end]), pieces)


@inlined
def _ball(ball: Row) -> Ball:
    x, y, z = ball["centre"]
    return ball["frame"], (np.float64(x), np.float64(y), np.float64(z)), np.float64(ball["radius"])


@subroutine
def fill_levers(joints: Table, checks: Table, extremes: Table, levers: Table) -> None:
    """Write, as (checks, dof), how far a joint can move a check's bodies for each rad or m."""
    for index in range(len(checks)):
        first, second = _ball(checks[index]["first"]), _ball(checks[index]["second"])
        top = common_frame(joints, first[0], second[0])
        for joint in range(len(extremes)):
            levers[index, joint] = 0.0
        add_levers(joints, first, top, extremes, levers[index])
        add_levers(joints, second, top, extremes, levers[index])


@inlined
def _push(intervals: Table, size: int, cell: int, middle: float, half: float) -> int:
    intervals[size, _CELL], intervals[size, _MIDDLE], intervals[size, _HALF] = cell, middle, half
    return size + 1


@inlined
def _load_lane(checker: Checker, curve: Curve, interval: Table, lane: int, q: Table) -> None:
    """Put the interval's middle into a lane of `checker.q`, and after that how far joints move."""
    cell, dof = int(interval[_CELL]), len(q)
    configuration_at(curve, cell, interval[_MIDDLE], q)
    for joint in range(dof):
        rounding = ROUNDING * (dof + abs(q[joint]))
        checker.q[joint, lane] = q[joint]
        checker.q[dof + joint, lane] = curve.rates[cell, joint] * interval[_HALF] + rounding


@inlined
def _select_all(checker: Checker, levers: Table) -> None:
    dof = levers.shape[1]
    for check in range(len(checker.checks)):
        margin = broadcast(_CLEARANCE)
        for joint in range(dof):
            margin = margin + levers[check, joint] * load_lanes(checker.q, dof + joint)
        store_lanes(checker.margins, check, margin)
        checker.selected[check] = check


@inlined
def _greatest_travel(checker: Checker, curve: Curve, interval: Table, levers: Table) -> float:
    greatest = 0.0
    for check in range(len(checker.checks)):
        speed = 0.0
        for joint in range(levers.shape[1]):
            speed += levers[check, joint] * curve.rates[int(interval[_CELL]), joint]
        greatest = max(greatest, speed)
    return greatest * interval[_HALF]


@kernel
def _mark_unproved(
    checker: Checker, joints: Table, curve: Curve, levers: Table, intervals: Table, unproved: Table
) -> bool:
    """Mark the cells that the spheres cannot prove, and return whether there are any.

    The last row of `levers` is scratch. The first LANES `intervals` are being checked, and a stack
    of those that wait follows.
    """
    bound_rates(curve)
    fill_levers(joints, checker.checks, curve.extremes, levers)
    size, start, are_any = LANES, curve.breakpoints[0], False
    for cell, end in enumerate(curve.cell_ends):
        size, start = _push(intervals, size, cell, 0.5 * (start + end), 0.5 * (end - start)), end
    while size > LANES:
        lanes = 0
        while size > LANES and lanes < LANES:
            size -= 1
            interval, cell = intervals[size], int(intervals[size, _CELL])
            if not unproved[cell]:
                _load_lane(checker, curve, interval, lanes, levers[-1])
                lanes = _push(intervals, lanes, cell, interval[_MIDDLE], interval[_HALF])
        place_frames(checker.joints, checker.q, checker.frames)
        _select_all(checker, levers)
        live = (1 << lanes) - 1
        hit = live & ~free_lanes(checker, len(checker.checks), live, True)
        while hit:
            interval, hit = intervals[first_lane(hit)], hit & (hit - 1)
            cell, half = int(interval[_CELL]), interval[_HALF] / _PARTS
            if _greatest_travel(checker, curve, interval, levers) < _LEAST_MARGIN:
                unproved[cell] = are_any = True
                continue
            for part in range(1 - _PARTS, _PARTS, 2):
                size = _push(intervals, size, cell, interval[_MIDDLE] + part * half, half)
    return are_any
