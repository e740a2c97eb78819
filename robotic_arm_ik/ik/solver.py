"""`IKSolver`, which checks and converts input, runs a method, and wraps its answers."""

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
from robotic_arm_ik.ik.branches import Branch
from robotic_arm_ik.ik.common.answers import METHODS, REJECTED, SOLVED, STATUS, Q
from robotic_arm_ik.ik.common.problem import GOALS, SCRATCH
from robotic_arm_ik.ik.method import IKMethod
from robotic_arm_ik.ik.numerical.jacobian_method import update_errors
from robotic_arm_ik.ik.numerical.path_tracking import follow_path
from robotic_arm_ik.ik.problem_setup import DEFAULT_TOLERANCE
from robotic_arm_ik.ik.result import IKBatch, IKResult, describe_rejection
from robotic_arm_ik.model.arm import Arm

Labels = Iterable[str] | str | None
Filter = Callable[[Array], Any] | None

_ARRAY, _FLOAT = np.ndarray, np.dtype(np.float64)
_MAX_THREADS = 256


class IKSolver:
    """Finds joint values that put an arm's tool at a target. Threads may share one solver.

    Joint values are in rad, or in m for a prismatic joint. A target is the tool's (4, 4) pose in
    the base's frame. A target that cannot be met gives a result with a status, not an exception.

    Args:
        arm: The arm.
        method: "analytic", "jacobian", "fabrik" or "ccd". "auto" takes a closed form if the arm
            has one, and the Jacobian method otherwise.
        goal: What must be met: "pose", "position", "axis" (the position and the direction of z),
            or "position_first" (the position, and then the orientation as nearly as possible).
        position_tolerance: The largest position error of a solution, in m.
        rotation_tolerance: The largest orientation error of a solution, in rad. Above 1e-4, it is
            used to avoid a large move. On an arm of under six joints whose URDF has rounded
            angles, such as 1.5708, a tolerance from 1e-6 up counts as at least 1e-4.

    Attributes:
        family: The kind of arm that was recognised, in words.
        method: The method that is tried first. It is never "auto".
        exhaustive: Whether `solve_all` gives all solutions, with no search and no joint held.

    Raises:
        InputError: If a setting is unknown, or the method cannot serve this arm or this goal.

    Example:
        >>> arm = Arm.from_urdf("industrial_arm")
        >>> result = IKSolver(arm).solve(arm.fk(arm.home + 0.1))
        >>> print(result.status, np.allclose(result.q, arm.home + 0.1))
        solved True
    """

    def __init__(
        self,
        arm: Arm,
        method: str = "auto",
        goal: str = "pose",
        position_tolerance: float = DEFAULT_TOLERANCE,
        rotation_tolerance: float = DEFAULT_TOLERANCE,
    ) -> None:
        if not isinstance(arm, Arm):
            raise InputError(f"arm must be an Arm, as from Arm.from_urdf(...), not {arm!r:.60}")
        self.arm = arm
        self.goal = as_choice(goal, "goal", GOALS)
        self.position_tolerance = as_positive(position_tolerance, "position_tolerance")
        self.rotation_tolerance = as_positive(rotation_tolerance, "rotation_tolerance")
        tolerances = self.position_tolerance, self.rotation_tolerance
        self._method = IKMethod(arm, as_choice(method, "method", METHODS), goal, tolerances)
        self.family = self._method.structure.description
        self.method = self._method.name
        self.exhaustive = self._method.exhaustive
        self._branches = self._method.structure.branches
        self._q_shape, self._answer_shape = (arm.dof,), (1, Q + arm.dof)

    def solve(
        self,
        target: ArrayLike,
        seed: ArrayLike | None = None,
        *,
        branch: Labels = None,
        accept: Filter = None,
    ) -> IKResult:
        """Return the solution that is nearest to the seed.

        Args:
            target: The tool's (4, 4) pose.
            seed: Joint values of shape (dof,). By default `arm.default_seed`.
            branch: Labels that the solution must have: one, some or all of those from `branch`.
            accept: A function of joint values. It is shown the solutions, nearest first, until it
                returns true. On a redundant arm they include other values of the extra joints.

        Returns:
            The result. If it is no success, its `status` and `message` say why.

        Raises:
            InputError: If the target is no rigid transform, or another argument is not valid.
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
        """Return one solution for each branch, within the limits and nearest to the seed first.

        Where `exhaustive` is false, the solutions come from a search, which may miss some.

        Args:
            target: The tool's (4, 4) pose.
            seed: Joint values of shape (dof,). By default `arm.default_seed`.
            branch: Labels that the solutions must have, as for `solve`.

        Returns:
            Joint values of shape (k, dof). k is 0 if the target cannot be met.

        Raises:
            InputError: If the target is no rigid transform, or another argument is not valid.
        """
        target, seed = self._request(target, seed)
        solutions = self._method.all_solutions(target, seed)
        if branch is None:
            return solutions
        return solutions[self._branches.match(solutions, self._branches.checked(branch))]

    def solve_batch(
        self, targets: ArrayLike, seeds: ArrayLike | None = None, *, threads: int = 1
    ) -> IKBatch:
        """Solve many targets in one call, each as `solve` does.

        Args:
            targets: Poses of shape (N, 4, 4).
            seeds: One seed of shape (dof,), or one for each target. By default `arm.default_seed`.
            threads: How many threads share the work, from 1 to 256.

        Returns:
            The N results, in the order of the targets.

        Raises:
            InputError: If a target is no rigid transform, or another argument is not valid.
        """
        workers = round(as_number(threads, "threads", 1, _MAX_THREADS))
        if not (_is_kernel_ready(targets) and targets.shape[1:] == (4, 4)):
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
        """Follow closely spaced targets with the least joint motion, never changing branch.

        Args:
            targets: Poses of shape (N, 4, 4).
            start: The joint values before the first target, of shape (dof,).
            max_step: The longest move from one target to the next, as a Euclidean distance in
                joint values. A longer one has the status `not_converged`.

        Returns:
            The results, up to and including the first failure.

        Raises:
            InputError: If a target is no rigid transform, or another argument is not valid.
        """
        poses, q = as_poses(targets, "targets"), as_array(start, "start", self._q_shape)
        answers, limit = np.zeros((len(poses), Q + len(q))), as_positive(max_step, "max_step")
        count = follow_path(self._method.problem, SCRATCH.work, poses, q, limit, answers)
        return IKBatch(answers[:count], self.arm)

    def branch(self, q: ArrayLike) -> Branch:
        """Return the labels of the branch that a configuration is on.

        Args:
            q: Joint values of shape (dof,).

        Returns:
            Labels such as ("shoulder_front", "elbow_up", "wrist_flipped"). Some arms have fewer,
            or none.

        Raises:
            InputError: If `q` has another shape or is not finite.
        """
        return self._branches.labels(as_array(q, "q", self._q_shape)[None])[0]

    def warm_up(self) -> None:
        """Compile, or load from the cache, every kernel that this solver can call."""
        q = self.arm.default_seed
        target = self.arm.fk(q)
        self.solve(target, q, branch=self.branch(q))
        self.track([target], q)
        target[:3, 3] += 1e6  # a failure passes through every stage
        self.solve_all(target, q)

    def __reduce__(self) -> tuple[Any, ...]:
        tolerances = self.position_tolerance, self.rotation_tolerance
        return type(self), (self.arm, self._method.requested, self.goal, *tolerances)

    def __repr__(self) -> str:
        return f"<IKSolver {self.method}, goal {self.goal}: {self.family}>"

    @cached_property
    def _home(self) -> Array:
        return self.arm.default_seed

    def _request(self, target: Any, seed: Any) -> tuple[Array, Array]:
        """Convert a target and a seed. Plain arrays pass as they are: the kernels check them."""
        if seed is None:
            seed = self._home
        # This repeats `_is_kernel_ready`, because two calls would add 5% to a solve.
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
                    update_errors(self._method.problem, SCRATCH.work, as_pose(target), answer)
                    return IKResult(answer, self.arm)
                refused += 1
        answer[STATUS] = REJECTED
        return IKResult(answer, self.arm, describe_rejection(branch, off_branch, refused))


def _is_kernel_ready(value: Any) -> TypeGuard[Array]:
    """Whether a kernel can read it as it is."""
    return type(value) is np.ndarray and value.dtype is _FLOAT and value.flags.carray
