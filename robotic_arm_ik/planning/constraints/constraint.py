"""What every constraint offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeAlias

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.model.robot_state import RobotState

Evaluation: TypeAlias = tuple[BoolArray, Array]

POSE_SLACK = 1e-5  # m or rad, so that IK, with its own tolerance, can meet a tolerance of zero


class Constraint(ABC):
    """A condition on the robot's state. It can be part of a goal, or hold along a whole path."""

    @abstractmethod
    def evaluate(self, state: RobotState, names: Sequence[str], rows: Array) -> Evaluation:
        """Evaluate many configurations at once.

        Args:
            state: Where all the other joints are.
            names: The joints that `rows` has values for.
            rows: Joint values (n, len(names)), in rad or m.

        Returns:
            Whether each row keeps the constraint (n,), and its distance from the centre (n,).
        """

    @abstractmethod
    def __str__(self) -> str:
        """The name in a refusal, such as "the constraint on joint_1"."""
