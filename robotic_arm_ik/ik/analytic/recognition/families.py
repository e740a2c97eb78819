"""One test for each family of arms. Each gives None, or what its closed form needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.analytic.geometry import (
    GENERAL,
    NO_JOINT,
    SKEW_SPHERICAL_WRIST,
    SMALL_ARM,
    SPHERICAL_WRIST,
    SWIVEL,
    THREE_PARALLEL,
)
from robotic_arm_ik.ik.analytic.recognition.axes import NEARLY_IDEAL, Axes
from robotic_arm_ik.ik.analytic.recognition.branch_tests import (
    planar_tests,
    point,
    seven_axis_tests,
    wrist_test,
)
from robotic_arm_ik.ik.branches import BranchTest
from robotic_arm_ik.lie.frames import packed
from robotic_arm_ik.model.kinematic_tree import z_along


@dataclass
class FamilyMatch:
    family: int
    description: str
    deviation: float = 0.0
    fields: dict[str, Any] = field(default_factory=dict)  # of the Geometry
    tests: Sequence[BranchTest] = ()


def small_arm(axes: Axes) -> FamilyMatch | None:
    turning = [row for row in range(axes.count) if not axes.slides[row]]
    for yaws in (0, 1):
        if yaws < len(turning) and (fit := _small_arm(axes, turning[:yaws], turning[yaws:])):
            return fit
    return None


def _small_arm(axes: Axes, yaw: list[int], rest: list[int]) -> FamilyMatch | None:
    roll = [] if axes.parallel(rest[0], rest[-1]) else rest[-1:]
    pivots = rest[: len(rest) - len(roll)]
    lift = [row for row in range(axes.count) if axes.slides[row]]
    if not axes.parallel(*pivots, *lift) or len(lift) + len(yaw) > 1:
        return None
    if (yaw and axes.parallel(0, pivots[0])) or (roll and roll[0] != axes.count - 1):
        return None
    joints = {}
    for name, rows in (("yaw", yaw), ("lift", lift), ("roll", roll)):
        joints[name] = int(np.abs(axes.coupling[rows[0]]).argmax()) if rows else NO_JOINT
        if rows and not np.array_equal(axes.coupling[:, joints[name]], np.eye(axes.count)[rows[0]]):
            return None  # it mimics, or is mimicked
    end = axes.closest_point(roll[0], axes.points[-1]) if roll else axes.points[-1]
    planar = _planar_part(axes, pivots, end)
    if planar is None:
        return None
    name = "yaw-and-planar arm" if yaw else "SCARA" if lift else "planar arm"
    name = "palletizer" if planar["level_hand"] else name
    by_joint = axes.directions[np.abs(axes.coupling).argmax(axis=0)]
    tests = planar_tests(axes, pivots[:3], point(axes, axes.count - len(roll), end), bool(yaw))
    return FamilyMatch(
        SMALL_ARM,
        name + (" with a wrist roll" if roll else ""),
        max(axes.tilt(pivots + lift), _length_left_out(axes, planar)),
        {**planar, **joints, "axes": by_joint},
        tests,
    )


def spherical_wrist(axes: Axes) -> FamilyMatch | None:
    centre, miss = axes.intersection(3, 4, 5)
    if miss > NEARLY_IDEAL:
        return None
    name, points = "6R, spherical wrist", np.vstack([axes.points[:3], centre])
    tests = [wrist_test(axes, 3, 4, 5)]
    if axes.parallel(1, 2) and not axes.parallel(0, 1):
        planar = _planar_part(axes, (1, 2), centre)
        tests = planar_tests(axes, (1, 2), point(axes, 3, centre), yaws=True) + tests
        deviation = max(miss, axes.tilt((1, 2)))
        return FamilyMatch(SPHERICAL_WRIST, name, deviation, planar, tests) if planar else None
    if all(
        axes.parallel(*pair) or axes.intersection(*pair)[1] < NEARLY_IDEAL
        for pair in ((0, 1), (1, 2))
    ):
        return None  # its quartic would be all double roots
    return FamilyMatch(SKEW_SPHERICAL_WRIST, name, miss, {"points": points}, tests)


def three_parallel(axes: Axes) -> FamilyMatch | None:
    if not axes.parallel(1, 2, 3) or any(axes.parallel(*pair) for pair in ((0, 1), (3, 4), (4, 5))):
        return None
    centre, miss = axes.intersection(4, 5)
    points = axes.points[:6].copy()
    if miss < NEARLY_IDEAL:
        points[4:] = centre
    planar = _planar_part(axes, (1, 2, 3), points[4])
    if planar is None:
        return None
    tests = planar_tests(axes, (1, 2, 3), point(axes, 4, axes.closest_point(4, centre)), yaws=True)
    return FamilyMatch(
        THREE_PARALLEL,
        "6R, three parallel axes",
        max(axes.tilt((1, 2, 3)), miss if miss < NEARLY_IDEAL else 0.0),
        {**planar, "points": points},
        [*tests, wrist_test(axes, 3, 4, 5)],
    )


def swivel(axes: Axes) -> FamilyMatch | None:
    (shoulder, shoulder_miss), (wrist, wrist_miss) = (
        axes.intersection(0, 1, 2),
        axes.intersection(4, 5, 6),
    )
    deviation = max(shoulder_miss, wrist_miss)
    if deviation > 2 * NEARLY_IDEAL:
        return None
    points = np.array([*3 * [shoulder], axes.points[3], wrist])
    description = "7R, spherical shoulder and wrist with a swivelling elbow"
    return FamilyMatch(SWIVEL, description, deviation, {"points": points}, seven_axis_tests(axes))


def general(axes: Axes) -> FamilyMatch:
    """Labelled as the industrial arm that it resembles, if it does."""
    tests = []
    if axes.parallel(1, 2) and not axes.parallel(0, 1):
        wrist = point(axes, 4, axes.closest_point(4, axes.intersection(4, 5)[0]))
        tests = [*planar_tests(axes, (1, 2), wrist, yaws=True), wrist_test(axes, 3, 4, 5)]
    return FamilyMatch(
        GENERAL, "general 6R", fields={"solved_joints": axes.first + np.arange(6)}, tests=tests
    )


def general_seven(axes: Axes) -> FamilyMatch:
    """Holding the third joint, the roll of the upper arm, keeps the elbow where it is."""
    solved = axes.first + np.array([0, 1, 3, 4, 5, 6])
    return FamilyMatch(
        GENERAL, "7R", fields={"solved_joints": solved}, tests=seven_axis_tests(axes)
    )


def _length_left_out(axes: Axes, planar: dict[str, Any]) -> float:
    x, y, _, shoulder = planar["plane"].reshape(4, 3)
    return abs((planar["end"] - shoulder) @ (x + 1j * y) - sum(planar["links"])) / axes.size


def _planar_part(axes: Axes, rows: Sequence[int], end: Array) -> dict[str, Any] | None:
    """Links whose headings are the same function of q turn as one, and are added up."""
    normal = axes.directions[rows[0]]
    plane = z_along(normal)
    corners = (
        np.array([*(axes.closest_point(row, end) for row in rows), end]) @ plane[:3, :2] @ [1, 1j]
    )
    turning = np.sign(axes.directions[list(rows)] @ normal)[:, None] * axes.coupling[list(rows)]
    joints = np.flatnonzero(turning.any(axis=0))
    still = (0.0,) * len(joints)
    links = {still: corners[0]}
    for heading, link in zip(map(tuple, turning.cumsum(axis=0)[:, joints]), np.diff(corners)):
        links[heading] = links.pop(heading, 0) + link
    level_hand = list(links)[-1] == still
    shoulder = links.pop(still)
    if len(links) > len(joints):  # between two mimic joints on one axis there is no real link
        links = {key: link for key, link in links.items() if abs(link) > NEARLY_IDEAL * axes.size}
    headings = np.array(list(links))
    if not 0 < len(links) == len(joints) <= 3 or (level_hand and len(links) != 2):
        return None
    if (headings % 1).any() or abs(abs(np.linalg.det(headings)) - 1) > 1e-9:
        return None  # geared: a whole turn of a link is not a whole number of the joints' turns
    plane[:3, 3] = plane[:3, :2] @ [shoulder.real, shoulder.imag]
    return {
        "plane": packed(plane),
        "planar_count": len(joints),
        "planar_joints": joints,
        "links": list(links.values()),
        "from_headings": np.linalg.inv(headings),
        "end": end,
        "level_hand": level_hand,
    }
