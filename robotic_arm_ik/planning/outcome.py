"""What comes of a request: its state, a status code and a message."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.collision.exact.contact import Contact


class State(str, Enum):
    ACCEPTED = "accepted"
    SUCCEEDED = "succeeded"
    REFUSED = "refused"
    PREEMPTED = "preempted"
    STOPPED = "stopped"
    FAILED = "failed"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Outcome:
    """Where a request stands: `code` says why for a program, `message` for a person."""

    state: State
    code: str  # a `Status`, unless it was read from a newer node
    message: str
    contacts: Sequence["Contact"] = ()  # what is in the way
    details: Mapping[str, str] = field(default_factory=dict)  # the further keys of a status

    @property
    def success(self) -> bool:
        return self.state is State.SUCCEEDED

    def __str__(self) -> str:
        return f"{self.state} ({self.code}): {self.message}"


class RefusalError(Exception):
    """Raised on the way to a move, to refuse it."""

    def __init__(self, code: Status, message: str, contacts: Sequence["Contact"] = ()) -> None:
        super().__init__(message)
        self.outcome = Outcome(State.REFUSED, code, message, contacts)

    def as_plan(self) -> Plan:
        """The refused plan, for a caller that answers with plans."""
        outcome = self.outcome
        return Plan(
            Status(outcome.code), outcome.message, contact=next(iter(outcome.contacts), None)
        )


def refusal_for(error: RefusalError | ValueError) -> Outcome:
    if isinstance(error, RefusalError):
        return error.outcome
    return Outcome(State.REFUSED, Status.INVALID_INPUT, str(error))


def trajectory_of(plan: Plan) -> Trajectory:
    """The plan's trajectory, or its refusal."""
    if not plan.success or plan.trajectory is None:
        raise RefusalError(plan.status, plan.message, [plan.contact] if plan.contact else [])
    return plan.trajectory
