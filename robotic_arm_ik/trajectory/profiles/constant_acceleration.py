"""The constant-acceleration profile: trapezoids that stop at each waypoint."""

import warnings
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from robotic_arm_ik.trajectory.torque_check import TorqueLimits

JERK_NOT_HONOURED = "{} cannot honour the jerk limit; minimum snap does"


class ConstantAcceleration(MotionProfile):
    """Parabolic pieces, continuous in velocity."""

    is_smooth, keeps_to_lines = False, True

    def from_rest(self, waypoints: Array, bounds: Bounds) -> Trajectory:
        return fastest_trapezoids(waypoints, bounds)

    def at_times(self, waypoints: Array, times: Array, bounds: Bounds) -> Trajectory:
        return trapezoids_at(waypoints, times, bounds)

    def blend(self, state: Array, stops: Array, bounds: Bounds) -> Trajectory | None:
        first = trapezoid_blend(state, stops[0], bounds.including(state[POSITION]))
        if first is None or len(stops) == 1:
            return first
        return concatenate([first, self.from_rest(stops, bounds)])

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

    def without_overshoot(self, move: Trajectory) -> Trajectory:
        return move  # straight lines have none

    def stop_on_curve(
        self, move: Trajectory, bounds: Bounds, torque: "TorqueLimits | None"
    ) -> Trajectory:
        if torque is not None:
            from robotic_arm_ik.trajectory.braking.hardest import hardest_stop

            if stop := hardest_stop(move, bounds, torque):
                return stop
        return super().stop_on_curve(move, bounds, torque)


def constant_acceleration(
    waypoints: ArrayLike, *, times: ArrayLike | None = None, limits: Limits | None = None
) -> Trajectory:
    """Move on straight lines that stop at each waypoint: speed up, cruise, brake.

    Args:
        waypoints: (n, dof) joint values in rad or m, or (n,) for one joint.
        times: (n,) increasing times in s, at which to reach the waypoints.
            With them, each line takes the least acceleration; without them, the least time.
        limits: The limits to keep. A jerk limit cannot be kept, and gives a warning.

    Returns:
        The trajectory. Its `times` say when each waypoint is reached.

    Raises:
        LimitError: If a waypoint is outside the limits, or the given times break one.
        InputError: If the input is malformed, or neither times nor limits set a speed.

    Example:
        >>> limits = Limits(velocity=2, acceleration=5)
        >>> round(constant_acceleration([0, 3], limits=limits).duration, 6)
        1.9
    """
    points, given, bounds = check_profile_arguments(waypoints, times, limits)
    if np.isfinite(bounds.exact[HIGH, JERK]).any():
        warnings.warn(JERK_NOT_HONOURED.format("constant acceleration"), stacklevel=2)
    if given is not None:
        return require_within(
            with_initial_wait(trapezoids_at(points, given - given[0], bounds), given), bounds
        )
    return fastest_trapezoids(points, bounds)
