"""The degree-7 interpolating spline with three derivatives given at each end.

It is solved in the B-spline basis. There the system is banded and totally positive, so it needs
no pivoting and stays accurate when neighbouring durations differ by orders of magnitude; a system
in the derivatives at the waypoints does not.

With n waypoints there are n + 6 control points and n + 14 knots, and waypoint i is knot i + 7.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.polynomial import FALLING, STATE_ORDERS

DEGREE = 7
HALF_BAND = 3


class Spline:
    """Work space for solving through fixed waypoints, at times that may change."""

    def __init__(self, waypoints: Array, start: Array, end: Array, orders: int) -> None:
        """`start` and `end` are states; `solve` gives the derivatives below `orders`."""
        count, dof = waypoints.shape
        self.waypoints, self.start, self.end = waypoints, start, end
        self.knots = np.empty(count + 2 * DEGREE)
        self.basis = np.empty((count - 1, DEGREE + 1, DEGREE + 1))
        self.band = np.empty((count + DEGREE - 1, 2 * HALF_BAND + 1))
        self.control = np.empty((orders, count + DEGREE - 1, dof))
        self.derivatives = np.empty((count - 1, orders, dof))

    def solve(self, times: Array) -> Array:
        """The derivatives (segments, orders, dof) at the start of each segment."""
        self.knots[:DEGREE] = times[0]
        self.knots[DEGREE:-DEGREE] = times
        self.knots[-DEGREE:] = times[-1]
        _fill_basis(self.knots, self.basis)
        _factor(self.basis, self.band)
        points = self.control[0]
        points[STATE_ORDERS:-STATE_ORDERS] = self.waypoints[1:-1]
        _fill_ends(self.knots, self.start, self.end, points)
        _substitute(self.band, points)
        _differentiate(self.knots, self.basis, self.control, self.derivatives)
        self.derivatives[:, 0] = self.waypoints[:-1]
        self.derivatives[0, :STATE_ORDERS] = self.start
        return self.derivatives


def spline_coefficients(waypoints: Array, times: Array, start: Array, end: Array) -> Array:
    """The spline's pieces in ascending powers."""
    coefficients = Spline(waypoints, start, end, DEGREE + 1).solve(times)
    coefficients /= FALLING.diagonal()[:, None]
    return coefficients


@kernel
def _fill_basis(knots: Array, basis: Array) -> None:
    """Evaluate the B-splines at each waypoint, by the recursion of Cox and de Boor.

    `basis[i, d, r]` is the r-th of those of degree d whose support holds waypoint i.
    """
    for i in range(len(basis)):
        at = i + DEGREE
        basis[i, 0, 0] = 1.0
        for degree in range(1, DEGREE + 1):
            carried = 0.0
            for r in range(degree):
                left, right = knots[at] - knots[at - degree + 1 + r], knots[at + 1 + r] - knots[at]
                share = basis[i, degree - 1, r] / (left + right)
                basis[i, degree, r] = carried + right * share
                carried = left * share
            basis[i, degree, degree] = carried


@kernel
def _factor(basis: Array, band: Array) -> None:
    """LU factors of the collocation matrix; band[row, HALF_BAND] is the diagonal's inverse.

    The four control points at each end follow from the end states, so their rows are identity.
    """
    size = len(band)
    for row in range(size):
        is_end = row < STATE_ORDERS or row >= size - STATE_ORDERS
        for k in range(2 * HALF_BAND + 1):
            band[row, k] = 0.0 if is_end else basis[row - HALF_BAND, DEGREE, k]
        if is_end:
            band[row, HALF_BAND] = 1.0
            continue
        for k in range(HALF_BAND):
            above = row - HALF_BAND + k
            band[row, k] *= band[above, HALF_BAND]
            for step in range(1, HALF_BAND + 1):
                band[row, k + step] -= band[row, k] * band[above, HALF_BAND + step]
        band[row, HALF_BAND] = 1.0 / band[row, HALF_BAND]


@inlined
def blossom(state: Array, joint: int, x: float, y: float, z: float) -> float:
    """The control point, next to an end, whose other knots lie x, y and z from that end."""
    return (
        state[0, joint]
        + state[1, joint] * (x + y + z) / FALLING[DEGREE, 1]
        + state[2, joint] * (x * y + y * z + z * x) / FALLING[DEGREE, 2]
        + state[3, joint] * x * y * z / FALLING[DEGREE, 3]
    )


@kernel
def _fill_ends(knots: Array, start: Array, end: Array, points: Array) -> None:
    for k in range(STATE_ORDERS):
        for point, origin, state in ((k, knots[0], start), (len(points) - 1 - k, knots[-1], end)):
            first = end_knot(point)
            x, y, z = knots[first] - origin, knots[first + 1] - origin, knots[first + 2] - origin
            for joint in range(points.shape[1]):
                points[point, joint] = blossom(state, joint, x, y, z)


@inlined
def end_knot(point: int) -> int:
    """The first of the three knots that an end's control point depends on."""
    return point + DEGREE - 2 if point < STATE_ORDERS else point + 1


@kernel
def _substitute(band: Array, points: Array) -> None:
    """Solve in place."""
    size, dof = points.shape
    for row in range(STATE_ORDERS, size - STATE_ORDERS):
        for k in range(HALF_BAND):
            for joint in range(dof):
                points[row, joint] -= band[row, k] * points[row - HALF_BAND + k, joint]
    for row in range(size - STATE_ORDERS - 1, STATE_ORDERS - 1, -1):
        for joint in range(dof):
            value = points[row, joint]
            for step in range(1, HALF_BAND + 1):
                value -= band[row, HALF_BAND + step] * points[row + step, joint]
            points[row, joint] = value * band[row, HALF_BAND]


@kernel
def _differentiate(knots: Array, basis: Array, control: Array, derivatives: Array) -> None:
    """Each derivative's control points from those of the one before, and its waypoint values."""
    orders, size, dof = control.shape
    for order in range(1, orders):
        degree = DEGREE - order
        for point in range(order, size):
            rate = (degree + 1) / (knots[point + degree + 1] - knots[point])
            for joint in range(dof):
                rise = control[order - 1, point, joint] - control[order - 1, point - 1, joint]
                control[order, point, joint] = rate * rise
        for i in range(len(derivatives)):
            for joint in range(dof):
                value = 0.0
                for r in range(degree + 1):
                    value += basis[i, degree, r] * control[order, i + order + r, joint]
                derivatives[i, order, joint] = value
