"""The status box's words, derived from the present state of the target and the arm alone."""

from dataclasses import dataclass
from enum import Enum

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.view.moves import Move
from robotic_arm_ik.view.target import Target


class Severity(Enum):
    OK = "ok"
    BUSY = "busy"
    ERROR = "error"


SEVERITY_COLORS = {
    Severity.OK: (47, 158, 98),
    Severity.BUSY: (43, 108, 176),
    Severity.ERROR: (214, 69, 80),
}


@dataclass(frozen=True)
class Notice:
    """The message in the status box."""

    severity: Severity
    headline: str
    text: str

    @classmethod
    def of(cls, outcome: Outcome) -> "Notice":
        headline = outcome.code.replace("_", " ")
        text = outcome.message.removeprefix(f"{headline}: ")
        severity = Severity.BUSY if outcome.state is State.ACCEPTED else Severity.ERROR
        return cls(severity, headline.capitalize(), text)


@dataclass(frozen=True)
class ViewState:
    """All that the status depends on. No field is about an earlier target."""

    target: Target
    move: Move | None  # the one on show
    answer: Outcome | None  # the backend's, to this target
    halt: Outcome | None  # why the arm takes no move at all
    servo: Outcome | None  # how the servo is doing, while it follows this target
    is_moving: bool  # for any reason
    is_on_target: bool
    is_replaying: bool
    is_remote: bool


def describe(state: ViewState) -> Notice:
    """The first of these cases that applies, from the most urgent to the least."""
    target, answer, timing = state.target, state.answer, _timing(state)
    if state.halt:
        return Notice.of(state.halt)
    if state.is_replaying:
        return Notice(Severity.BUSY, "Replay", timing)
    if state.servo and state.servo.code in (Status.SOLVED, Status.TOO_FAST):
        return Notice(Severity.OK, "Servo", state.servo.message)
    if state.servo:
        return Notice.of(state.servo)
    if answer and answer.state not in (State.ACCEPTED, State.SUCCEEDED):
        return Notice.of(answer)
    if target.refusal:
        return Notice.of(target.refusal)
    if target.is_sent:
        return Notice(Severity.BUSY, "Moving", _joined(target.solution, timing))
    if state.is_on_target and target.is_from_tool:
        return Notice(Severity.OK, "Ready", _joined("the target is on the tool", timing))
    if state.is_on_target:
        return Notice(Severity.OK, "Arrived", _joined(target.solution, timing))
    if state.is_moving:
        return Notice(Severity.BUSY, "Moving", "the arm is moving, but not for this target")
    return Notice(
        Severity.OK, "Preview", _joined(target.solution, timing, "press Move to go there")
    )


def _timing(state: ViewState) -> str:
    move = state.move
    if move is None:
        return ""
    if move.trajectory is None:
        return f"the last move is now blocked: {move.plan.message}"
    words = f"the {'detour' if move.is_detour else 'move'} takes {move.trajectory.duration:.2f} s"
    if move.compared and move.compared.trajectory:
        words += f", and {move.compared.trajectory.duration:.2f} s with {move.compared.profile}"
    if move.is_detour and state.is_remote and move is state.target.preview:
        words += ", but the nodes may take another route"
    return words


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))
