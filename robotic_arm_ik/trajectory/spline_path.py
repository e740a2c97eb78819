"""Cubic splines through waypoints, kept inside position limits."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.hermite import hermite_pieces
from robotic_arm_ik.trajectory.trajectory import Trajectory

# A cubic stays in a range if a third of a piece along each end's tangent does. A little less than
# that slope keeps the curve from lying flat against the edge, where rounding would cross it.
_TANGENT_SHARE = 1 / 2.9


def cubic_spline(knots: Array, points: Array, ranges: Array, ends: str = "natural") -> Trajectory:
    """Return the spline through points (n, dof) at `knots`, flattened where it leaves its ranges.

    Args:
        knots: Increasing values (n,) of the parameter, from 0.
        points: The waypoints, which are inside the ranges.
        ranges: The lowest and highest values, as (2, 1, dof) or for each piece as (2, n - 1, dof).
        ends: "natural" for no curvature at the ends, or "clamped" for no slope.
    """
    from scipy.interpolate import CubicSpline

    slopes = CubicSpline(knots, points, bc_type=ends)(knots, 1)
    reach = _TANGENT_SHARE * np.diff(knots)[:, None]
    slopes[:-1] = slopes[:-1].clip(*((ranges - points[:-1]) / reach))
    slopes[1:] = slopes[1:].clip(*((points[1:] - ranges[::-1]) / reach))
    return Trajectory.trusted(knots, hermite_pieces(knots, points, slopes))
