"""Makes a blocked move safe before a new route is searched for.

The arm is sent a curve that carries on for a moment and then brakes short of the obstacle. So it
stops in time however long the search takes, and even if this process never gets another turn.
"""

from robotic_arm_ik.execution import commands
from robotic_arm_ik.execution.handover import Handover
from robotic_arm_ik.execution.playback.playback import ControllerStatus
from robotic_arm_ik.execution.state_machine import Phase, StateMachine
from robotic_arm_ik.planning.outcome import Outcome, RefusalError

LONGEST_CARRY_ON = 1.0  # s toward an obstacle, while the search runs

_LEAD = 0.03  # s allowed for working out the curve
# s in hand before the hardest stop must begin: to try at all, and to notice a lost command.
_SPARE_TO_TRY, _SPARE_TO_NOTICE = 0.1, 0.2


def stop_short(machine: StateMachine, version: int, contact_time: float, outcome: Outcome) -> bool:
    """Shorten the running move. Returns False if there is no room, and the arm must brake now.

    While the controller's next reports are awaited, it does nothing and returns True: braking
    too would have to wait for them.

    Args:
        machine: Its `blockage` becomes the outcome, and its `on_blocked` is called.
        version: Of the command that is blocked.
        contact_time: When that would touch the obstacle, in s on its timeline.
        outcome: What the request is told if the arm comes to rest there.
    """
    playback, planner = machine.playback, machine.planned_by
    with machine.transition() as now:
        progress = playback.progress
        if progress is None or playback.version != version or planner.scene is None:
            return False
        status = playback.controller_status(now)
        if status is ControllerStatus.PENDING:
            return True
        if not playback.can_splice or status is not ControllerStatus.CLEAR:
            return False
        timeline, present = progress.timeline, progress.time_at(now)
        earliest = playback.earliest_splice(now + _LEAD)
    rest = timeline.rest(present)
    last_moment = contact_time - planner.unscaled.brake(rest).duration
    if last_moment < max(present + _SPARE_TO_TRY, earliest):
        return False

    # This braking keeps the move's own limits, so that a detour can blend out of it.
    room = contact_time - earliest - planner.brake(rest).duration / 2
    latest = min(earliest + min(room / 2, LONGEST_CARRY_ON), last_moment - _SPARE_TO_NOTICE)
    for splice in (latest, earliest) if latest > earliest else (earliest,):
        handover = Handover.on(timeline, splice, planner, version)
        braking = planner.brake(handover.start)
        if planner.scene.sweep(braking.breakpoints, braking.coefficients) is None:
            break
    else:
        return False
    try:
        command = commands.build(machine, handover, braking)
        with machine.transition() as now:
            if command is None or machine.phase is not Phase.MOVING:
                return False
            if not commands.commit(machine, handover, command, now, is_stop=False):
                return False
            machine.blockage = outcome
            machine.statuses.put(machine.on_blocked)
    except (RefusalError, ValueError):
        return False
    return True
