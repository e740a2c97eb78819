"""Judges a running move, once a tick."""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.playback.playback import ControllerStatus, Playback
from robotic_arm_ik.execution.playback.progress import Progress
from robotic_arm_ik.execution.playback.reports import SILENT_AFTER
from robotic_arm_ik.execution.tracking import TrackingMonitor
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State

CLOCK_JUMP = Outcome(State.FAILED, Status.CLOCK_JUMP, "the clock jumped back")

_ARRIVED = Outcome(State.SUCCEEDED, Status.SOLVED, "the arm has arrived")
_SETTLED = 0.3  # s without progress after which a move that is all but over counts as over


class Action(Enum):
    FINISH = auto()
    BRAKE = auto()
    HOLD_AND_LATCH = auto()


class Verdict(NamedTuple):
    action: Action
    outcome: Outcome


class Watchdog:
    """Watches one curve, from when it is sent until the arm has arrived."""

    def __init__(self) -> None:
        self._over_since: float | None = None

    def judge(self, playback: Playback, monitor: TrackingMonitor, now: float) -> Verdict | None:
        """Returns None while all is well."""
        progress, status = playback.progress, playback.controller_status(now)
        assert progress is not None
        if status is ControllerStatus.SILENT:
            return _failure(Action.BRAKE, Status.NO_CONTROLLER, "the controller stopped reporting")
        if progress.jumped_at is not None:
            return None if progress.awaits_report else Verdict(Action.BRAKE, CLOCK_JUMP)
        if status is ControllerStatus.DIVERGED and now - playback.sent_at > SILENT_AFTER:
            words = "the controller did not take the new trajectory, and went on with the old one"
            return _failure(Action.BRAKE, Status.CONTROLLER_REJECTED, words)
        if (
            status is ControllerStatus.FOREIGN
            and playback.was_stamped
            and now - playback.sent_at < SILENT_AFTER
        ):
            words = "the controller left a stamped trajectory; try stamp_trajectories:=false"
            return _failure(Action.BRAKE, Status.CONTROLLER_REJECTED, words)
        try:
            measured = monitor.measured(now)
        except RefusalError as refusal:
            return Verdict(Action.BRAKE, replace(refusal.outcome, state=State.FAILED))
        if behind := monitor.falling_behind(progress, measured):
            return _failure(Action.HOLD_AND_LATCH, Status.TRACKING_ERROR, behind)
        if status is ControllerStatus.DIVERGED:
            return None
        if not is_over(progress, monitor, now):
            self._over_since = None
            idle = now - progress.last_advance
            if idle <= monitor.tolerances.stall_timeout:
                return None
            words = f"the controller stalled for {idle:.1f} s; is its speed at 0?"
            return _failure(Action.HOLD_AND_LATCH, Status.STALLED, words)
        if self._over_since is None:
            self._over_since = now
        short, waited = monitor.short_of(progress.timeline.goal, measured), now - self._over_since
        if not short and (monitor.measured_at() > self._over_since or waited > _SETTLED):
            return Verdict(Action.FINISH, _ARRIVED)
        if short and waited > monitor.tolerances.arrival_timeout:
            return _failure(Action.HOLD_AND_LATCH, Status.NOT_ARRIVED, short)
        return None


def is_over(progress: Progress, monitor: TrackingMonitor, now: float) -> bool:
    """Some controllers end by holding the measured position, which is just short of the goal."""
    is_idle = now - progress.last_advance > _SETTLED
    return progress.finished or (is_idle and monitor.nearly_over(progress))


def _failure(action: Action, code: Status, message: str) -> Verdict:
    return Verdict(action, Outcome(State.FAILED, code, message))
