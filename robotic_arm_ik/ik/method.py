"""An IK method, prepared for one arm and one goal: its stages, and its lists of solutions."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_pose, as_poses
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit import COMPILED
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.ik.analytic.closed_form import solve_all_by_closed_form, solve_by_closed_form
from robotic_arm_ik.ik.analytic.general_6r.cut_ranking import with_ranked_cuts
from robotic_arm_ik.ik.analytic.recognition.structure import recognise
from robotic_arm_ik.ik.analytic.simd import stage as simd
from robotic_arm_ik.ik.analytic.simd.lanes import LANE_SCRATCH
from robotic_arm_ik.ik.common.answers import METHODS, ROTATION_ERROR, SOLVED, STATUS, UNCHECKED, Q
from robotic_arm_ik.ik.common.problem import GOALS, MAX_SOLUTIONS, SCRATCH
from robotic_arm_ik.ik.common.solutions import SAME_JOINTS, SAME_ROTATION_ERROR
from robotic_arm_ik.ik.numerical.coordinate_descent import solve_by_coordinate_descent
from robotic_arm_ik.ik.numerical.jacobian_method import solve_by_jacobian
from robotic_arm_ik.ik.numerical.levenberg_marquardt import FINE_PRECISION
from robotic_arm_ik.ik.numerical.multi_start import distinct_nearest_first, spread_starts
from robotic_arm_ik.ik.problem_setup import build_problem, degrees_of_redundancy, goal_jacobians
from robotic_arm_ik.model.arm import Arm

Stage = Callable[[RecordArray, RecordArray, Array, Array, Array], int]


class IKMethod:
    """Runs the kernels, which check values. Arrays must be contiguous float64, rightly shaped."""

    def __init__(
        self, arm: Arm, requested: str, goal: str, tolerances: tuple[float, float]
    ) -> None:
        self.arm, self.requested, self.goal = arm, requested, goal
        self.structure = recognise(arm)
        self.name = self._choose()
        diagnose_only = requested not in ("auto", "jacobian")
        self.problem = build_problem(arm, GOALS.index(goal), *tolerances, diagnose_only)
        self._is_redundant = degrees_of_redundancy(goal_jacobians(arm, GOALS.index(goal))) > 0
        self.exhaustive = self.name == "analytic" and not self._is_redundant
        self._lists_solutions = self.exhaustive or (self.name, goal) == ("analytic", "pose")
        self._list_shape = (MAX_SOLUTIONS, arm.dof)
        self._uses_lanes = (
            COMPILED  # plain Python gains nothing from lanes
            and self.structure.geometry is not None
            and (self.name, goal) == ("analytic", "pose")
            and max(tolerances) <= simd.LOOSEST_TOLERANCE
            and simd.suits(self.structure.geometry, arm.chain)
        )

    def answer(self, problem: RecordArray, targets: Array, seeds: Array, answers: Array) -> None:
        """Run the stages until no target is pending. `answers` must be filled with zeros."""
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
            geometry, problem, work = self._geometry, self.problem, SCRATCH.work
            count = self._uses_lanes and simd.solve_all_in_lanes(
                geometry, LANE_SCRATCH.lanes, problem, work, target, seed, found
            )
            count = count or solve_all_by_closed_form(geometry, problem, work, target, seed, found)
            if count > 0:
                return found[:count]
            if count == UNCHECKED:
                return self.all_solutions(as_pose(target, "target"), as_array(seed, "seed"))
        found = self._search(target, seed)
        return self.structure.branches.first_of_each(found) if self._is_redundant else found

    def alternatives(self, nearest: Array, target: Array, seed: Array) -> Iterator[Array]:
        """Yield the nearest solution as one row, and then all the others, nearest first."""
        yield nearest[None]
        others = [self.all_solutions(target, seed)] if self._lists_solutions else []
        if not self.exhaustive:
            others.append(self._search(target, seed))
        solutions = distinct_nearest_first(self.problem, np.vstack([nearest, *others]), seed)
        yield solutions[np.abs(solutions - nearest).max(axis=1) > SAME_JOINTS]

    def _search(self, target: Array, seed: Array) -> Array:
        """Return the distinct solutions that many starts lead to, nearest first."""
        target, seed = as_pose(target, "target"), as_array(seed, "seed")
        problem = self.problem.copy()
        problem["precision"], problem["prefers_small_move"] = FINE_PRECISION, False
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

    def _solve_in_lanes(self, *arguments: Array) -> int:
        return simd.solve_in_lanes(self._geometry, LANE_SCRATCH.lanes, *arguments)

    def _choose(self) -> str:
        has_closed_form = self.structure.geometry is not None
        if self.requested == "analytic" and not has_closed_form:
            raise InputError(
                f'{self.arm.robot.name} has {self.structure.description}; use method="auto"'
            )
        if self.requested in ("fabrik", "ccd") and self.goal != "position":
            raise InputError(f'{self.requested} solves only for a position; use goal="position"')
        if self.requested != "auto":
            return self.requested
        # A closed form needs a whole orientation, while iteration finds the smallest move.
        frees_a_wrist = self.arm.dof >= 6 and self.goal in ("position", "axis")
        return "analytic" if has_closed_form and not frees_a_wrist else "jacobian"

    @cached_property
    def _geometry(self) -> RecordArray:
        assert self.structure.geometry is not None
        return with_ranked_cuts(self.structure.geometry, self.problem, self.arm.fk)

    @cached_property
    def _stages(self) -> list[Stage]:
        if self.name == "analytic":
            first = [self._solve_in_lanes] if self._uses_lanes else []
            return [*first, partial(solve_by_closed_form, self._geometry), solve_by_jacobian]
        if self.name == "jacobian":
            return [solve_by_jacobian]
        return [partial(solve_by_coordinate_descent, METHODS.index(self.name)), solve_by_jacobian]
