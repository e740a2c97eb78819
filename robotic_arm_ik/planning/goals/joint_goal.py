"""A goal given as joint values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_choice
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.planning.context import Start
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.state_validator import StateValidator


@dataclass(eq=False)
class JointGoal(Goal):
    """The configuration `q` (dof,). Only the move there is checked: it may ease off a contact."""

    q: Array

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        yield self.q


def named_state(name: str, srdf: Srdf | None, arm: Arm, start: Array) -> JointGoal:
    """Return the goal of an SRDF's `<group_state>`. The joints that it leaves out stay at `start`.

    Of several groups with a state of that name, the one with the most of the arm's joints counts.
    """
    if srdf is None:
        raise InputError(f"the goal {name!r:.60} names a state, which needs a Scene with an SRDF")
    by_name = states_of(srdf, arm)
    values = by_name[as_choice(name, "state", by_name)]
    return JointGoal(np.array([values.get(*each) for each in zip(arm.joint_names, start)]))


def states_of(srdf: Srdf | None, arm: Arm) -> dict[str, Mapping[str, float]]:
    """The SRDF's states that have any of the arm's joints, by name."""
    joints, groups = set(arm.joint_names), srdf.groups.values() if srdf else ()
    states = [state for group in groups for state in group.states.items()]
    states.sort(key=lambda state: len(joints.intersection(state[1])))
    return {key: values for key, values in states if joints.intersection(values)}
