"""Where a Motion's commands go."""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.trajectory import Trajectory


class Output:
    """A controller takes whole curves through `follow`; a plain driver, samples through `jump`."""

    streams = False
    splices = True  # if not, a curve is taken only from rest, and `halt` ends it

    def problem(self) -> str:
        """Why a command would not arrive, or nothing."""
        return ""

    def follow(self, trajectory: Trajectory) -> None:
        """Replaces what the controller is doing, from now."""
        raise NotImplementedError

    def halt(self) -> None:
        raise NotImplementedError

    def jump(self, q: Array, q_dot: Array) -> None:
        raise NotImplementedError
