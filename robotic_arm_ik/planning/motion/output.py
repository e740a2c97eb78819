"""Where a Motion's commands go."""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.trajectory import Trajectory


class Output:
    """A controller takes whole curves through `follow`; a plain driver, samples through `jump`."""

    streams = False
    delivery_time = 0.0  # s from `follow` to the controller, as far as it is known
    splices = True  # if not, a curve is taken only from rest, and `halt` ends it

    def problem(self) -> str:
        """Say why a command would not arrive, or return nothing."""
        return ""

    def follow(self, trajectory: Trajectory) -> None:
        """Replace what the controller is doing, from now."""
        raise NotImplementedError

    def halt(self) -> None:
        """Have the controller hold wherever it is, if it can be told to."""

    def jump(self, q: Array, q_dot: Array) -> None:
        """Send one position, with the velocity there."""
        raise NotImplementedError
