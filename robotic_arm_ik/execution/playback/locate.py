"""Finds the time on a curve at which it has a given position."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.polynomial import derivative_at, piece_index

_EXACT = 2e-6  # rad; a controller's interpolation of our points is this near the curve
_NEAR = 2e-5  # rad
_STILL = 5e-4  # rad/s; where the curve is slower, the expected time counts for more than position
_SCAN_STEP = 2e-3  # s
_MAX_SCAN_STEPS = 5000


@inlined
def _compare(
    breakpoints: Array, coefficients: Array, q: Array, t: float
) -> tuple[float, float, float]:
    """With e the offset from the curve at t to q, and v its velocity there: e·e, e·v and v·v."""
    inside = min(max(t, 0.0), breakpoints[-1])
    index = piece_index(breakpoints, inside)
    piece, into = coefficients[index], inside - breakpoints[index]
    ee = ev = vv = 0.0
    for joint in range(len(q)):
        e = q[joint] - derivative_at(piece, joint, 0, into)
        v = derivative_at(piece, joint, 1, into) if t == inside else 0.0
        ee, ev, vv = ee + e * e, ev + e * v, vv + v * v
    return ee, ev, vv


@kernel
def locate(
    breakpoints: Array, coefficients: Array, q: Array, expected: float, first: float, last: float
) -> tuple[float, float, float]:
    """The time from `first` to `last` that is nearest q, the distance left, and the speed there.

    It is Gauss-Newton on the squared distance, from the expected time and, failing that, from the
    best of a scan. Time is one more, faint coordinate, which decides where the curve stands still
    or passes the same place twice.
    """
    ee, ev, vv = _compare(breakpoints, coefficients, q, expected)
    if ee <= _EXACT**2:
        return expected, math.sqrt(ee), math.sqrt(vv)
    t, weight = expected, _STILL**2
    for is_scanned in (False, True):
        if is_scanned:
            steps = min(int((last - first) / _SCAN_STEP) + 1, _MAX_SCAN_STEPS)
            step, least = (last - first) / steps, ee + weight * (t - expected) ** 2
            for i in range(steps + 1):
                ee, ev, vv = _compare(breakpoints, coefficients, q, first + i * step)
                late = first + i * step - expected
                shift = min(max((ev - weight * late) / (vv + weight), -step / 2), step / 2)
                cost = ee - shift * (2 * ev - shift * vv) + weight * (late + shift) ** 2
                if cost < least:
                    t, least = expected + late + shift, cost
            ee, ev, vv = _compare(breakpoints, coefficients, q, t)
        for _ in range(4):
            shift = (ev - weight * (t - expected)) / (vv + weight)
            moved = min(max(t + min(max(shift, -5 * _SCAN_STEP), 5 * _SCAN_STEP), first), last)
            there = _compare(breakpoints, coefficients, q, moved)
            if there[0] + weight * (moved - expected) ** 2 < ee + weight * (t - expected) ** 2:
                t, (ee, ev, vv) = moved, there
        if ee <= _NEAR**2:
            break
    return t, math.sqrt(ee), math.sqrt(vv)
