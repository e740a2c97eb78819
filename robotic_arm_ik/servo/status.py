"""What held a step of the servo back."""

from dataclasses import dataclass

from robotic_arm_ik.base.status import Status


@dataclass(frozen=True)
class ServoStatus:
    """What kept the arm from following its command. It is false if nothing did.

    Attributes:
        code: `solved`, `too_fast`, `singularity`, `joint_limit` or `collision`.
        message: The same in a sentence, which is also what the status prints as.
        joint: The name of the joint that is at a limit, or "".
        bodies: The names of the two bodies that would touch, or ().
    """

    code: Status = Status.SOLVED
    message: str = "the arm follows the command"
    joint: str = ""
    bodies: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.code is not Status.SOLVED

    def __str__(self) -> str:
        return self.message


def near_bodies(bodies: tuple[str, str]) -> ServoStatus:
    return ServoStatus(Status.COLLISION, f"{bodies[0]} is kept clear of {bodies[1]}", bodies=bodies)


def statuses_by_cause(joint_names: list[str]) -> list[list[ServoStatus]]:
    """Return the statuses for the causes in `state`, up to JOINT_LIMIT, and for each joint."""

    def for_all(status: ServoStatus) -> list[ServoStatus]:
        return [status] * len(joint_names)

    def for_each(code: Status, limit: str) -> list[ServoStatus]:
        return [ServoStatus(code, f"{name} is at its {limit} limit", name) for name in joint_names]

    return [
        for_all(ServoStatus()),
        for_each(Status.TOO_FAST, "acceleration or jerk"),
        for_each(Status.TOO_FAST, "velocity"),
        for_all(ServoStatus(Status.TOO_FAST, "the tool is at its speed limit")),
        for_all(ServoStatus(Status.SINGULARITY, "the arm is at or near a singularity")),
        for_each(Status.JOINT_LIMIT, "position"),
    ]
