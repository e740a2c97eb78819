"""The two kinds of output through which commands reach an arm.

The executor calls these methods without its lock, and sends in the order of its decisions.
"""

from abc import ABC, abstractmethod
from typing import Any

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.points import Points
from robotic_arm_ik.trajectory.trajectory import Trajectory


class Output:
    def problem(self) -> str:
        """Say why a command would not arrive, or return nothing."""
        return ""


class TrajectoryOutput(Output, ABC):
    """A controller that takes whole trajectories, each in place of the one before."""

    can_splice = True  # if not, it takes a trajectory only from rest, and only `cancel` stops it
    takes_stamps = True  # whether it can join a trajectory that began in the past
    delivery_time = 0.0  # s from `send` to the controller, as far as it is known

    @abstractmethod
    def build(self, curve: Trajectory, points: Points, stamp: float) -> Any:
        """Make the message for `send`. It may be thrown away unsent.

        Args:
            curve: The trajectory.
            points: The same as the points that a controller interpolates.
            stamp: When it begins, in s on the controller's clock; 0 means on arrival.
        """

    @abstractmethod
    def send(self, message: Any) -> None:
        """Send what `build` has made."""

    def cancel(self) -> None:
        """Have the controller hold wherever it is, if it can be told to."""


class SetpointOutput(Output, ABC):
    """A driver that goes straight to each position that it is sent."""

    @abstractmethod
    def send_setpoint(self, q: Array, q_dot: Array) -> None:
        """Send one position, with the velocity there."""
