"""The two profiles behind one interface, as a planner uses them on checked input."""

from abc import ABC, abstractmethod

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.braking.along_path import RAMP_CLOCK, SMOOTH_CLOCK, brake_along
from robotic_arm_ik.trajectory.braking.from_state import stop_from_state
from robotic_arm_ik.trajectory.braking.on_line import ramp_stop_on_line, smooth_stop_on_line
from robotic_arm_ik.trajectory.inputs import all_within
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

_AT_REST = 1e-9
_FEW_STOPS = 50

# Where a braking move may be left for a new goal, as shares of its duration.
_EXITS = np.array([1 / 32, 1 / 16, 1 / 8, 3 / 16, 1 / 4, 3 / 8, 1 / 2, 5 / 8, 3 / 4])


class MotionProfile(ABC):
    is_smooth: bool

    @abstractmethod
    def from_rest(self, waypoints: Array, bounds: Bounds) -> Trajectory: ...

    @abstractmethod
    def at_times(self, waypoints: Array, times: Array, bounds: Bounds) -> Trajectory:
        """From rest. It may break the limits."""

    @abstractmethod
    def blend(self, state: Array, stops: Array, bounds: Bounds) -> Trajectory | None:
        """From a moving state through `stops` to rest, if that fits the limits."""

    @abstractmethod
    def blend_with_duration(
        self, state: Array, goal: Array, quickest: float, duration: float, bounds: Bounds
    ) -> Trajectory | None:
        """A blend that takes about `duration`, or less where that would overshoot the goal."""

    def is_at_rest(self, state: Array) -> bool:
        continuous = state[VELOCITY:] if self.is_smooth else state[VELOCITY]
        return all_within(continuous, _AT_REST)

    def brake(self, move: Trajectory, bounds: Bounds) -> Trajectory:
        """To rest on a move's path; past its end, only if it does not end at rest."""
        state = move.state(0.0)
        if self.is_at_rest(state):
            return Trajectory.hold(state[POSITION])
        end = move.state(move.duration)
        if abs(end[VELOCITY]).max() > 1e3 * _AT_REST:
            move = concatenate([move, stop_from_state(end, bounds)])
        if self.is_smooth:
            return smooth_stop_on_line(move, bounds) or brake_along(move, bounds, SMOOTH_CLOCK)
        return ramp_stop_on_line(move, bounds) or brake_along(move, bounds, RAMP_CLOCK)

    def blend_from_braking(self, brake: Trajectory, stops: Array, bounds: Bounds) -> Trajectory:
        """Follow a braking move as far as it helps, at most to its end, and then visit `stops`."""
        exit_time = brake.duration
        onward = self.from_rest(np.vstack((brake(exit_time), stops)), bounds)
        # Each try at several stops is a whole search, and the more there are, the less it gains.
        exits = _EXITS if len(stops) == 1 else _EXITS[2::2] if len(stops) <= _FEW_STOPS else ()
        for share in exits if brake.duration else ():
            time = share * brake.duration
            curve = self.blend(brake.state(time), stops, bounds)
            if curve and time + curve.duration < exit_time + onward.duration:
                exit_time, onward = time, curve
        return with_lead_in(brake.between(0.0, exit_time), onward)


def with_lead_in(lead_in: Trajectory, onward: Trajectory) -> Trajectory:
    """`onward` with a lead-in that counts as part of its first segment."""
    if lead_in.duration == 0:
        return onward
    return concatenate([lead_in, onward]).with_times([0.0, *(lead_in.duration + onward.times[1:])])
