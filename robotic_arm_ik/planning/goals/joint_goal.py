"""A goal given as joint values."""

from collections.abc import Iterator
from dataclasses import dataclass

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.context import Start
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.state_validator import StateValidator


@dataclass(eq=False)
class JointGoal(Goal):
    """The configuration `q` (dof,). Only the move there is checked: it may ease off a contact."""

    q: Array

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        yield self.q
