"""Builds each command outside the lock, and commits it under the lock, through the guard."""

from typing import Any, NamedTuple

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.guard import CommandGuard
from robotic_arm_ik.execution.handover import Handover
from robotic_arm_ik.execution.outputs import Output, SetpointOutput, TrajectoryOutput
from robotic_arm_ik.execution.playback.playback import LONGEST_DELAY, EntryPoint
from robotic_arm_ik.execution.playback.timeline import Timeline
from robotic_arm_ik.execution.state_machine import Phase, StateMachine
from robotic_arm_ik.trajectory.points import controller_points
from robotic_arm_ik.trajectory.trajectory import Trajectory


class Command(NamedTuple):
    timeline: Timeline
    entry: Array  # the position at which the arm joins it
    message: Any = None  # for a controller
    is_stamped: bool = False
    took: float = 0.0  # s to build


def build(machine: StateMachine, handover: Handover, curve: Trajectory) -> Command | None:
    """Returns None if the command has changed since the handover."""
    playback, took = machine.playback, 0.0
    for _ in range(2):
        with machine.transition() as began:
            if playback.version != handover.version:
                return None
            is_blend = handover.splice is not None and not playback.streams
            entry = playback.entry(began + 2 * took) if is_blend else None
            present = playback.progress.time if playback.progress else 0.0
        command = _command(handover, curve, entry, present, machine.output, machine.guard)
        took = max(machine.clock() - began, 0.0)
        if entry is None:
            break
        with machine.transition() as now:  # sending takes about as long as building
            if playback.version != handover.version or playback.still_fits(entry, now + took):
                break
    return command._replace(took=took)


def _command(
    handover: Handover,
    curve: Trajectory,
    entry: EntryPoint | None,
    present: float,
    output: Output,
    guard: CommandGuard,
) -> Command:
    """`present` is the time on the running timeline. Raises a RefusalError for unsafe points."""
    if handover.timeline is None or handover.splice is None:
        timeline, present = Timeline(curve), 0.0
    else:
        timeline = handover.timeline.spliced(handover.splice, curve, present)
    if not isinstance(output, TrajectoryOutput):
        return Command(timeline, timeline.position(present))
    sent, stamp = (curve, 0.0) if entry is None else (timeline.rest(entry.time), entry.stamp)
    points = controller_points(sent, handover.planner.limits)
    guard.check_points(points)
    return Command(timeline, points.positions[0], output.build(sent, points, stamp), stamp != 0)


def commit(
    machine: StateMachine, handover: Handover, command: Command, now: float, is_stop: bool
) -> bool:
    """Sends a command, unless it is out of date. Raises a RefusalError if it is unsafe."""
    playback = machine.playback
    if playback.version != handover.version:
        return False
    if handover.splice is not None:
        # Sending takes about as long as building. A stop goes out even with less time to spare.
        spare = -LONGEST_DELAY / 2 if is_stop and not playback.streams else command.took
        if handover.splice < playback.earliest_splice(now + spare, handover.is_prompt):
            return False
    report = playback.reports.fresh(now)
    previous = playback.previous_command(now) if is_stop or machine.follows_a_curve else None
    age = abs(now - report.time) if report else 0.0
    arm = machine.monitor.measurement(now)
    machine.guard.check_position(command.entry, previous, age + command.took, arm, is_stop)
    if handover.splice is not None:
        playback.splice(command.timeline, now, command.is_stamped)
    else:
        is_unchanged = not is_stop and _already_holds(machine, command, now)
        playback.start(command.timeline, now)
        if is_unchanged:
            return True
    if playback.controller is not None:
        machine.commands.put(playback.controller.send, command.message)
    return True


def _already_holds(machine: StateMachine, command: Command, now: float) -> bool:
    """Whether the controller has finished a move of ours to where this one stands still."""
    playback, timeline = machine.playback, command.timeline
    report, ours = playback.reports.fresh(now), playback.last_goal
    if machine.is_active or timeline.end > 0 or report is None or ours is None:
        return False
    return max(machine.monitor.distance(q, timeline.goal) for q in (ours, report.reference)) < 1e-7


def send_setpoint(machine: StateMachine, q: Array, q_dot: Array, now: float) -> None:
    assert isinstance(machine.output, SetpointOutput)
    playback, arm = machine.playback, machine.monitor.measurement(now)
    machine.guard.check_position(q, playback.last_setpoint, 0.0, arm, machine.ending is not None)
    playback.last_setpoint, playback.sent_at = q, now
    machine.commands.put(machine.output.send_setpoint, q, q_dot)


def cancel(machine: StateMachine, now: float) -> None:
    """The last resort, which names no position: the controller holds, or the stream ends."""
    playback = machine.playback
    if playback.controller is not None:
        machine.commands.put(playback.controller.cancel)
        playback.cancelled(now)
    else:
        playback.last_goal = playback.last_setpoint
        playback.version += 1
    machine.enter(Phase.WATCHING)
