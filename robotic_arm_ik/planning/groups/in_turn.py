"""Moves the parts of a group one after the other, as an arm and its hand do.

Their controllers do not run in step, and a gripper's goes at a speed of its own. Only while the
other part stands still is it certain where each one is.
"""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import NamedTuple, TypeVar

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import Constraint
from robotic_arm_ik.planning.constraints.joint import JointConstraint
from robotic_arm_ik.planning.groups.group_planner import Goals
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroup
from robotic_arm_ik.planning.outcome import RefusalError, trajectory_of
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.trajectory.points import Points
from robotic_arm_ik.trajectory.trajectory import Trajectory

_State = TypeVar("_State", bound=RobotState)


class Step(NamedTuple):
    """The move of one part."""

    part: PlanningGroup
    move: Trajectory
    note: str = ""


def plan_in_turn(
    parts: Sequence[PlanningGroup],
    goals: Goals,
    start: _State,
    plan: Callable[[PlanningGroup, _State, Goals], Plan],
) -> list[Step]:
    """Plan each part with `plan`. If the hand cannot move first, it moves last.

    Raises:
        RefusalError: No goal can be reached in either order.
    """
    refusal = None
    for alternatives in [goals] if len(parts) == 1 else [[goal] for goal in goals]:
        for order in permutations(parts):
            try:
                state, steps = start, []
                for part in order:
                    own = [_share(part, parts, goal) for goal in alternatives]
                    found = plan(part, state, own)
                    steps.append(Step(part, move := trajectory_of(found), found.message))
                    state = state.with_values(part.joint_names, move(move.duration))  # type: ignore[assignment]
                return [step for step in steps if step.move.duration] or steps[:1]
            except RefusalError as error:
                refusal = refusal or error
    raise refusal or RefusalError(Status.INVALID_GOAL, "there are no goal constraints")


def _share(
    part: PlanningGroup, parts: Sequence[PlanningGroup], goal: Sequence[Constraint]
) -> list[Constraint]:
    """The hand takes the constraints on its joints, and the arm all others."""
    hand = parts[0].joint_names

    def is_on_hand(each: Constraint) -> bool:
        return isinstance(each, JointConstraint) and each.joint.driver in hand

    return [each for each in goal if len(parts) == 1 or is_on_hand(each) == part.is_hand]


def joined(steps: Sequence[tuple[Sequence[str], Points]], names: Sequence[str], q: Array) -> Points:
    """The points of each step's joints as those of all `names`, which start at `q`."""
    tables, began = [], 0.0
    for index, (own, points) in enumerate(steps):
        picks = np.array([[name == other for other in names] for name in own], float)
        positions = points.positions @ picks + q * ~picks.any(axis=0)
        rates = (None if rate is None else rate @ picks for rate in points[2:])
        whole = (points.times + began, positions, *rates)
        tables.append([None if table is None else table[bool(index) :] for table in whole])
        began, q = began + points.times[-1], positions[-1]
    times, positions, *others = (
        None if any(table is None for table in column) else np.concatenate(column)
        for column in zip(*tables)
    )
    assert times is not None and positions is not None
    return Points(times, positions, *others)
