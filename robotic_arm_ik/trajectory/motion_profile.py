"""The interface between a planner and a motion profile. The profiles are in `profiles/`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import ACCELERATION, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.braking.along_path import RAMP_CLOCK, SMOOTH_CLOCK, brake_along
from robotic_arm_ik.trajectory.braking.from_state import stop_from_state
from robotic_arm_ik.trajectory.braking.on_line import ramp_stop_on_line, smooth_stop_on_line
from robotic_arm_ik.trajectory.gentler_bounds import gentler_bounds
from robotic_arm_ik.trajectory.inputs import all_within
from robotic_arm_ik.trajectory.snap.curves import stop_at_each
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

if TYPE_CHECKING:
    from robotic_arm_ik.trajectory.torque_check import TorqueLimits

Runner = Callable[[Callable[[], None]], None]  # runs a job in another thread

_AT_REST = 1e-9
_FEW_STOPS = 50

# Where a braking move may be left for a new goal, as shares of its duration.
EXITS = np.array([1 / 32, 1 / 16, 1 / 8, 3 / 16, 1 / 4, 3 / 8, 1 / 2, 5 / 8, 3 / 4])


class MotionProfile(ABC):
    """A way to time moves in joint space. Its methods take checked input.

    Waypoints are (n, dof). A state is (4, dof): position, velocity, acceleration and jerk.

    Attributes:
        is_smooth: Whether the moves are continuous up to jerk, and so can keep a jerk limit.
            Braking and the timing of paths follow it.
        keeps_to_lines: Whether `from_rest` stays on the straight lines between the waypoints.
    """

    is_smooth: bool
    keeps_to_lines = False

    @abstractmethod
    def from_rest(self, waypoints: Array, bounds: Bounds) -> Trajectory:
        """Return the quickest move through the waypoints, from rest to rest, within the bounds."""

    @abstractmethod
    def at_times(self, waypoints: Array, times: Array, bounds: Bounds) -> Trajectory:
        """Return the move from rest through the waypoints at `times`. It may break the limits."""

    @abstractmethod
    def blend(self, state: Array, stops: Array, bounds: Bounds) -> Trajectory | None:
        """Return a move from a moving state through `stops` to rest, or None if none fits."""

    @abstractmethod
    def blend_with_duration(
        self, state: Array, goal: Array, quickest: float, duration: float, bounds: Bounds
    ) -> Trajectory | None:
        """Return a blend to `goal` that takes about `duration` s, rather than the `quickest`.

        It is shorter where it would overshoot the goal, and None if it cannot be slowed at all.
        """

    @abstractmethod
    def without_overshoot(self, move: Trajectory) -> Trajectory:
        """Keep each joint of a move from rest between its neighbouring waypoints.

        The times stay the same, so the result may break the rate limits.
        """

    def from_rest_under(
        self, torque: "TorqueLimits", waypoints: Array, bounds: Bounds
    ) -> Trajectory:
        """Do as `from_rest`, for a move that will then be slowed to these torque limits."""
        return self.from_rest(waypoints, bounds)

    def stop_at_each(self, waypoints: Array, bounds: Bounds) -> Trajectory:
        """Return the quickest move on the straight lines between the waypoints."""
        return (self.from_rest if self.keeps_to_lines else stop_at_each)(waypoints, bounds)

    def quickest(self, move: Trajectory, bounds: Bounds) -> Trajectory:
        """Return a move from rest to rest with this profile's last word on its timing."""
        return move

    def warm_up(self, run: Runner | None = None) -> None:  # noqa: B027
        """Compile or load the kernels that no other profile needs: now, or as a job for `run`."""

    def is_at_rest(self, state: Array) -> bool:
        """Tell whether a move of this profile can start from the state as from rest."""
        if abs(state[VELOCITY, 0]) > _AT_REST:  # this settles most replans, in a tenth of the time
            return False
        continuous = state[VELOCITY:] if self.is_smooth else state[VELOCITY]
        return all_within(continuous, _AT_REST)

    def brake(
        self, move: Trajectory, bounds: Bounds, torque: "TorqueLimits | None" = None
    ) -> Trajectory:
        """Come to rest on the path of `move`, and past its end only if it does not end at rest."""
        state = move.state(0.0)
        if self.is_at_rest(state):
            return Trajectory.hold(state[POSITION])
        end = move.state(move.duration)
        if not all_within(end[VELOCITY], 1e3 * _AT_REST):
            move = concatenate([move, stop_from_state(end, bounds)])
        stop_on_line = smooth_stop_on_line if self.is_smooth else ramp_stop_on_line
        # Where acceleration may step, the stop on a curve follows a torque limit more closely.
        for gentler in gentler_bounds(bounds, state[ACCELERATION]) if self.is_smooth else [bounds]:
            if (stop := stop_on_line(move, gentler)) is None:
                break
            if torque is None or torque.allow(stop):
                return stop
        return self.stop_on_curve(move, bounds, torque)

    def stop_on_curve(
        self, move: Trajectory, bounds: Bounds, torque: "TorqueLimits | None"
    ) -> Trajectory:
        """Do as `brake` does, for a move of any shape that ends at rest."""
        return brake_along(move, bounds, SMOOTH_CLOCK if self.is_smooth else RAMP_CLOCK, torque)

    def blend_from_braking(self, brake: Trajectory, stops: Array, bounds: Bounds) -> Trajectory:
        """Follow the move `brake` for as long as that saves time, and then visit `stops`."""
        exit_time = brake.duration
        onward = self.from_rest(np.vstack((brake(exit_time), stops)), bounds)
        # With several stops each try is a whole search, and with many it gains little.
        exits = EXITS if len(stops) == 1 else EXITS[2::2] if len(stops) <= _FEW_STOPS else ()
        for share in exits if brake.duration else ():
            time = share * brake.duration
            curve = self.blend(brake.state(time), stops, bounds)
            if curve and time + curve.duration < exit_time + onward.duration:
                exit_time, onward = time, curve
        return with_lead_in(brake.between(0.0, exit_time), onward)


def with_lead_in(lead_in: Trajectory, onward: Trajectory) -> Trajectory:
    """Put `lead_in` before `onward`, as a part of its first segment."""
    if lead_in.duration == 0:
        return onward
    times = lead_in.duration + onward.times
    times[0] = 0.0
    return concatenate([lead_in, onward]).with_times(times)
