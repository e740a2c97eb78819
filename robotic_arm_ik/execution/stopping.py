"""Brings the arm to rest: takes the steps that `stop_steps` chooses, until it is seen at rest."""

import logging
from dataclasses import replace

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution import commands, stop_steps
from robotic_arm_ik.execution.handover import Handover
from robotic_arm_ik.execution.playback.timeline import Timeline
from robotic_arm_ik.execution.state_machine import PendingStop, Phase, StateMachine
from robotic_arm_ik.execution.stop_steps import Step
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SHORTEST_LEAD, _LONGEST_LEAD = 0.005, 2.0  # s allowed for working out a stop
_ATTEMPTS = 3  # in one call
_MOST_STOP_COMMANDS = 4  # if these have not stopped the arm we say so, and go on trying
_UNSEEN = "neither joint states nor the controller's reports arrive"


def bring_to_rest(machine: StateMachine) -> None:
    """Takes the next steps toward rest, as far as they can be taken now."""
    for _ in range(_ATTEMPTS):
        if machine.ending is None:
            return
        with machine.transition() as now:
            ending, playback, planner = machine.ending, machine.playback, machine.planned_by
            step = None if ending is None else _next_step(machine, ending, now)
            if ending is None or step is None:
                return
            version, progress = playback.version, playback.progress
            lead = max(ending.lead, _SHORTEST_LEAD)
            if step is Step.BRAKE:
                assert progress is not None
                timeline, splice = progress.timeline, playback.earliest_splice(now + lead)
                if splice >= timeline.end:  # it ends by itself before we could change it
                    machine.enter(Phase.BRAKING)
                    return
        if isinstance(step, Trajectory):
            handover, curve = Handover(planner, version, step(0.0)), step
        else:
            handover = Handover.on(timeline, splice, planner, version)
            curve = _braking(machine, handover, timeline.state(splice, 2))
        if _send_stop(machine, ending, handover, curve):
            ending.lead = 0.0
            return
        if playback.version == version:
            ending.lead = min(2 * max(lead, machine.clock() - now), _LONGEST_LEAD)


def _braking(machine: StateMachine, handover: Handover, state: Array) -> Trajectory:
    try:
        return handover.planner.unscaled.brake(handover.start)
    except Exception:  # the arm must stop all the same
        logging.getLogger("robotic_arm_ik").exception("braking on the path has failed")
        return machine.monitor.coasting_to_rest(*state)


def _next_step(machine: StateMachine, ending: PendingStop, now: float) -> Step | Trajectory | None:
    """Goes through the phases that need no command. Returns the command that is due, if any."""
    playback, monitor = machine.playback, machine.monitor
    for _ in Phase:
        step: Step | Trajectory
        if machine.phase is Phase.STOPPING:
            is_urgent = bool(machine.latch)
            step = stop_steps.leave_curve(playback, monitor, now, ending.holds_at_arm, is_urgent)
        elif machine.phase is Phase.BRAKING:
            step = stop_steps.follow_braking(playback, monitor, now)
        else:
            step = stop_steps.confirm_rest(playback, monitor, now)
            _mind_the_time(machine, ending, step, now)
            is_hold = isinstance(step, Trajectory) and Timeline(step).stands_still
            if is_hold and ending.commands > _MOST_STOP_COMMANDS:
                step = Step.WAIT  # each further hold could lower a sagging arm
        if step is Step.BRAKE or isinstance(step, Trajectory):
            return step
        if step is Step.RETRY or step is Step.WATCH:
            machine.enter(Phase.STOPPING if step is Step.RETRY else Phase.WATCHING)
            continue
        if step is Step.AT_REST:
            if ending.trouble:
                rested = Outcome(State.STOPPED, Status.STOPPED, "the arm is at rest now")
                machine.statuses.put(machine.on_alert, rested)
            machine.finish(ending.outcome)
        elif step is Step.CANCEL or (step is Step.UNSEEN and not ending.trouble):
            commands.cancel(machine, now)
        if step is Step.UNSEEN:
            _report_trouble(machine, ending, _UNSEEN)
        break
    return None


def _mind_the_time(
    machine: StateMachine, ending: PendingStop, step: Step | Trajectory, now: float
) -> None:
    if ending.watched_since is None or now < ending.watched_since:
        ending.watched_since = now
    if step is not Step.AT_REST and now - ending.watched_since > machine.tolerances.arrival_timeout:
        _report_trouble(machine, ending, "it has not come to rest within arrival_timeout")


def _send_stop(
    machine: StateMachine, ending: PendingStop, handover: Handover, curve: Trajectory
) -> bool:
    """Returns False if another attempt is to follow at once."""
    try:
        command = commands.build(machine, handover, curve)
        with machine.transition() as now:
            if machine.ending is not ending:
                return True
            if command is None or not commands.commit(
                machine, handover, command, now, is_stop=True
            ):
                return False
            ending.holds_at_arm, ending.commands = False, ending.commands + 1
            machine.enter(Phase.BRAKING)
            if ending.commands > _MOST_STOP_COMMANDS:
                _report_trouble(machine, ending, "the controller does not follow our commands")
    except Exception as error:  # the guard's refusal, or a fault of ours
        with machine.transition() as now:
            if machine.ending is ending and ending.holds_at_arm:  # brake on the curve instead
                ending.holds_at_arm = False
                return False
            if machine.ending is ending:
                commands.cancel(machine, now)
                _report_trouble(machine, ending, str(error))
    return True


def _report_trouble(machine: StateMachine, ending: PendingStop, trouble: str) -> None:
    """Says once that the arm has not been seen at rest. Stopping goes on."""
    if ending.trouble:
        return
    ending.trouble, outcome = trouble, ending.outcome
    code = outcome.code if outcome.state is State.FAILED else Status.NOT_STOPPED
    words = f"{outcome.message}, and the arm may still be moving: {trouble}"
    failure = replace(outcome, state=State.FAILED, code=code, message=words)
    if machine.request is None:
        machine.statuses.put(machine.on_alert, replace(failure, code=Status.NOT_STOPPED))
    machine.tell(failure)
