"""The adjoint of `Spline.solve`: the same steps backwards, at about the same cost.

A name ending in `_bar` holds the derivative of the caller's cost by the thing so named.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.trajectory.polynomial import STATE_ORDERS
from robotic_arm_ik.trajectory.snap.spline import DEGREE, HALF_BAND, Spline, blossom, end_knot


def duration_gradient(spline: Spline, derivatives_bar: Array) -> Array:
    """A cost's gradient by the segment durations, through the inner waypoints' derivatives."""
    knots_bar = np.zeros(spline.knots.shape)
    basis_bar = np.zeros(spline.basis.shape)
    control_bar = np.zeros(spline.control.shape)
    _differentiate_back(
        spline.knots, spline.basis, spline.control, derivatives_bar,
        knots_bar, basis_bar, control_bar,
    )  # fmt: skip
    _substitute_back(spline.band, spline.control[0], control_bar[0], basis_bar)
    _ends_back(spline.knots, spline.start, spline.end, control_bar[0], knots_bar)
    _basis_back(spline.knots, spline.basis, basis_bar, knots_bar)
    # A longer segment moves every knot after it.
    return knots_bar[::-1].cumsum()[::-1][DEGREE + 1 : -DEGREE]


@kernel
def _differentiate_back(
    knots: Array,
    basis: Array,
    control: Array,
    derivatives_bar: Array,
    knots_bar: Array,
    basis_bar: Array,
    control_bar: Array,
) -> None:
    orders, size, dof = control.shape
    for order in range(orders - 1, 0, -1):
        degree = DEGREE - order
        for i in range(1, len(basis)):
            for r in range(degree + 1):
                point, total = i + order + r, 0.0
                for joint in range(dof):
                    value_bar = derivatives_bar[i, order, joint]
                    total += value_bar * control[order, point, joint]
                    control_bar[order, point, joint] += value_bar * basis[i, degree, r]
                basis_bar[i, degree, r] = total
        for point in range(order, size):
            inverse_span, span_bar = 1.0 / (knots[point + degree + 1] - knots[point]), 0.0
            for joint in range(dof):
                scaled = control_bar[order, point, joint] * inverse_span
                control_bar[order - 1, point, joint] += (degree + 1) * scaled
                control_bar[order - 1, point - 1, joint] -= (degree + 1) * scaled
                span_bar -= scaled * control[order, point, joint]
            knots_bar[point + degree + 1] += span_bar
            knots_bar[point] -= span_bar


@kernel
def _substitute_back(band: Array, points: Array, points_bar: Array, basis_bar: Array) -> None:
    """Solve the transposed system in place, and pass the result on to the matrix's entries."""
    size, dof = points.shape
    for row in range(STATE_ORDERS, size - STATE_ORDERS):
        for joint in range(dof):
            value = points_bar[row, joint] * band[row, HALF_BAND]
            points_bar[row, joint] = value
            for step in range(1, HALF_BAND + 1):
                points_bar[row + step, joint] -= band[row, HALF_BAND + step] * value
    for row in range(size - STATE_ORDERS - 1, STATE_ORDERS - 1, -1):
        for k in range(2 * HALF_BAND + 1):
            column, total = row - HALF_BAND + k, 0.0
            for joint in range(dof):
                total += points_bar[row, joint] * points[column, joint]
                if k < HALF_BAND:
                    points_bar[column, joint] -= band[row, k] * points_bar[row, joint]
            basis_bar[row - HALF_BAND, DEGREE, k] = -total


@kernel
def _ends_back(knots: Array, start: Array, end: Array, points_bar: Array, knots_bar: Array) -> None:
    for k in range(STATE_ORDERS):
        for point, origin, state in ((k, 0, start), (len(points_bar) - 1 - k, -1, end)):
            first = end_knot(point)
            for moved in range(3):
                y = knots[first + (moved + 1) % 3] - knots[origin]
                z = knots[first + (moved + 2) % 3] - knots[origin]
                for joint in range(points_bar.shape[1]):
                    # A blossom is linear in each of its arguments.
                    slope = blossom(state, joint, 1.0, y, z) - blossom(state, joint, 0.0, y, z)
                    knots_bar[first + moved] += slope * points_bar[point, joint]
                    knots_bar[origin] -= slope * points_bar[point, joint]


@kernel
def _basis_back(knots: Array, basis: Array, basis_bar: Array, knots_bar: Array) -> None:
    for i in range(1, len(basis)):
        at = i + DEGREE
        for degree in range(DEGREE, 0, -1):
            for r in range(degree):
                low, high = at - degree + 1 + r, at + 1 + r
                inverse_span = 1.0 / (knots[high] - knots[low])
                weight = (knots[at] - knots[low]) * inverse_span
                rise_bar = basis_bar[i, degree, r + 1] - basis_bar[i, degree, r]
                basis_bar[i, degree - 1, r] += basis_bar[i, degree, r] + weight * rise_bar
                at_bar = basis[i, degree - 1, r] * rise_bar * inverse_span
                knots_bar[at] += at_bar
                knots_bar[low] -= at_bar * (1.0 - weight)
                knots_bar[high] -= at_bar * weight
