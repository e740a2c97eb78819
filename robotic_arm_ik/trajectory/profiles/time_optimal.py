"""The time-optimal profile: the shortest time along a path. Some limit is reached all the way.

The kernels are imported where they are used, so that the other profiles never load them.
"""

from typing import TYPE_CHECKING

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.bounds import POSITION, Bounds
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.motion_profile import Runner
from robotic_arm_ik.trajectory.profiles.constant_acceleration import ConstantAcceleration
from robotic_arm_ik.trajectory.snap.curves import without_repeats
from robotic_arm_ik.trajectory.spline_path import cubic_spline
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.trajectory.trapezoid.curves import fastest_trapezoids, line_times

if TYPE_CHECKING:
    from robotic_arm_ik.trajectory.torque_check import TorqueLimits


class TimeOptimal(ConstantAcceleration):
    """Cubic pieces, continuous in velocity. On one straight line, a trapezoid is the optimum."""

    keeps_to_lines = False
    _is_loading = _is_loaded = False

    def stop_at_each(self, waypoints: Array, bounds: Bounds) -> Trajectory:
        return fastest_trapezoids(waypoints, Bounds(bounds.aim))  # with the spline's headroom

    def from_rest(self, waypoints: Array, bounds: Bounds) -> Trajectory:
        return self.from_rest_under(None, waypoints, bounds)

    def from_rest_under(
        self, torque: "TorqueLimits | None", waypoints: Array, bounds: Bounds
    ) -> Trajectory:
        if (path := path_through(waypoints, bounds)) is None:
            return self.stop_at_each(waypoints, bounds)
        from robotic_arm_ik.trajectory.parameterization.retiming import (
            quickest_along_path,
            slowed_for_torque,
        )

        move = quickest_along_path(path, bounds, torque)
        if move and move.duration < line_times(waypoints, Bounds(bounds.aim))[0].sum():
            return move
        stopping = self.stop_at_each(waypoints, bounds)  # quicker where the path turns back
        if move and torque:
            slowed = slowed_for_torque(
                stopping, bounds, torque, is_smooth=False, starts_at_rest=True
            )
            return slowed if slowed and slowed.duration < move.duration else move
        return stopping

    def at_times(self, waypoints: Array, times: Array, bounds: Bounds) -> Trajectory:
        if len(waypoints) < 3:
            return super().at_times(waypoints, times, bounds)
        return cubic_spline(times, waypoints, _ranges(waypoints, bounds), is_clamped=True)

    def without_overshoot(self, move: Trajectory) -> Trajectory:
        knots = np.unique(move.times)
        if len(knots) < 3:
            return move
        points = move(knots)
        between = np.sort((points[:-1], points[1:]), axis=0)
        return cubic_spline(knots, points, between, is_clamped=True).with_times(move.times)

    def quickest(self, move: Trajectory, bounds: Bounds) -> Trajectory:
        from robotic_arm_ik.trajectory.parameterization.retiming import quickest_along_move

        return quickest_along_move(move, bounds)

    def stop_on_curve(
        self, move: Trajectory, bounds: Bounds, torque: "TorqueLimits | None"
    ) -> Trajectory:
        if torque is None and not self._is_loading:  # a stop never waits for the compiler
            from robotic_arm_ik.trajectory.braking.hardest import hardest_stop

            if stop := hardest_stop(move, bounds, None):
                return stop
        return super().stop_on_curve(move, bounds, torque)

    def warm_up(self, run: Runner | None = None) -> None:
        if self._is_loaded:
            return
        self._is_loading = True
        if run is None:
            self._load()
        else:
            run(self._load)

    def _load(self) -> None:
        from robotic_arm_ik.trajectory.braking.hardest import hardest_stop

        bounds = Bounds.of(Limits(velocity=1.0, acceleration=1.0), 2)
        move = self.from_rest(np.array([[0.0, 0.0], [1.0, 0.5], [2.0, 0.0]]), bounds)
        hardest_stop(move.between(move.duration / 4, move.duration), bounds, None)
        self._is_loading, self._is_loaded = False, True


def path_through(waypoints: Array, bounds: Bounds) -> Trajectory | None:
    """Return the natural cubic spline by chord length, or None if the path is a single line.

    Its `times` are the parameter at each waypoint.
    """
    points, visits = without_repeats(waypoints)
    if len(points) < 3:
        return None
    knots = cumulative_sum(np.linalg.norm(np.diff(points, axis=0), axis=1))
    return cubic_spline(knots, points, _ranges(points, bounds), is_clamped=False).with_times(
        knots[visits]
    )


def _ranges(points: Array, bounds: Bounds) -> Array:
    """The position limits, widened to points that are a rounding error outside."""
    lower, upper = bounds.exact[:, POSITION]
    return np.array([[np.minimum(lower, points.min(0))], [np.maximum(upper, points.max(0))]])
