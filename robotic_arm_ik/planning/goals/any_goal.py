"""Several goals, of which any one will do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import chain

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator


@dataclass(eq=False)
class AnyGoal(Goal):
    """The configurations of all `goals`, the nearest first. If none has any, the first says why."""

    goals: Sequence[Goal]

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        seed, met, refusals = final_configuration(start), [], []
        for goal in self.goals:
            configurations = goal.configurations(validator, start)
            try:
                met.append(chain([next(configurations)], configurations))
            except RefusalError as refusal:
                refusals.append(refusal)
            validator.check_deadline()
        if not met:
            raise refusals[0]
        yield from merge(*met, key=lambda q: float(np.linalg.norm(q - seed)))
