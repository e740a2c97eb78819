"""What to do next to bring the arm to rest.

Each function looks only at how things stand, never at what was tried, and the executor asks again
on every tick. So a command that is lost, or feedback that comes back, needs no case of its own.
"""

from enum import Enum, auto

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.playback.playback import ControllerStatus, Playback
from robotic_arm_ik.execution.playback.progress import Progress
from robotic_arm_ik.execution.playback.reports import Report
from robotic_arm_ik.execution.tracking import TrackingMonitor
from robotic_arm_ik.execution.watchdog import is_over
from robotic_arm_ik.trajectory.trajectory import Trajectory

_HALTED = 0.02  # a controller's rate below which the arm stands still
_TAKES_EFFECT = 0.15  # s after which a command that shows no effect is taken to be lost
_QUIET = 0.15  # s without a report, after which progress is only a guess
_STUCK = 1.5  # s without an advance, which no rate above _HALTED explains
_HOLD_TIME = 0.05  # s
_STANDING = 1e-3  # rad/s
_SAME_PLACE = 1e-5  # rad


class Step(Enum):
    """A Trajectory is a step too: it is sent in place of whatever runs."""

    WAIT = auto()
    BRAKE = auto()  # along the running curve
    CANCEL = auto()  # the controller is to hold by itself
    RETRY = auto()  # a curve of ours still runs, so choose again how to leave it
    WATCH = auto()  # no curve of ours says any more where the arm should be
    UNSEEN = auto()  # where the arm is cannot be told, so any position sent could be a jump
    AT_REST = auto()


def leave_curve(
    playback: Playback, monitor: TrackingMonitor, now: float, at_arm: bool, is_urgent: bool
) -> Step | Trajectory:
    """Chooses how to end the running curve.

    `at_arm` holds where the arm is, so that it neither pushes on nor springs forward once it is
    freed. `is_urgent` brakes even from a report that is some tenths of a second old.
    """
    progress, status = playback.progress, playback.controller_status(now)
    assert progress is not None
    if not playback.can_splice:
        return Step.CANCEL
    present = monitor.present(now)
    if at_arm and present is not None:
        commanded = playback.next_command(now)
        is_near = monitor.starts_near(commanded, present)
        return _hold(commanded if is_near else monitor.holdable(present))
    if status is ControllerStatus.PENDING:
        return Step.WAIT
    if status is ControllerStatus.FOREIGN:
        return Step.WATCH
    progress.revert()
    if status is ControllerStatus.SILENT:
        # The curve counts only if the measured joints bear out that the controller has gone on.
        expected = progress.timeline.position(progress.time_at(now))
        limit = monitor.tolerances.tracking_tolerance / 3
        if present is None or monitor.distance(present, expected) > limit:
            return Step.WATCH
        progress.is_reported = progress.awaits_report = False
        playback.update(now)
    elif present is None and not is_urgent and now - progress.updated > _QUIET:
        return Step.WAIT
    if progress.finished:
        return Step.WATCH
    if progress.rate < _HALTED:  # braking would resume when the slider is raised
        return _hold(playback.next_command(now))
    return Step.BRAKE


def follow_braking(playback: Playback, monitor: TrackingMonitor, now: float) -> Step:
    """Checks that a curve which brakes or holds is taking effect."""
    progress, status = playback.progress, playback.controller_status(now)
    assert progress is not None
    if status is ControllerStatus.SILENT:
        return Step.WATCH
    if status is ControllerStatus.DIVERGED and (report := playback.reports.fresh(now)):
        # Braking keeps to the path, so it can look like the old curve under a falling slider.
        # To brake anew from that curve would speed the arm up.
        if monitor.distance(report.reference, progress.timeline.goal) < _SAME_PLACE:
            return Step.WATCH
        # The last rates stay as they are once the reference stands still.
        if progress.is_slowing and now - playback.sent_at < _STUCK:
            return Step.WAIT
    if status in (ControllerStatus.DIVERGED, ControllerStatus.FOREIGN):
        return Step.WAIT if 0 <= now - playback.sent_at < _TAKES_EFFECT else Step.RETRY
    is_stuck = now - max(progress.last_advance, playback.sent_at) > _STUCK
    if is_stuck or is_over(progress, monitor, now):
        return Step.WATCH
    is_halted = progress.rate < _HALTED and now - progress.last_advance > _TAKES_EFFECT
    return Step.RETRY if is_halted else Step.WAIT


def confirm_rest(playback: Playback, monitor: TrackingMonitor, now: float) -> Step | Trajectory:
    """Looks for the arm at rest, with nothing left that could move it later."""
    is_measured = monitor.measurement(now) is not None
    is_moving = is_measured and monitor.is_moving()
    is_due = not 0 <= now - playback.sent_at < _TAKES_EFFECT
    if playback.can_splice and not playback.streams and (report := playback.reports.fresh(now)):
        return _by_reports(playback, monitor, report, now, is_due, is_moving)
    if not is_measured:
        return Step.UNSEEN
    if not is_due:
        return Step.WAIT
    if playback.streams:
        return Step.WAIT if is_moving else Step.AT_REST
    if not playback.can_splice:
        return Step.CANCEL if is_moving else Step.AT_REST
    progress, ours = playback.progress, playback.last_goal
    present, tolerance = monitor.present(now), monitor.tolerances.tracking_tolerance
    if present is None:
        return Step.WAIT
    is_near_ours = ours is not None and monitor.distance(present, ours) <= tolerance
    if not is_moving and is_near_ours and (progress is None or progress.finished):
        if progress is None or not _may_have_been_lost(progress, monitor, present, now):
            return Step.AT_REST
        if monitor.starts_near(progress.timeline.goal, present):
            return _hold(progress.timeline.goal)
    if not is_moving:  # a curve may only be paused, turning back, or too slow to see
        return _hold(monitor.holdable(present))
    if is_near_ours:
        return Step.WAIT
    return monitor.coasting_to_rest(present, monitor.velocities())


def _may_have_been_lost(
    progress: Progress, monitor: TrackingMonitor, present: Array, now: float
) -> bool:
    """Whether a curve that braking was to replace explains the arm about as well.

    An arm that has barely started is too slow to be seen moving.
    """
    miss = monitor.distance(present, progress.timeline.goal) + monitor.tolerances.start_tolerance
    return any(monitor.distance(present, q) <= miss for q in progress.positions_if_lost(now))


def _by_reports(
    playback: Playback,
    monitor: TrackingMonitor,
    report: Report,
    now: float,
    is_due: bool,
    is_moving: bool,
) -> Step | Trajectory:
    velocity, ours, progress = playback.reports.velocity(), playback.last_goal, playback.progress
    if velocity is None or abs(now - report.time) > _QUIET:
        return Step.WAIT
    if playback.was_stamped and progress is not None and progress.jumped_at is not None:
        ours = None  # the stamp may now lie in the future, and the curve be yet to run
    is_standing = monitor.distance(velocity, 0.0) < _STANDING
    if ours is not None and monitor.distance(report.reference, ours) < _SAME_PLACE:
        # At first, a slow move that runs on after a lost stop looks like rest.
        is_clear = is_due or progress is None or progress.has_been_seen_moving
        return Step.AT_REST if is_standing and is_clear and not is_moving else Step.WAIT
    if not is_due:
        return Step.WAIT
    if is_standing and _has_held(playback, monitor, report):
        return Step.WAIT if is_moving else Step.AT_REST
    if is_standing:  # it may only be paused
        return _hold(report.reference if report.command is None else report.command)
    if progress is not None and progress.followed and progress.time < progress.followed.end:
        return Step.RETRY
    ahead = playback.expected_pickup(now) - report.time
    return monitor.coasting_to_rest(report.reference + velocity * ahead, velocity)


def _has_held(playback: Playback, monitor: TrackingMonitor, report: Report) -> bool:
    """Some controllers end each trajectory, a hold too, by holding the measured position."""
    ours, before = playback.last_goal, playback.reference_before_hold
    if ours is None or before is None or (report.reference == before).all():
        return False
    return monitor.distance(report.reference, ours) <= monitor.tolerances.arrival_tolerance


def _hold(q: Array) -> Trajectory:
    return Trajectory.hold(q, _HOLD_TIME)
