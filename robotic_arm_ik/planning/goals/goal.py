"""What every goal offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.context import Start
from robotic_arm_ik.planning.state_validator import StateValidator


class Goal(ABC):
    """Something that the end of a move must meet."""

    @abstractmethod
    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        """Yield the configurations (dof,) that meet the goal, the best first and on demand.

        Raises:
            RefusalError: There is none. Its message says why.
        """
