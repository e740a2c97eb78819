"""Judges a running move, once a tick."""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from robotic_arm_ik.execution.checks import Checks
from robotic_arm_ik.execution.playback import Playback
from robotic_arm_ik.execution.progress import Progress
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State

_LOST = 0.15  # s without a report, after which progress is only a guess
_SETTLED = 0.3  # s without progress after which a move that is all but over counts as over


class Action(Enum):
    FINISH = auto()
    BRAKE = auto()
    ABANDON = auto()  # where the arm is cannot be told, so any position sent could be a jump
    HOLD_AND_LATCH = auto()


class Verdict(NamedTuple):
    action: Action
    outcome: Outcome


def judge(playback: Playback, progress: Progress, checks: Checks, now: float) -> Verdict | None:
    """None while all is well."""
    if progress.reported and playback.fresh_report() is None:
        progress.reported = False
        action = _without_reports(progress, checks, now)
        return _failure(action, "no_controller", "the controller stopped reporting")
    idle = now - progress.last_advance
    # Some controllers end by holding the measured position, which is just short of the goal.
    if not (progress.finished or (idle > _SETTLED and checks.nearly_over(progress))):
        progress.over_since = None
    elif progress.over_since is None:
        progress.over_since = now
    try:
        measured = checks.measured()
    except RefusalError as refusal:
        action = Action.BRAKE if progress.over_since is None else Action.FINISH
        if progress.reported and now - progress.updated > _LOST:
            action = Action.ABANDON
        return Verdict(action, replace(refusal.outcome, state=State.FAILED))
    stamp = playback.on_our_clock(checks.measured_at())
    if behind := checks.falling_behind(progress, measured, stamp):
        return _failure(Action.HOLD_AND_LATCH, "tracking_error", behind)
    if progress.over_since is not None:
        short, waited = checks.short_of(progress.goal, measured), now - progress.over_since
        if not short and (stamp > progress.over_since or waited > _SETTLED):
            return Verdict(Action.FINISH, Outcome(State.SUCCEEDED, "solved", "the arm has arrived"))
        if short and waited > checks.rules.arrival_timeout:
            return _failure(Action.HOLD_AND_LATCH, "not_arrived", short)
    elif idle > checks.rules.stall_timeout:
        words = f"the controller stalled for {idle:.1f} s; is its speed at 0?"
        return _failure(Action.HOLD_AND_LATCH, "stalled", words)
    return None


def _without_reports(progress: Progress, checks: Checks, now: float) -> Action:
    """Brakes only if the measured joints bear out that the controller has carried on."""
    present = checks.present()
    if present is None:
        return Action.ABANDON
    miss = checks.distance(present, progress.curve(progress.at(now)))
    return Action.BRAKE if miss < checks.rules.tracking_tolerance / 3 else Action.HOLD_AND_LATCH


def _failure(action: Action, code: str, message: str) -> Verdict:
    return Verdict(action, Outcome(State.FAILED, code, message))
