"""Chooses the IK solution of a pose for an arm that may go around obstacles."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik.result import IKResult
from robotic_arm_ik.planning.context import Start
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.goals.pose_goal import STREAM_STEP, PoseGoal
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.state_validator import StateValidator, snapshot_of

_FOR_THE_NEAREST, _FOR_ANY = 0.25, 0.75  # s of search


def nearest_by_detour(
    planner: Planner, goal: PoseGoal, seed: Array, start: Array, cancel: threading.Event
) -> IKResult:
    """The valid solution nearest to `seed` if a path from `start` leads there, or else another.

    If the search finds none or is cancelled, this is the nearest, whose plan will say why.

    Raises:
        RefusalError: The pose has no valid solution.
    """
    validator = StateValidator(planner.arm.joint_names, snapshot_of(planner.scene))
    nearest = goal.nearest_valid(validator, seed)
    if abs(nearest.q - seed).max() <= STREAM_STEP or cancel.is_set():
        return nearest
    plan = planner.find_path(nearest.q, start, timeout=_FOR_THE_NEAREST, cancel=cancel)
    if plan.status is Status.COLLISION:  # only a direct move can ease off a contact
        return goal.nearest_reachable(validator, seed, start)
    if plan.status is not Status.TIMED_OUT:
        return nearest
    end = planner.find_path(_Seeded(goal, seed), start, timeout=_FOR_ANY, cancel=cancel).end
    if end is None:
        return nearest
    other = goal.solver.solve(goal.target, end)
    # The search may add a whole turn to a joint, which the branch guard has not seen.
    return other if other.success and goal.allows(other.q, seed) else nearest


@dataclass(eq=False)
class _Seeded(Goal):
    """A pose whose solutions are ranked and guarded from `seed`, wherever the path starts."""

    goal: PoseGoal
    seed: Array

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        return self.goal.configurations(validator, self.seed)
