"""The constant-acceleration profile: trapezoids that stop at each waypoint."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.arguments import check_profile_arguments, with_initial_wait
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, JERK, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.limit_check import (
    require_within,
)
from robotic_arm_ik.trajectory.motion_profile import MotionProfile
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate
from robotic_arm_ik.trajectory.trapezoid.blend import trapezoid_blend
from robotic_arm_ik.trajectory.trapezoid.curves import fastest_trapezoids, trapezoids_at

JERK_NOT_HONOURED = "constant acceleration cannot honour the jerk limit; minimum snap does"


class ConstantAcceleration(MotionProfile):
    is_smooth = False

    def from_rest(self, waypoints: Array, bounds: Bounds) -> Trajectory:
        return fastest_trapezoids(waypoints, bounds)

    def at_times(self, waypoints: Array, times: Array, bounds: Bounds) -> Trajectory:
        return trapezoids_at(waypoints, times, bounds)

    def blend(self, state: Array, stops: Array, bounds: Bounds) -> Trajectory | None:
        first = trapezoid_blend(state, stops[0], bounds.including(state[POSITION]))
        if first is None or len(stops) == 1:
            return first
        return concatenate([first, fastest_trapezoids(stops, bounds)])

    def blend_with_duration(
        self, state: Array, goal: Array, quickest: float, duration: float, bounds: Bounds
    ) -> Trajectory | None:
        most = bounds.exact[HIGH, ACCELERATION]
        distance, speed = (abs(np.array((goal - state[POSITION], state[VELOCITY]))) / most).max(1)
        if speed**2 >= 2 * distance:
            return None
        gentler = bounds.exact.copy()
        gentler[:, ACCELERATION] *= max((quickest / duration) ** 2, speed**2 / (2 * distance))
        return self.blend(state, goal[None], Bounds(gentler))


def constant_acceleration(
    waypoints: ArrayLike, *, times: ArrayLike | None = None, limits: Limits | None = None
) -> Trajectory:
    """Straight lines that stop at each waypoint: speed up, cruise, brake.

    Without `times`, each line takes the least time that the limits allow. With them, it takes
    the least acceleration, and a `LimitError` says which limit that breaks.
    """
    points, given, bounds = check_profile_arguments(waypoints, times, limits)
    if np.isfinite(bounds.exact[HIGH, JERK]).any():
        warnings.warn(JERK_NOT_HONOURED, stacklevel=2)
    if given is not None:
        return require_within(
            with_initial_wait(trapezoids_at(points, given - given[0], bounds), given), bounds
        )
    return fastest_trapezoids(points, bounds)
