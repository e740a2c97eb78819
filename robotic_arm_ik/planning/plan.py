"""What a planner answers."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.collision.exact.contact import Contact

PlanStatus = Status  # its released name


class Slowdown(NamedTuple):
    """A stretch of a sequence on which the joints keep the tool below the speed asked for."""

    step: int  # the index of the move in which it is slowest
    start: float  # s
    end: float
    speed: float  # the lowest, in m/s
    pose: Array  # the tool's, there


@dataclass(frozen=True)
class Plan:
    """A trajectory in joint space, or the reason why there is none. It is true if it is solved.

    Attributes:
        status: `Status.SOLVED`, or the cause of the refusal. It equals its string, as "solved".
        message: The cause in words or, for a solved plan, any notes about it.
        trajectory: The move. A refused plan has none, unless a partial tool path was asked for.
        fraction: The share of a tool path, or of a sequence's moves, that can be done. Other plans
            have 1 or 0.
        contact: For a collision, the two bodies and where they touch.
        path: From `plan` and `find_path`, the waypoints (n, dof) from the start to the goal. The
            straight lines between them are free. The trajectory rounds their corners.
        step_ends: From `sequence`, when each move ends (n,), in s. A blended move ends in the
            middle of its blend.
        failed_step: From `sequence`, the index of the move that cannot be made.
        slowdowns: From `sequence`, the stretches on which a move's `speed` is not held.
    """

    status: Status
    message: str = ""
    trajectory: Trajectory | None = None
    fraction: float = 0.0
    contact: "Contact | None" = None
    path: Array | None = field(default=None, compare=False)
    step_ends: Array | None = field(default=None, compare=False)
    failed_step: int | None = None
    slowdowns: tuple[Slowdown, ...] = field(default=(), compare=False)

    @property
    def end(self) -> Array | None:
        """The joint values (dof,) at which the move ends, or None if there is no move."""
        if self.path is not None:
            return self.path[-1].copy()
        return None if self.trajectory is None else self.trajectory(self.trajectory.duration)

    @property
    def success(self) -> bool:
        """Whether the whole move can be made."""
        return self.status is Status.SOLVED

    def __bool__(self) -> bool:
        return self.success


def with_note(plan: Plan, note: str) -> Plan:
    """The plan with one more remark in its message."""
    return replace(plan, message="; ".join(filter(None, (plan.message, note))))
