"""The one owner of the arm's motion. `state_machine` has its phases.

A source of commands, `submission.submit` or `servoing.ServoSource`, asks for a `handover` and
answers with `take_over`. The one that took over last is the only one that runs. Stopping, the
watchdog and the guard are the same for every source.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import wraps

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution import commands
from robotic_arm_ik.execution.handover import Handover
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.outputs import Output
from robotic_arm_ik.execution.playback.playback import ControllerStatus
from robotic_arm_ik.execution.playback.timeline import Timeline
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.state_machine import Phase, StateMachine
from robotic_arm_ik.execution.stopping import bring_to_rest
from robotic_arm_ik.execution.stopping_short import stop_short
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.execution.watchdog import CLOCK_JUMP, Action, Verdict, Watchdog
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SAME_GOAL = 1e-9  # rad


def _brakes_on_error(
    check: Callable[["TrajectoryExecutor"], None],
) -> Callable[["TrajectoryExecutor"], None]:
    """A move must not run on when what watches it has failed."""

    @wraps(check)
    def guarded(executor: "TrajectoryExecutor") -> None:
        try:
            check(executor)
        except Exception as error:
            executor.brake(
                Outcome(State.FAILED, Status.INTERNAL_ERROR, f"internal error: {error!r}")
            )
            raise

    return guarded


class TrajectoryExecutor(StateMachine):
    """Sends the arm its commands, watches it, and stops it. Any thread may call.

    `clock` gives seconds on the joint states' clock. While `is_active`, call `tick` at the
    stream's rate, or about 50 times a second for a controller, always from the same thread.
    """

    def __init__(
        self,
        planner: Planner,
        joints: JointStates,
        output: Output,
        clock: Callable[[], float] = time.time,
        tolerances: ExecutionTolerances | None = None,
    ) -> None:
        super().__init__(planner, joints, output, clock, tolerances or ExecutionTolerances())
        self.scene_problem: Callable[[], str] = lambda: ""  # why no move can be checked just now
        self.being_planned: set[Request] = set()  # the servo leaves its curve alone meanwhile
        self.recent_lead = 0.0  # s that the last blends have needed for their planning
        self._watchdog, self._last_tick = Watchdog(), clock()
        self._checked_revision: int | None = None

    def warm_up(self) -> None:
        """Compiles or loads what watching and braking need, so that no stop waits for that."""
        planner = self.planner
        arm = planner.arm
        near = (arm.home + 0.05).clip(arm.limits.lower, arm.limits.upper)
        move = Planner(arm, profile=planner.profile).to_joints(near, arm.home).trajectory
        timeline = Timeline(move or Trajectory.hold(near))
        timeline.locate(near, 0.0, 0.0, timeline.end)
        planner.unscaled.brake(timeline.rest(timeline.end / 4))

    # What others may ask

    @property
    def goal(self) -> Array | None:
        """Where the running move ends, or will end once it has a new route."""
        if (request := self.request) is not None and self.is_blocked(request):
            return request.goal
        return self.playback.last_goal if self.is_moving else None

    @property
    def awaits_reports(self) -> bool:
        """Whether a blend should wait a moment, to learn where the controller is."""
        with self.transition() as now:
            if self.latch or not self.playback.can_splice or not self.follows_a_curve:
                return False
            status = self.playback.controller_status(now)
            return self.phase is Phase.STOPPING or status in (
                ControllerStatus.PENDING,
                ControllerStatus.DIVERGED,
            )

    def measured(self) -> Array:
        """Return the arm's joints, or raise a RefusalError unless they are complete and fresh."""
        return self.monitor.measured(self.clock())

    def resting_command(self) -> Array:
        """Return where a move from rest would start, or raise a RefusalError if none could."""
        obstacle = self._outside_refusal()
        with self.transition() as now:
            return self._start_at_rest(self._require_ready(None, obstacle, now), now)

    def repeat_command(self) -> None:
        """Streams one setpoint of an arm at rest, for a gripper that rides in the same message."""
        if self.is_moving:
            return
        version, q = self.playback.version, self.resting_command()
        with self.transition() as now:
            if version == self.playback.version:
                self.playback.last_goal, self.playback.last_setpoint = q, None
                commands.send_setpoint(self, q, np.zeros_like(q), now)
                self.playback.last_setpoint = None

    # Starting and blending

    def handover(self, request: Request, lead: float, is_prompt: bool = False) -> Handover | None:
        """Says from where a request can take over, if its curve is ready within `lead` seconds.

        Returns None if the arm is already on its way to the same goal: that move is now the
        request's, and nothing is sent. Raises a RefusalError if no move can start.
        """
        obstacle, planner = self._outside_refusal(), self.planner
        revision = None if planner.scene is None else planner.scene.revision
        with self.transition() as now:
            measured, playback = self._require_ready(request, obstacle, now), self.playback
            if not self.follows_a_curve:
                start = self._start_at_rest(measured, now)
                return Handover(planner, playback.version, start, revision=revision)
            progress = playback.progress
            assert progress is not None
            if self.phase is Phase.STOPPING or playback.controller_status(now) in (
                ControllerStatus.DIVERGED,
                ControllerStatus.SILENT,
            ):
                raise RefusalError(Status.ARM_MOVING, "the controller is not following our command")
            if self._is_repeat(request, planner):
                self.adopt(request, progress.timeline.rest(progress.time))
                return None
            if progress.finished:
                return Handover(
                    planner, playback.version, progress.timeline.goal, revision=revision
                )
            splice = playback.earliest_splice(now + lead, is_prompt)
            timeline, version = progress.timeline, playback.version
        return Handover.on(timeline, splice, planner, version, revision, is_prompt)

    def take_over(
        self, request: Request, handover: Handover, curve: Trajectory, is_reroute: bool = False
    ) -> bool:
        """Starts a request's curve. Returns False if the arm has moved on from the handover.

        With `is_reroute` the request is the running one, and must still be blocked.
        """
        command = commands.build(self, handover, curve)
        if command is None:
            return False
        obstacle = self._outside_refusal()
        with self.transition() as now:
            measured = self._require_ready(request, obstacle, now)
            if is_reroute and not self.is_blocked(request):
                return False
            is_from_rest = not self.follows_a_curve
            if is_from_rest and not self.monitor.starts_near(command.entry, measured):
                return False
            if self.phase is Phase.STOPPING or not commands.commit(
                self, handover, command, now, False
            ):
                return False
            # The stretch up to the splice counts as checked only if the move before was.
            is_checked = handover.splice is None or self._checked_revision == handover.revision
            self._checked_revision = handover.revision if is_checked else None
            self.planned_by, self._watchdog = handover.planner, Watchdog()
            self._last_tick = min(self._last_tick, now)
            if is_reroute:
                self.blockage, request.trajectory = None, curve
                self.statuses.put(request.on_reroute, curve)
            else:
                self.adopt(request, curve)
        return True

    def _outside_refusal(self) -> RefusalError | None:
        """Asks the output and the scene, so it must be called without the lock."""
        scene = self.planner.scene
        if (
            scene is not None
            and scene.unchecked_links
            and not self.tolerances.allow_unchecked_links
        ):
            return RefusalError(
                Status.UNCHECKED_LINKS,
                f"{', '.join(scene.unchecked_links)} cannot be checked for collisions: "
                f"{next(iter(scene.unchecked_links.values()))}. "
                "To move all the same, set allow_unchecked_links",
            )
        if problem := self.output.problem():
            return RefusalError(Status.NO_CONTROLLER, problem)
        if problem := self.scene_problem():
            return RefusalError(Status.NO_SCENE, problem)
        return None

    def _require_ready(
        self, request: Request | None, obstacle: RefusalError | None, now: float
    ) -> Array:
        self.require_unlatched()
        if request and (request.cancelled or request.stop_epoch not in (None, self.stop_epoch)):
            raise RefusalError(Status.STOPPED, "stopped before the move began")
        if request:  # without one, the setpoint may carry the very hand that moves
            self.require_turn()
        if obstacle is not None and obstacle.outcome.code is Status.UNCHECKED_LINKS:
            raise obstacle
        measured = self.monitor.measured(now)
        if obstacle is not None:
            raise obstacle
        if not self.playback.can_splice and (self.follows_a_curve or self.monitor.is_moving()):
            words = "move_group takes a move only from rest; wait, or stop"
            raise RefusalError(Status.ARM_MOVING, words)
        return measured

    def _start_at_rest(self, measured: Array, now: float) -> Array:
        playback = self.playback
        return self.monitor.start_at_rest(
            measured, playback.standing_command(now), playback.last_goal
        )

    def _is_repeat(self, request: Request, planner: Planner) -> bool:
        running = self.request
        if self.phase is not Phase.MOVING or planner is not self.planned_by or self.blockage:
            return False
        if running is None or running.goal is None or request.goal is None:
            return False
        return self.monitor.distance(request.goal, running.goal) <= _SAME_GOAL

    # Stopping

    def stop(self, reason: str = "stop was called") -> Outcome:
        """Latches, and brakes to rest within the limits. It waits for nothing.

        Returns how things stand. That is a failure if the arm cannot be seen, and so not braked.
        """
        with self.transition():
            self.stop_epoch += 1
            self.latch = reason
            self.end(Outcome(State.STOPPED, Status.STOPPED, reason))
            if self.phase is Phase.WATCHING and not self.playback.can_splice:
                commands.cancel(self, self.clock())
        if (other := self.other_group) is not None:
            other.stop(reason)
        bring_to_rest(self)
        ending = self.ending
        if ending is not None and ending.trouble:
            words = f"the arm may still be moving: {ending.trouble}; stopping goes on"
            return Outcome(State.FAILED, Status.NOT_STOPPED, words)
        words = "at rest" if ending is None and other is None else "braking to rest"
        return Outcome(State.SUCCEEDED, Status.STOPPED, f"{words}; call resume to move again")

    def resume(self) -> None:
        """Take requests again, after a stop or a failure that latched."""
        with self._lock:
            self.latch = ""

    def cancel(self, request: Request) -> None:
        """End one request without latching.

        Args:
            request: It may be running, or still being planned.
        """
        with self.transition():
            request.cancelled = True
            if request is self.request:
                self.end(Outcome(State.STOPPED, Status.CANCELLED, "the move was cancelled"))
        bring_to_rest(self)

    def brake(self, outcome: Outcome) -> None:
        """End the running move without latching.

        Args:
            outcome: What its request is told once the arm is at rest.
        """
        with self.transition():
            if self.phase is Phase.MOVING:
                self.end(outcome)
            elif not self.follows_a_curve:
                self.playback.version += 1  # a move that is about to start must ask again
        bring_to_rest(self)

    def give_up_route(self, request: Request, reason: str) -> None:
        """Brakes now, if this request still waits for a new route."""
        with self.transition():
            if request is self.request and (blockage := self.blockage) is not None:
                self.end(replace(blockage, message=f"{blockage.message}; no detour: {reason}"))
        bring_to_rest(self)

    def inherit(self, earlier: "TrajectoryExecutor") -> None:
        """Takes over the latch and the watch of the executor for an earlier description."""
        with self.transition():
            self.latch = earlier.latch
            if (ending := earlier.ending) is not None:
                self.ending = replace(ending)
                self.enter(Phase.WATCHING)

    # Feedback

    def controller_reported(
        self, reference: Array, stamp: float, command: Array | None = None
    ) -> None:
        """Takes the controller's reference and, if it gives one, its command. It takes no lock."""
        if all(map(math.isfinite, reference.tolist())):
            # A command further off is not the next point of the trajectory, whatever it is.
            if command is not None and not self.guard.is_one_step(reference, command):
                command = None
            now = self.clock()
            self.playback.reports.add(reference, command, stamp, now)
            self.joints.expect(self.planner.arm.joint_names, reference, now)

    def controller_aborted(self, message: str) -> None:
        """Hold the arm and latch, since the controller has given up the move.

        Args:
            message: The controller's reason.
        """
        words = f"the controller aborted the move: {message}"
        with self.transition():
            if self.follows_a_curve:
                self.fail(Outcome(State.FAILED, Status.CONTROLLER_ABORTED, words), True)
        bring_to_rest(self)

    def controller_rejected(self, was_moving: bool) -> None:
        """End the move, since the controller did not take the last trajectory.

        Args:
            was_moving: Whether that was to replace another one, which then still runs.
        """
        words = "the controller rejected the trajectory; is it active, and for these joints?"
        with self.transition() as now:
            playback, ending = self.playback, self.ending
            if not self.follows_a_curve or playback.progress is None:
                return
            if self.phase is Phase.MOVING and not was_moving:
                playback.last_goal = None
                self.finish(Outcome(State.REFUSED, Status.CONTROLLER_REJECTED, words))
            elif ending is None:
                self.fail(Outcome(State.FAILED, Status.CONTROLLER_REJECTED, words), False)
                if not playback.take_back():
                    commands.cancel(self, now)
            elif not was_moving and self.monitor.is_seen_at_rest(now):  # it is not active
                playback.last_goal = None
                self.finish(ending.outcome)
            elif ending.commands < 2 and not ending.has_failed and playback.take_back():
                self.enter(Phase.STOPPING)  # it may only have come too late
            else:
                commands.cancel(self, now)
        bring_to_rest(self)

    @_brakes_on_error
    def tick(self) -> None:
        """Streams the next setpoint, judges the move, and goes on with a stop."""
        scene_problem = self.scene_problem() if self.phase is Phase.MOVING else ""
        with self.transition() as now:
            progress, has_jumped = self.playback.progress, now < self._last_tick
            self._last_tick = now
            if progress is not None and has_jumped:
                self.playback.restart_clock(now)
                if self.ending and self.ending.outcome.code == Status.STALE_JOINT_STATE:
                    self.ending.outcome = CLOCK_JUMP  # it reached the driver first
            if progress is not None and not (
                progress.is_reported and self.playback.reports.fresh(now)
            ):
                commanded = progress.timeline.position(progress.time_at(now))
                self.joints.expect(self.planner.arm.joint_names, commanded, now)
            if progress is not None and self.follows_a_curve:
                if self.playback.streams:
                    self._stream(now)
                if scene_problem and self.phase is Phase.MOVING and not progress.finished:
                    self.end(Outcome(State.FAILED, Status.NO_SCENE, scene_problem))
                self._judge(now)
        bring_to_rest(self)

    def _stream(self, now: float) -> None:
        q, q_dot = self.playback.advance(now)
        names = self.planner.arm.joint_names
        if self.tolerances.open_loop:
            self.joints.update(names, q.tolist(), q_dot.tolist(), now, now)
        try:
            commands.send_setpoint(self, q, q_dot, now)
        except RefusalError as refusal:
            self.fail(replace(refusal.outcome, state=State.FAILED), False)
            commands.cancel(self, now)

    def _judge(self, now: float) -> None:
        ending = self.ending
        if not self.follows_a_curve or (ending is not None and ending.has_failed):
            return
        if self.blockage and self.playback.controller_status(now) is ControllerStatus.DIVERGED:
            self.end(self.blockage)  # the curve that stops short has not arrived
            return
        verdict: Verdict | None = self._watchdog.judge(self.playback, self.monitor, now)
        if verdict is None:
            return
        if verdict.outcome.code is Status.TRACKING_ERROR or (
            ending is None and verdict.action is Action.HOLD_AND_LATCH
        ):
            self.fail(verdict.outcome, holds_at_arm=True)
        elif ending is None and verdict.action is Action.BRAKE:
            self.end(verdict.outcome)
        elif ending is None:
            self.finish((verdict.outcome.success and self.blockage) or verdict.outcome)

    # Obstacles

    @property
    def scene_changed(self) -> bool:
        scene = self.planner.scene
        return scene is not None and scene.revision != self._checked_revision

    @_brakes_on_error
    def watch_scene(self) -> None:
        """Checks the running move again if the obstacles have changed. It may take a while."""
        scene = self.planner.scene
        if scene is None or self.phase is not Phase.MOVING or not self.scene_changed:
            return
        revision, playback = scene.revision, self.playback
        with self.transition():
            if playback.progress is None:
                return
            version, timeline, time = (
                playback.version,
                playback.progress.timeline,
                playback.progress.time,
            )
        rest = timeline.rest(time)
        hit = scene.sweep(rest.breakpoints, rest.coefficients)
        outcome, may_reroute = None, self.request is not None and self.request.search is not None
        if hit is not None:
            words = f"{hit.contact.first} would hit {hit.contact.second} in {hit.time:.2f} s"
            outcome = Outcome(State.STOPPED, Status.COLLISION, words, [hit.contact])
            if may_reroute and stop_short(self, version, time + hit.time, outcome):
                return  # the next tick checks again, and notes the revision
        with self.transition():
            if playback.version != version or self.phase is not Phase.MOVING:
                return
            self._checked_revision = revision
            if outcome is not None:
                self.end(outcome)
        bring_to_rest(self)
