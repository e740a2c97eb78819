"""Limits laid out for the kernels, with the margins that planning and checking need."""

from functools import lru_cache

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits

LOW, HIGH = 0, 1
POSITION, VELOCITY, ACCELERATION, JERK = range(4)

# Curves are planned this far up to the limits; a controller's interpolation gets the rest.
HEADROOM = 0.997
POSITION_TOLERANCE = 1e-9
RATE_TOLERANCE = 1e-6

_SCALES = np.ones((2, 1, 4, 1))
_SCALES[:, 0, VELOCITY:, 0] = [[HEADROOM], [1 + RATE_TOLERANCE]]
_MARGINS = np.zeros((2, 2, 4, 1))
_MARGINS[:, :, POSITION, 0] = np.outer([0.1, 1.0], [-POSITION_TOLERANCE, POSITION_TOLERANCE])


class Bounds:
    """Three (2, 4, dof) arrays of the lowest and highest position, velocity, acceleration and jerk.

    `exact` holds the limits. Curves are planned to `aim`, which is slightly tighter, and checked
    against `tolerant`, which allows for rounding. The arrays are shared, so change only a copy.
    """

    __slots__ = ("aim", "exact", "tolerant")

    def __init__(self, exact: Array) -> None:
        self.exact = exact
        margined = exact * _SCALES + _MARGINS
        self.aim: Array = margined[0]
        self.tolerant: Array = margined[1]

    @staticmethod
    def of(limits: Limits, dof: int) -> "Bounds":
        limits = limits.for_joints(dof)
        rows = (limits.lower, limits.upper, limits.velocity, limits.acceleration, limits.jerk)
        return _cached_bounds(np.array(rows).tobytes(), dof)

    def including(self, q: Array) -> "Bounds":
        """Widen the position bounds to q, so that a start outside them can move inward."""
        exact = self.exact.copy()
        np.minimum(exact[LOW, POSITION], q, out=exact[LOW, POSITION])
        np.maximum(exact[HIGH, POSITION], q, out=exact[HIGH, POSITION])
        return Bounds(exact)

    def up_to(self, order: int) -> "Bounds":
        """Drop the bounds on derivatives above `order`."""
        exact = self.exact.copy()
        exact[LOW, order + 1 :], exact[HIGH, order + 1 :] = -np.inf, np.inf
        return Bounds(exact)


@lru_cache(maxsize=16)
def _cached_bounds(limits: bytes, dof: int) -> Bounds:
    """Cached, because it costs as much as a replan, and streams reuse the same limits."""
    rows = np.frombuffer(limits).reshape(-1, dof)
    exact = np.array((-rows[1:], rows[1:]))
    exact[LOW, POSITION] = rows[0]
    return Bounds(exact)
