"""What a planner answers."""

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from robotic_arm_ik.trajectory.limit_check import Violation
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.collision.exact.contact import Contact, Hit


class PlanStatus(str, Enum):
    """IK's statuses, and the ways in which the move there can fail."""

    SOLVED = "solved"
    OUT_OF_REACH = "out_of_reach"
    JOINT_LIMIT = "joint_limit"
    NOT_CONVERGED = "not_converged"
    REJECTED = "rejected"
    COLLISION = "collision"
    TOO_FAST = "too_fast"  # a velocity, acceleration or jerk limit, at the times given
    SINGULARITY = "singularity"  # the joints would have to jump to keep the tool on its path
    START_MISMATCH = "start_mismatch"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Plan:
    """A trajectory in joint space, or why there is none.

    `fraction` is the share of a tool path that can be done; other plans have 1 or 0. A refused
    plan has no trajectory, unless the part that can be done was asked for.
    """

    status: PlanStatus
    message: str = ""
    trajectory: Trajectory | None = None
    fraction: float = 0.0
    contact: "Contact | None" = None

    @property
    def success(self) -> bool:
        return self.status is PlanStatus.SOLVED

    def __bool__(self) -> bool:
        return self.success


def broken_limit(violation: Violation) -> Plan:
    is_position = violation.quantity == "position"
    return Plan(PlanStatus.JOINT_LIMIT if is_position else PlanStatus.TOO_FAST, str(violation))


def blocked(hit: "Hit") -> Plan:
    contact = hit.contact
    message = f"{contact.first} would hit {contact.second} at {hit.time:.3f} s"
    return Plan(PlanStatus.COLLISION, message, contact=contact)
