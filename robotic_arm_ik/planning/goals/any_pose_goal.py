"""Several poses of the tool, of which any one will do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator


@dataclass(eq=False)
class AnyPoseGoal(Goal):
    """First comes each pose's nearest IK solution if it is valid, since the others take a search.

    If no pose has a valid solution, the refusal is that of the nearest pose.
    """

    goals: Sequence[PoseGoal]

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        seed, given, refusals = final_configuration(start), set(), []
        results = [(goal.solver.solve(goal.target, seed), goal) for goal in self.goals]
        results.sort(key=lambda each: math.dist(each[0].q, seed) if each[0] else math.inf)
        for result, goal in results:
            if goal.is_met(result) and goal.allows(result.q, seed) and validator.is_valid(result.q):
                given.add(result.q.tobytes())
                yield result.q
        for _, goal in results:
            try:
                yield from (
                    q for q in goal.configurations(validator, seed) if q.tobytes() not in given
                )
            except RefusalError as refusal:
                refusals.append(refusal)
            validator.check_deadline()
        if len(refusals) == len(results):
            raise refusals[0]
