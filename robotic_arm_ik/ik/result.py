"""The results of a solver. They are views of the kernels' answers, and make text on demand."""

import math
import operator
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik.common.answers import (
    BLOCKING_JOINT,
    CAUSE,
    JOINT_LIMIT,
    METHOD,
    METHODS,
    NEEDED_VALUE,
    NOT_CONVERGED,
    OUT_OF_REACH,
    POSITION_ERROR,
    REJECTED,
    ROTATION_ERROR,
    SOLVED,
    STATUS,
    THE_ORIENTATION,
    THE_POSITION,
    Q,
)
from robotic_arm_ik.model.arm import Arm

_NEGLIGIBLE_ANGLE = 1e-6
_STATUSES = {
    SOLVED: Status.SOLVED,
    OUT_OF_REACH: Status.OUT_OF_REACH,
    JOINT_LIMIT: Status.JOINT_LIMIT,
    NOT_CONVERGED: Status.NOT_CONVERGED,
    REJECTED: Status.REJECTED,
}
_STATUS_TEXTS = np.array([str(_STATUSES.get(code, "")) for code in range(max(_STATUSES) + 1)])


class IKResult:
    """The answer for one target. It is true if the target was met. Only `IKSolver` makes these.

    Args:
        answer: The row that the kernels wrote.
        arm: The arm that it is for.
        reason: A message to give in place of the usual one.
    """

    __slots__ = ("_answer", "_arm", "_reason")

    def __init__(self, answer: Array, arm: Arm, reason: str = "") -> None:
        self._answer = answer
        self._arm = arm
        self._reason = reason

    @property
    def success(self) -> bool:
        """Whether `q` meets the goal within the tolerances and the joint limits."""
        return self._answer.item(STATUS) == SOLVED

    @property
    def status(self) -> Status:
        """One of solved, out_of_reach, joint_limit, not_converged and rejected."""
        return _STATUSES[int(self._answer.item(STATUS))]

    @property
    def q(self) -> Array:
        """The solution, of shape (dof,), or else the closest configuration within the limits."""
        return self._answer[Q:]

    @property
    def position_error(self) -> float:
        """The distance of the tool at `q` from the target, in m."""
        return self._answer.item(POSITION_ERROR)

    @property
    def rotation_error(self) -> float:
        """The orientation error in rad: of the z axis for the goal `axis`, 0 for `position`."""
        return self._answer.item(ROTATION_ERROR)

    @property
    def method(self) -> str:
        """The method that gave the answer. It is never "auto"."""
        return METHODS[int(self._answer[METHOD])]

    @property
    def message(self) -> str:
        """The outcome and its cause, in words."""
        status, tilt = self._answer[STATUS], f"{math.degrees(self.rotation_error):.3g}°"
        gap = f"{round(self.position_error, 9):.4g} m"
        if self.rotation_error > _NEGLIGIBLE_ANGLE:
            gap += f" and {tilt}"
        if self._reason:
            return self._reason
        if status == SOLVED:
            rest = (
                f"; the orientation is {tilt} off"
                if self.rotation_error > _NEGLIGIBLE_ANGLE
                else ""
            )
            return f"solved by the {self.method} method{rest}"
        if status == OUT_OF_REACH:
            return self._describe_reach(gap)
        if status == JOINT_LIMIT:
            return f"{self._describe_blocking_joint()}; within the limits the tool stays {gap} away"
        return f"the {self.method} method did not converge; it came within {gap}"

    def _describe_reach(self, gap: str) -> str:
        x, y, z = self._arm.fk(self.q)[:3, 3].round(4) + 0.0
        place = f"({x:g}, {y:g}, {z:g}) in {self._arm.base}"
        if self._answer[CAUSE] == THE_POSITION:
            return (
                f"out of reach: the tool comes no closer than {self.position_error:.4g} m to the "
                f"target's position; the nearest position reached is {place}"
            )
        nearest = f"the target is {gap} from the nearest pose reached, which is at {place}"
        if self._answer[CAUSE] == THE_ORIENTATION:
            return f"out of reach: {nearest}; its position can be reached in another orientation"
        return f"out of reach: {nearest}"

    def _describe_blocking_joint(self) -> str:
        joint, needed = int(self._answer[BLOCKING_JOINT]), self._answer[NEEDED_VALUE]
        lower, upper = self._arm.limits.lower[joint], self._arm.limits.upper[joint]
        side, limit = ("lower", lower) if needed < lower else ("upper", upper)
        return (
            f"blocked by the {side} limit of {self._arm.joint_names[joint]}, {limit:.5g}: "
            f"it would need {needed:.5g}"
        )

    def __bool__(self) -> bool:
        return self.success

    def __repr__(self) -> str:
        return f"<IKResult {self.status}, q={self.q.round(4).tolist()}: {self.message}>"


class IKBatch:
    """The results for N targets, as arrays. Index it, or loop over it, to get each `IKResult`.

    Args:
        answers: The N rows that the kernels wrote.
        arm: The arm that they are for.

    Attributes:
        success: Booleans of shape (N,).
        q: Joint values of shape (N, dof).
        position_error: Distances of shape (N,), in m.
        rotation_error: Angles of shape (N,), in rad.
    """

    def __init__(self, answers: Array, arm: Arm) -> None:
        self._answers = answers
        self._arm = arm
        self.success: BoolArray = answers[:, STATUS] == SOLVED
        self.q = answers[:, Q:]
        self.position_error = answers[:, POSITION_ERROR]
        self.rotation_error = answers[:, ROTATION_ERROR]

    @cached_property
    def status(self) -> NDArray[np.str_]:
        """The statuses, as strings of shape (N,)."""
        return _STATUS_TEXTS[self._answers[:, STATUS].astype(int)]

    @cached_property
    def method(self) -> NDArray[np.str_]:
        """The methods that gave the answers, as strings of shape (N,)."""
        return np.array(METHODS)[self._answers[:, METHOD].astype(int)]

    def __len__(self) -> int:
        return len(self._answers)

    def __getitem__(self, index: int) -> IKResult:
        return IKResult(self._answers[operator.index(index)], self._arm)

    def __iter__(self) -> Iterator[IKResult]:
        return (IKResult(answer, self._arm) for answer in self._answers)

    def __repr__(self) -> str:
        return f"<IKBatch: {self.success.sum()} of {len(self)} solved>"


def describe_rejection(branch: tuple[str, ...], off_branch: int, refused: int) -> str:
    """Return the message for a target that can be met, but by no solution that was accepted."""
    causes = [f"{off_branch} not on the branch {', '.join(branch)}"] if off_branch else []
    causes += [f"{refused} refused by the filter"] if refused else []
    return f"the target can be reached, but every solution was rejected: {'; '.join(causes)}"
