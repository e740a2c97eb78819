"""The one solver: it checks the input, and runs the stages of the method that was asked for."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import (
    as_array,
    as_choice,
    as_number,
    as_pose,
    as_poses,
    as_positive,
)
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.ik.analytic.closed_form import solve_all_by_closed_form, solve_by_closed_form
from robotic_arm_ik.ik.analytic.cuts import with_ranked_cuts
from robotic_arm_ik.ik.analytic.recognition import recognise
from robotic_arm_ik.ik.answers import METHODS, REJECTED, SOLVED, STATUS, UNCHECKED, Q
from robotic_arm_ik.ik.branches import Branch
from robotic_arm_ik.ik.descent import POLISHED
from robotic_arm_ik.ik.jacobian import judge, solve_by_jacobian
from robotic_arm_ik.ik.many_starts import distinct_nearest_first, spread_starts
from robotic_arm_ik.ik.mobility import goal_jacobians, spare_joints, state_problem
from robotic_arm_ik.ik.problem import GOALS, MOST_SOLUTIONS, Work
from robotic_arm_ik.ik.records import Boxed, layout
from robotic_arm_ik.ik.result import IKBatch, IKResult, rejection
from robotic_arm_ik.ik.solutions import SAME_JOINTS, SAME_ROTATION_ERROR
from robotic_arm_ik.ik.sweeps import solve_by_sweeps
from robotic_arm_ik.ik.tracking import follow_path
from robotic_arm_ik.model.arm import Arm

Stage = Callable[[Boxed, Boxed, Array, Array, Array], int]

_WORK = layout(Work)
_FLOAT = np.dtype(np.float64)
_MOST_THREADS = 256


class IKSolver:
    """Finds joint values that put an arm's tool at a target. Threads may share one solver.

    Attributes:
        family: the kind of arm that was recognised, in words.
        method: the method that is tried first; never `auto`.
        exhaustive: whether `solve_all` gives all solutions, with no search and no joint held.
    """

    def __init__(
        self,
        arm: Arm,
        method: str = "auto",
        goal: str = "pose",
        position_tolerance: float = 1e-6,
        rotation_tolerance: float = 1e-6,
    ) -> None:
        if not isinstance(arm, Arm):
            raise InputError(f"arm must be an Arm, as from Arm.from_urdf(...), not {arm!r:.60}")
        self.arm = arm
        self.goal = as_choice(goal, "goal", GOALS)
        self.position_tolerance = as_positive(position_tolerance, "position_tolerance")
        self.rotation_tolerance = as_positive(rotation_tolerance, "rotation_tolerance")
        self._asked = as_choice(method, "method", METHODS)
        self._kind = recognise(arm)
        self.family = self._kind.description
        self.method = self._choose_method()
        self._has_spare_joints = spare_joints(goal_jacobians(arm, GOALS.index(goal))) > 0
        self.exhaustive = self.method == "analytic" and not self._has_spare_joints
        tolerances = self.position_tolerance, self.rotation_tolerance
        only_explains = method not in ("auto", "jacobian")
        self._problem = state_problem(arm, GOALS.index(goal), *tolerances, only_explains)
        self._seed_shape = (arm.dof,)
        self._lists_by_closed_form = self.method == "analytic" and (
            self.exhaustive or goal == "pose"
        )

    def solve(
        self,
        target: ArrayLike,
        seed: ArrayLike | None = None,
        *,
        branch: Iterable[str] | str | None = None,
        accept: Callable[[Array], Any] | None = None,
    ) -> IKResult:
        """The solution nearest to the seed, which defaults to `arm.home`.

        `branch` holds labels as from `branch(q)`, all or some. `accept` is shown other branches
        and other uses of spare joints, nearest first, until it returns true.
        """
        targets, seeds = self._request(target, seed)
        answers = np.zeros((1, Q + self.arm.dof))
        self._run(self._problem, targets, seeds, answers)
        if branch is None and accept is None:
            return IKResult(answers[0], self.arm)
        return self._filtered(answers[0], targets[0], seeds[0], branch, accept)

    def solve_all(
        self,
        target: ArrayLike,
        seed: ArrayLike | None = None,
        *,
        branch: Iterable[str] | str | None = None,
    ) -> Array:
        """(k, dof): each branch once, within the limits, nearest first. See `exhaustive`."""
        targets, seeds = self._request(target, seed)
        count = 0
        if self._lists_by_closed_form:
            found = np.empty((MOST_SOLUTIONS, self.arm.dof))
            work = np.empty(1, _WORK)
            count = solve_all_by_closed_form(
                self._geometry, self._problem, work, targets, seeds, found
            )
            if count == UNCHECKED:
                return self.solve_all(*self._checked(targets[0], seeds[0]), branch=branch)
        solutions = found[:count] if count else self._search(*self._checked(targets[0], seeds[0]))
        if not count and self._has_spare_joints:
            solutions = self._kind.branches.first_of_each(solutions)
        if branch is None:
            return solutions
        return solutions[self._kind.branches.match(solutions, self._kind.branches.checked(branch))]

    def solve_batch(
        self, targets: ArrayLike, seeds: ArrayLike | None = None, *, threads: int = 1
    ) -> IKBatch:
        """`solve` for each of (N, 4, 4) targets, from one seed or from (N, dof) seeds."""
        parts = round(as_number(threads, "threads", 1, _MOST_THREADS))
        poses = (
            targets
            if _is_plain(targets) and targets.shape[1:] == (4, 4)
            else as_poses(targets, "targets")
        )
        starts = np.empty((len(poses), self.arm.dof))
        starts[:] = (
            self._home
            if seeds is None
            else as_array(seeds, "seeds", starts.shape, self._seed_shape)
        )
        answers = np.zeros((len(poses), Q + self.arm.dof))
        if parts == 1:
            self._run(self._problem, poses, starts, answers)
        else:
            shares = (np.array_split(rows, 8 * parts) for rows in (poses, starts, answers))
            with ThreadPoolExecutor(parts) as pool:
                list(pool.map(partial(self._run, self._problem), *shares))
        return IKBatch(answers, self.arm)

    def track(self, targets: ArrayLike, start: ArrayLike, max_step: float = 0.5) -> IKBatch:
        """Follows (N, 4, 4) closely spaced targets from `start`, never leaving its branch.

        The answers end with the first failure. A move longer than `max_step` is `not_converged`.
        """
        poses, q = as_poses(targets, "targets"), as_array(start, "start", self._seed_shape)
        answers, limit = np.zeros((len(poses), Q + self.arm.dof)), as_positive(max_step, "max_step")
        count = follow_path(self._problem, np.empty(1, _WORK), poses, q, limit, answers)
        return IKBatch(answers[:count], self.arm)

    def branch(self, q: ArrayLike) -> Branch:
        """Labels such as ("shoulder_front", "elbow_up", "wrist_flipped"); fewer on some arms."""
        return self._kind.branches.labels(as_array(q, "q", self._seed_shape)[None])[0]

    def warm_up(self) -> None:
        """Compiles, or loads from the cache, every kernel that this solver can call."""
        q = self.arm.home
        target = self.arm.fk(q)
        self.solve_all(target, q)
        self.track([target], q)
        self.branch(q)
        self.solve(target, q, accept=lambda _: True)
        target[:3, 3] += 1e6  # a failure passes through every stage
        self.solve(target, q)

    def __reduce__(self) -> tuple[Any, ...]:
        tolerances = self.position_tolerance, self.rotation_tolerance
        return type(self), (self.arm, self._asked, self.goal, *tolerances)

    def __repr__(self) -> str:
        return f"<IKSolver {self.method}, goal {self.goal}: {self.family}>"

    def _choose_method(self) -> str:
        has_closed_form = self._kind.geometry is not None
        if self._asked == "analytic" and not has_closed_form:
            raise InputError(f'{self.arm.robot.name} has {self.family}; use method="auto"')
        if self._asked in ("fabrik", "ccd") and self.goal != "position":
            raise InputError(f'{self._asked} places only the tool\'s origin; use goal="position"')
        if self._asked != "auto":
            return self._asked
        # A closed form would have to invent an orientation, where descent moves the least.
        frees_a_wrist = self.arm.dof >= 6 and self.goal in ("position", "axis")
        return "analytic" if has_closed_form and not frees_a_wrist else "jacobian"

    @cached_property
    def _home(self) -> Array:
        return self.arm.home

    @cached_property
    def _geometry(self) -> Boxed:
        assert self._kind.geometry is not None
        return with_ranked_cuts(self._kind.geometry, self._problem, self.arm)

    @cached_property
    def _stages(self) -> list[Stage]:
        if self.method == "analytic":
            return [partial(solve_by_closed_form, self._geometry), solve_by_jacobian]
        if self.method == "jacobian":
            return [solve_by_jacobian]
        return [partial(solve_by_sweeps, METHODS.index(self.method)), solve_by_jacobian]

    def _request(self, target: Any, seed: Any) -> tuple[Array, Array]:
        """As a batch of one. Plain arrays pass as they are, and the kernel checks their values."""
        if seed is None:
            seed = self._home
        elif not (_is_plain(seed) and seed.shape == self._seed_shape):
            seed = as_array(seed, "seed", self._seed_shape)
        if not (_is_plain(target) and target.shape == (4, 4)):
            target = as_pose(target, "target")
        return target[None], seed[None]

    def _checked(self, target: Array, seed: Array) -> tuple[Array, Array]:
        return as_pose(target, "target"), as_array(seed, "seed")

    def _run(self, problem: Boxed, targets: Array, seeds: Array, answers: Array) -> None:
        work = np.empty(1, _WORK)
        for stage in self._stages:
            pending = stage(problem, work, targets, seeds, answers)
            if pending == UNCHECKED:
                answers[:] = 0.0
                as_array(seeds[0], "seed")
                self._run(problem, as_poses(targets, "target"), seeds, answers)
            if pending <= 0:
                return

    def _filtered(
        self,
        answer: Array,
        target: Array,
        seed: Array,
        branch: Iterable[str] | str | None,
        accept: Callable[[Array], Any] | None,
    ) -> IKResult:
        if accept is not None and not callable(accept):
            raise InputError(f"accept must be a function of q, not {accept!r:.60}")
        wanted = self._kind.branches.checked(branch)
        if answer[STATUS] != SOLVED:
            return IKResult(answer, self.arm)
        target, seed = self._checked(target, seed)
        off_branch = refused = 0
        for solutions in self._alternatives(answer[Q:], target, seed):
            on_branch = solutions[self._kind.branches.match(solutions, wanted)]
            off_branch += len(solutions) - len(on_branch)
            for q in on_branch:
                if accept is None or accept(q.copy()):
                    answer[Q:] = q
                    judge(self._problem, np.empty(1, _WORK), target, answer)
                    return IKResult(answer, self.arm)
                refused += 1
        answer[STATUS] = REJECTED
        return IKResult(answer, self.arm, rejection(wanted, off_branch, refused))

    def _alternatives(self, nearest: Array, target: Array, seed: Array) -> Iterator[Array]:
        """The nearest solution, and only if that will not do, the others."""
        yield nearest[None]
        others = [self.solve_all(target, seed)] if self._lists_by_closed_form else []
        if not self.exhaustive:
            others.append(self._search(target, seed))
        solutions = distinct_nearest_first(self._problem, np.vstack([nearest, *others]), seed)
        yield solutions[np.abs(solutions - nearest).max(axis=1) > SAME_JOINTS]

    def _search(self, target: Array, seed: Array) -> Array:
        """The distinct solutions from many starts, nearest first."""
        if not self.solve(target, seed).success:
            return np.empty((0, self.arm.dof))
        problem = self._problem.copy()
        problem["precision"] = POLISHED
        starts = spread_starts(problem, seed)
        answers = np.zeros((len(starts), Q + self.arm.dof))
        self._run(problem, np.tile(target, (len(starts), 1, 1)), starts, answers)
        found = IKBatch(answers[answers[:, STATUS] == SOLVED], self.arm)
        worst = np.inf
        if self.goal == "position_first":
            worst = found.rotation_error.min(initial=np.inf) + SAME_ROTATION_ERROR
        return distinct_nearest_first(problem, found.q[found.rotation_error <= worst], seed)


def _is_plain(value: Any) -> TypeGuard[Array]:
    """Whether a kernel can read it as it is."""
    return type(value) is np.ndarray and value.dtype is _FLOAT and value.flags.carray
