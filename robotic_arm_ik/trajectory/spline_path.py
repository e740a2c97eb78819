"""Cubic splines through waypoints, kept inside position limits."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.trajectory.hermite import hermite_pieces
from robotic_arm_ik.trajectory.trajectory import Trajectory

# A cubic stays in a range if a third of a piece along each end's tangent does. A little less than
# that slope keeps the curve from lying flat against the edge, where rounding would cross it.
_TANGENT_SHARE = 1 / 2.9


def cubic_spline(knots: Array, points: Array, ranges: Array, is_clamped: bool) -> Trajectory:
    """Return the spline through points (n, dof) at `knots`, flattened where it leaves its ranges.

    Args:
        knots: Increasing values (n,) of the parameter, from 0.
        points: The waypoints, which are inside the ranges.
        ranges: The lowest and highest values, as (2, 1, dof) or for each piece as (2, n - 1, dof).
        is_clamped: Whether the ends have no slope. Otherwise they have no curvature.
    """
    widths, slopes = knots[1:] - knots[:-1], np.zeros(points.shape)
    _solve_slopes(widths, points, is_clamped, np.empty(len(knots)), slopes)
    reach = _TANGENT_SHARE * widths[:, None]
    slopes[:-1] = slopes[:-1].clip(*((ranges - points[:-1]) / reach))
    slopes[1:] = slopes[1:].clip(*((points[1:] - ranges[::-1]) / reach))
    return Trajectory.trusted(knots, hermite_pieces(knots, points, slopes))


@kernel
def _solve_slopes(
    widths: Array, points: Array, is_clamped: bool, ratios: Array, slopes: Array
) -> None:
    """Solve for equal curvature on both sides of each knot, by the tridiagonal algorithm.

    `slopes` must start as zeros. SciPy's CubicSpline takes as long as timing the whole path.
    """
    last = len(widths)
    for knot in range(last + 1):
        if is_clamped and (knot == 0 or knot == last):
            ratios[knot] = 0.0
            continue
        previous, following = max(knot - 1, 0), min(knot + 1, last)
        before = 1 / widths[previous] if knot else 0.0
        after = 1 / widths[knot] if knot < last else 0.0
        pivot = 2 * (before + after) - (before * ratios[previous] if knot else 0.0)
        ratios[knot] = after / pivot
        for joint in range(points.shape[1]):
            rise_before = (points[knot, joint] - points[previous, joint]) * before**2
            rise_after = (points[following, joint] - points[knot, joint]) * after**2
            known = 3 * (rise_before + rise_after) - before * slopes[previous, joint]
            slopes[knot, joint] = known / pivot
    for knot in range(last - 1, -1, -1):
        for joint in range(points.shape[1]):
            slopes[knot, joint] -= ratios[knot] * slopes[knot + 1, joint]
