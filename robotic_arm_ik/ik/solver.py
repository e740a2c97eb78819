"""The one solver. It checks and converts input, and wraps what the method answers."""

from collections.abc import Callable, Iterable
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
from robotic_arm_ik.ik.answers import METHODS, REJECTED, SOLVED, STATUS, Q
from robotic_arm_ik.ik.branches import Branch
from robotic_arm_ik.ik.jacobian import judge
from robotic_arm_ik.ik.method import Method
from robotic_arm_ik.ik.problem import GOALS, SCRATCH
from robotic_arm_ik.ik.result import IKBatch, IKResult, rejection
from robotic_arm_ik.ik.tracking import follow_path
from robotic_arm_ik.model.arm import Arm

Labels = Iterable[str] | str | None
Filter = Callable[[Array], Any] | None

_ARRAY, _FLOAT = np.ndarray, np.dtype(np.float64)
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
        tolerances = self.position_tolerance, self.rotation_tolerance
        self._method = Method(arm, as_choice(method, "method", METHODS), goal, tolerances)
        self.family = self._method.kind.description
        self.method = self._method.name
        self.exhaustive = self._method.exhaustive
        self._branches = self._method.kind.branches
        self._q_shape, self._answer_shape = (arm.dof,), (1, Q + arm.dof)

    def solve(
        self,
        target: ArrayLike,
        seed: ArrayLike | None = None,
        *,
        branch: Labels = None,
        accept: Filter = None,
    ) -> IKResult:
        """The solution nearest to the seed, which defaults to `arm.home`.

        `branch` holds labels as from `branch(q)`, all or some. `accept` is shown other branches
        and other uses of spare joints, nearest first, until it returns true.
        """
        target, seed = self._request(target, seed)
        labels = None if branch is None else self._branches.checked(branch)
        answers = np.zeros(self._answer_shape)
        self._method.answer(self._method.problem, target[None], seed[None], answers)
        if branch is None and accept is None:
            return IKResult(answers[0], self.arm)
        return self._filtered(answers[0], target, seed, labels or (), accept)

    def solve_all(
        self, target: ArrayLike, seed: ArrayLike | None = None, *, branch: Labels = None
    ) -> Array:
        """(k, dof): each branch once, within the limits, nearest first. See `exhaustive`."""
        target, seed = self._request(target, seed)
        solutions = self._method.all_solutions(target, seed)
        if branch is None:
            return solutions
        return solutions[self._branches.match(solutions, self._branches.checked(branch))]

    def solve_batch(
        self, targets: ArrayLike, seeds: ArrayLike | None = None, *, threads: int = 1
    ) -> IKBatch:
        """`solve` for each of (N, 4, 4) targets, from one seed or from (N, dof) seeds."""
        workers = round(as_number(threads, "threads", 1, _MOST_THREADS))
        if not (_is_plain(targets) and targets.shape[1:] == (4, 4)):
            targets = as_poses(targets, "targets")
        starts = np.empty((len(targets), self.arm.dof))
        given = self._home if seeds is None else seeds
        starts[:] = as_array(given, "seeds", starts.shape, self._q_shape)
        answers = np.zeros((len(targets), Q + self.arm.dof))
        answer = partial(self._method.answer, self._method.problem)
        if workers == 1:
            answer(targets, starts, answers)
        else:
            shares = (np.array_split(rows, 16 * workers) for rows in (targets, starts, answers))
            try:
                with ThreadPoolExecutor(workers) as pool:
                    list(pool.map(answer, *shares))
            except InputError:
                as_poses(targets, "targets")  # names the pose by its place in the whole batch
                raise
        return IKBatch(answers, self.arm)

    def track(self, targets: ArrayLike, start: ArrayLike, max_step: float = 0.5) -> IKBatch:
        """Follows (N, 4, 4) closely spaced targets from `start`, never leaving its branch.

        The answers end with the first failure. A move longer than `max_step` is `not_converged`.
        """
        poses, q = as_poses(targets, "targets"), as_array(start, "start", self._q_shape)
        answers, limit = np.zeros((len(poses), Q + len(q))), as_positive(max_step, "max_step")
        count = follow_path(self._method.problem, SCRATCH.work, poses, q, limit, answers)
        return IKBatch(answers[:count], self.arm)

    def branch(self, q: ArrayLike) -> Branch:
        """Labels such as ("shoulder_front", "elbow_up", "wrist_flipped"); fewer on some arms."""
        return self._branches.labels(as_array(q, "q", self._q_shape)[None])[0]

    def warm_up(self) -> None:
        """Compiles, or loads from the cache, every kernel that this solver can call."""
        q = self.arm.home
        target = self.arm.fk(q)
        self.solve(target, q, branch=self.branch(q))
        self.track([target], q)
        target[:3, 3] += 1e6  # a failure passes through every stage
        self.solve_all(target, q)

    def __reduce__(self) -> tuple[Any, ...]:
        tolerances = self.position_tolerance, self.rotation_tolerance
        return type(self), (self.arm, self._method.asked, self.goal, *tolerances)

    def __repr__(self) -> str:
        return f"<IKSolver {self.method}, goal {self.goal}: {self.family}>"

    @cached_property
    def _home(self) -> Array:
        return self.arm.home

    def _request(self, target: Any, seed: Any) -> tuple[Array, Array]:
        """Plain arrays pass as they are: compiled code checks their values before it uses them."""
        if seed is None:
            seed = self._home
        # Spelled out, since two more calls would be a twentieth of a solve.
        if (
            type(target) is type(seed) is _ARRAY
            and target.dtype is seed.dtype is _FLOAT
            and target.shape == (4, 4)
            and seed.shape == self._q_shape
            and target.flags.carray
            and seed.flags.carray
        ):
            return target, seed
        return as_pose(target, "target"), as_array(seed, "seed", self._q_shape)

    def _filtered(
        self, answer: Array, target: Array, seed: Array, branch: Branch, accept: Filter
    ) -> IKResult:
        if accept is not None and not callable(accept):
            raise InputError(f"accept must be a function of q, not {accept!r:.60}")
        if answer[STATUS] != SOLVED:
            return IKResult(answer, self.arm)
        off_branch = refused = 0
        for solutions in self._method.alternatives(answer[Q:], target, seed):
            on_branch = solutions[self._branches.match(solutions, branch)]
            off_branch += len(solutions) - len(on_branch)
            for q in on_branch:
                if accept is None or accept(q.copy()):
                    answer[Q:] = q
                    judge(self._method.problem, SCRATCH.work, as_pose(target), answer)
                    return IKResult(answer, self.arm)
                refused += 1
        answer[STATUS] = REJECTED
        return IKResult(answer, self.arm, rejection(branch, off_branch, refused))


def _is_plain(value: Any) -> TypeGuard[Array]:
    """Whether a kernel can read it as it is."""
    return type(value) is np.ndarray and value.dtype is _FLOAT and value.flags.carray
