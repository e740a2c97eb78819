"""A method made ready for one arm and goal: its stages, and the searches that are built on them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_pose, as_poses
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit.records import Boxed
from robotic_arm_ik.ik.analytic.closed_form import solve_all_by_closed_form, solve_by_closed_form
from robotic_arm_ik.ik.analytic.cuts import with_ranked_cuts
from robotic_arm_ik.ik.analytic.recognition import recognise
from robotic_arm_ik.ik.answers import METHODS, ROTATION_ERROR, SOLVED, STATUS, UNCHECKED, Q
from robotic_arm_ik.ik.descent import POLISHED
from robotic_arm_ik.ik.jacobian import solve_by_jacobian
from robotic_arm_ik.ik.many_starts import distinct_nearest_first, spread_starts
from robotic_arm_ik.ik.mobility import goal_jacobians, spare_joints, state_problem
from robotic_arm_ik.ik.problem import GOALS, MOST_SOLUTIONS, SCRATCH
from robotic_arm_ik.ik.solutions import SAME_JOINTS, SAME_ROTATION_ERROR
from robotic_arm_ik.ik.sweeps import solve_by_sweeps
from robotic_arm_ik.model.arm import Arm

Stage = Callable[[Boxed, Boxed, Array, Array, Array], int]


class Method:
    """Its arrays must be contiguous float64 of the right shape. It checks their values."""

    def __init__(self, arm: Arm, asked: str, goal: str, tolerances: tuple[float, float]) -> None:
        self.arm, self.asked, self.goal = arm, asked, goal
        self.kind = recognise(arm)
        self.name = self._choose()
        only_explains = asked not in ("auto", "jacobian")
        self.problem = state_problem(arm, GOALS.index(goal), *tolerances, only_explains)
        self._has_spare_joints = spare_joints(goal_jacobians(arm, GOALS.index(goal))) > 0
        self.exhaustive = self.name == "analytic" and not self._has_spare_joints
        self._lists_solutions = self.exhaustive or (self.name, goal) == ("analytic", "pose")
        self._list_shape = (MOST_SOLUTIONS, arm.dof)

    def answer(self, problem: Boxed, targets: Array, seeds: Array, answers: Array) -> None:
        """Fills `answers`, which must be zero."""
        for stage in self._stages:
            pending = stage(problem, SCRATCH.work, targets, seeds, answers)
            if pending == UNCHECKED:
                as_array(seeds[0], "seed")
                answers[:] = 0.0
                self.answer(problem, as_poses(targets, "target"), seeds, answers)
            if pending <= 0:
                return

    def all_solutions(self, target: Array, seed: Array) -> Array:
        if self._lists_solutions:
            found = np.empty(self._list_shape)
            count = solve_all_by_closed_form(
                self._geometry, self.problem, SCRATCH.work, target, seed, found
            )
            if count > 0:
                return found[:count]
            if count == UNCHECKED:
                return self.all_solutions(as_pose(target, "target"), as_array(seed, "seed"))
        found = self._search(target, seed)
        return self.kind.branches.first_of_each(found) if self._has_spare_joints else found

    def alternatives(self, nearest: Array, target: Array, seed: Array) -> Iterator[Array]:
        """Rows of solutions: the nearest, and only if that will not do, the others in order."""
        yield nearest[None]
        others = [self.all_solutions(target, seed)] if self._lists_solutions else []
        if not self.exhaustive:
            others.append(self._search(target, seed))
        solutions = distinct_nearest_first(self.problem, np.vstack([nearest, *others]), seed)
        yield solutions[np.abs(solutions - nearest).max(axis=1) > SAME_JOINTS]

    def _search(self, target: Array, seed: Array) -> Array:
        """The distinct solutions from many starts, nearest first."""
        target, seed = as_pose(target, "target"), as_array(seed, "seed")
        problem = self.problem.copy()
        problem["precision"] = POLISHED
        starts = spread_starts(problem, seed)
        targets = np.tile(target, (len(starts), 1, 1))
        answers = np.zeros((len(starts), Q + self.arm.dof))
        self.answer(problem, targets[:1], starts[:1], answers[:1])
        if answers[0, STATUS] != SOLVED:
            return np.empty((0, self.arm.dof))
        self.answer(problem, targets[1:], starts[1:], answers[1:])
        found = answers[answers[:, STATUS] == SOLVED]
        if self.goal == "position_first":
            errors = found[:, ROTATION_ERROR]
            found = found[errors <= errors.min() + SAME_ROTATION_ERROR]
        return distinct_nearest_first(problem, found[:, Q:], seed)

    def _choose(self) -> str:
        has_closed_form = self.kind.geometry is not None
        if self.asked == "analytic" and not has_closed_form:
            raise InputError(
                f'{self.arm.robot.name} has {self.kind.description}; use method="auto"'
            )
        if self.asked in ("fabrik", "ccd") and self.goal != "position":
            raise InputError(f'{self.asked} places only the tool\'s origin; use goal="position"')
        if self.asked != "auto":
            return self.asked
        # A closed form would have to invent an orientation, where descent moves the least.
        frees_a_wrist = self.arm.dof >= 6 and self.goal in ("position", "axis")
        return "analytic" if has_closed_form and not frees_a_wrist else "jacobian"

    @cached_property
    def _geometry(self) -> Boxed:
        assert self.kind.geometry is not None
        return with_ranked_cuts(self.kind.geometry, self.problem, self.arm)

    @cached_property
    def _stages(self) -> list[Stage]:
        if self.name == "analytic":
            return [partial(solve_by_closed_form, self._geometry), solve_by_jacobian]
        if self.name == "jacobian":
            return [solve_by_jacobian]
        return [partial(solve_by_sweeps, METHODS.index(self.name)), solve_by_jacobian]
