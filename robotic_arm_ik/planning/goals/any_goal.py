"""Several goals, of which any one will do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.context import Start
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator


@dataclass(eq=False)
class AnyGoal(Goal):
    """The goals take turns, in their order. If none can be met, the refusal is the first one's."""

    goals: Sequence[Goal]

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        waiting = [goal.configurations(validator, start) for goal in self.goals]
        refusals: list[RefusalError] = []
        while waiting:
            validator.check_deadline()
            try:
                q = next(waiting[0], None)
            except RefusalError as refusal:
                q, refusals = None, [*refusals, refusal]
            waiting = waiting[1:] if q is None else [*waiting[1:], waiting[0]]
            if q is not None:
                yield q
        if len(refusals) == len(self.goals):
            raise refusals[0]
