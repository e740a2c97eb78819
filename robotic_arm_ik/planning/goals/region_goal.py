"""A goal given as constraints, for a search: it offers valid configurations all over its region."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.constraints.joint import on_joints
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.goals.constraint_goal import WIDE, ConstraintGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator

_SAMPLES = 500  # within the goal's tolerances
_ENOUGH = 16  # valid samples
_PATIENCE = 32  # failed poses, after which those that were found must do


@dataclass(eq=False)
class RegionGoal(ConstraintGoal):
    """The centre comes first, but may be in an obstacle, or walled in.

    Without `all_solutions`, each pose gives only its nearest valid IK solution.
    """

    all_solutions: bool = True

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        seed, refusals = final_configuration(start), list[RefusalError]()
        with_goal = validator._replace(constraints=(*self.constraints, *validator.constraints))
        if any(hasattr(each, "tip") for each in self.constraints):
            places = self._by_pose(with_goal, seed, refusals)
        else:
            places = self._by_joints(validator, with_goal, seed, refusals)
        found = 0
        for found, solutions in enumerate(islice(places, _ENOUGH), 1):
            yield from solutions if found == 1 and self.all_solutions else islice(solutions, 1)
        if not found:
            validator.check_deadline()
            raise refusals[0]

    def _by_pose(
        self, validator: StateValidator, seed: Array, refusals: list[RefusalError]
    ) -> Iterator[Iterator[Array]]:
        assert validator.state is not None
        is_met = False
        for tip, target, ik_goal in self._poses(validator.state, _SAMPLES):
            if is_met and len(refusals) > _PATIENCE:
                return
            validator.check_deadline()
            try:
                goal = self.pose_goal(validator.state, tip, target, ik_goal)
                solutions = goal.configurations(validator, seed)
                nearest, is_met = next(solutions), True
            except RefusalError as refusal:
                refusals.append(refusal)
            else:
                yield chain([nearest], solutions)

    def _by_joints(
        self,
        validator: StateValidator,
        with_goal: StateValidator,
        seed: Array,
        refusals: list[RefusalError],
    ) -> Iterator[Iterator[Array]]:
        centre = seed
        try:
            centre = self._joint_values(validator, seed)
            validator.require_valid(centre, "the goal")
            yield iter([centre])
        except RefusalError as refusal:
            refusals.append(refusal)
        names, limits = self.arm.joint_names, self.arm.limits
        lower, upper = centre.copy(), centre.copy()
        for constraint in on_joints(self.constraints, names):
            index = names.index(constraint.joint.name)
            middle = constraint.centre_near(seed[index])
            lower[index] = middle - min(constraint.below, np.pi)
            upper[index] = middle + min(constraint.above, np.pi)
        if (upper - lower).max() > 2 * WIDE:
            samples = np.random.default_rng(0).uniform(lower, upper, (_SAMPLES, len(names)))
            samples = samples.clip(limits.lower, limits.upper)
            yield from (iter([q]) for q in samples if with_goal.is_valid(q))
