"""Where the shoulder, elbow and wrist of each family are, for labelling its branches."""

from collections.abc import Sequence

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.analytic.recognition.axes import Axes
from robotic_arm_ik.ik.branches import (
    ELBOW,
    LEVEL_ELBOW,
    SHOULDER,
    WRIST,
    BranchTest,
    LinkVector,
    TripleProduct,
)


def planar_tests(
    axes: Axes, pivots: Sequence[int], end: LinkVector, yaws: bool
) -> list[BranchTest]:
    """`pivots` are the rows of the parallel joints, and `end` is the point that they place."""
    normal = _axis(axes, pivots[0])
    corners = [*(point(axes, row, axes.points[row]) for row in pivots), end]
    bend = TripleProduct(
        ((corners[0], corners[1]), (corners[1], corners[min(2, len(pivots))]), normal)
    )
    if not yaws:
        turns_up = np.copysign(1.0, axes.directions[pivots[0]] @ axes.up + 1e-9)
        return [BranchTest(LEVEL_ELBOW, (bend,), turns_up)] if len(pivots) > 1 else []
    ahead = TripleProduct((normal, _axis(axes, 0), (point(axes, 0, axes.points[0]), end)))
    tests = [BranchTest(SHOULDER, (ahead,), _front_sign(axes, pivots[0], end))]
    if len(pivots) > 1:
        tests.append(BranchTest(ELBOW, (bend, ahead), np.copysign(1.0, axes.up[2] + 1e-9)))
    return tests


def wrist_test(axes: Axes, first: int, middle: int, last: int) -> BranchTest:
    """Unflipped where the middle joint has turned positively from lining up the other two."""
    triple = TripleProduct((_axis(axes, middle), _axis(axes, first), _axis(axes, last)))
    return BranchTest(
        WRIST, (triple,), np.copysign(1.0, axes.directions[first] @ axes.directions[last])
    )


def seven_axis_tests(axes: Axes) -> list[BranchTest]:
    """The two shoulders mirror each other, and differ in which way the elbow's axis points.

    The sign of the second joint would tell them apart too, but it changes in everyday moves.
    """
    shoulder = point(axes, 1, axes.intersection(0, 1)[0])
    elbow = point(axes, 3, axes.points[3])
    wrist = point(axes, 5, axes.intersection(4, 5)[0])
    bend = TripleProduct(((shoulder, elbow), (elbow, wrist), _axis(axes, 3)))
    sideways = _direction(axes, 2, np.cross(axes.directions[2], axes.directions[1]))
    agreement = TripleProduct((sideways, _axis(axes, 2), _axis(axes, 3)))
    return [
        BranchTest(SHOULDER, (bend, agreement)),
        BranchTest(("elbow_positive", "elbow_negative"), (bend,)),
        wrist_test(axes, 4, 5, 6),
    ]


def point(axes: Axes, row: int, position: Array) -> LinkVector:
    """A point that the joints before `row` move."""
    return LinkVector(axes.first + row, np.linalg.solve(axes.frames[row], [*position, 1.0]))


def _direction(axes: Axes, row: int, direction: Array) -> LinkVector:
    return LinkVector(axes.first + row, np.array([*(direction @ axes.frames[row, :3, :3]), 0.0]))


def _axis(axes: Axes, row: int) -> LinkVector:
    return _direction(axes, row, axes.directions[row])


def _front_sign(axes: Axes, shoulder: int, end: LinkVector) -> float:
    """The front is the side of the shoulder's offset, or else where the arm reaches at zero."""
    ahead = np.cross(axes.directions[shoulder], axes.directions[0])
    reach = axes.frames[end.row - axes.first, :3] @ end.local
    for position in (axes.points[shoulder], reach):
        if abs(ahead @ position) > 0.01 * axes.size:
            return float(np.sign(ahead @ position))
    return 1.0
