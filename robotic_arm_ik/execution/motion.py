"""The state machine: submit, stop, resume, tick."""

import threading
import time
from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.checks import Checks
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.output import Output
from robotic_arm_ik.execution.playback import SILENT_AFTER, Playback
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.rules import Rules
from robotic_arm_ik.execution.watch import Action, judge
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for, required
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.points import controller_points
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SHORTEST_LEAD = 0.02  # s from the start of planning to the splice
_BRAKING_LEAD = 0.005  # s
_ATTEMPTS = 8
_HALTED = 0.02  # a controller's rate below which the arm stands still
_MOST_SPLICED_POINTS = 300  # more take so long to send that the arm would jump back
_HALTED_FOR = 0.15  # s
_PREEMPTED = Outcome(State.PREEMPTED, "preempted", "a new target took over")
_CLOCK_JUMP = Outcome(State.FAILED, "clock_jump", "the clock jumped back")


class Motion:
    """Owns the arm's motion. Any thread may call; planning holds no lock, so `stop` never waits.

    `clock` gives seconds on the joint states' clock. While `moving`, call `tick` at the stream's
    rate, or about 50 times a second for a controller.
    """

    def __init__(
        self,
        planner: Planner,
        joints: JointStates,
        output: Output,
        clock: Callable[[], float] = time.time,
        rules: Rules | None = None,
    ) -> None:
        self.joints = joints
        self.latch = ""  # why every request is refused until `resume`
        self.on_start: Callable[[], None] = lambda: None
        self.scene_problem: Callable[[], str] = lambda: ""  # why no move can be checked just now
        self._clock = clock
        self._playback = Playback(output, clock)
        self._lock = threading.Condition()  # reentrant; notified when a move ends
        self._request: Request | None = None
        self._ending: Outcome | None = None  # while braking: what is reported once at rest
        self._stops = 0
        self._checked_scene: int | None = None
        self.configure(planner, rules or Rules())

    def configure(self, planner: Planner, rules: Rules) -> None:
        """New settings for the same arm. A running move keeps its curve."""
        with self._lock:
            self.planner, self.rules = planner, rules
            self._checks = Checks(planner.arm, self.joints, rules, self._clock)

    @property
    def moving(self) -> bool:
        return self._playback.progress is not None

    @property
    def goal(self) -> Array | None:
        """Where the running move ends."""
        progress = self._playback.progress
        return None if progress is None else progress.goal

    def measured(self) -> Array:
        """The arm's joints. Refuses unless they are complete and fresh."""
        return self._checks.measured()

    def resting_command(self) -> Array:
        """Where a move would start now. Refuses if none could."""
        with self._lock:
            measured = self._require_ready(None, self._stops)
            return self._checks.start_at_rest(
                measured, self._playback.standing_command(), self._playback.last_goal
            )

    def repeat_command(self) -> None:
        """Streams one sample of an arm at rest, for a gripper that rides in the same message."""
        with self._lock:
            if not self.moving:
                self._playback.repeat(self.resting_command())

    def ticket(self) -> int:
        """Take one when a request arrives: a `stop` before it is submitted then refuses it."""
        return self._stops

    def submit(self, request: Request, ticket: int | None = None) -> None:
        """Plans in the caller's thread, then starts the move or blends into it.

        A refusal leaves a running move as it is.
        """
        ticket = self.ticket() if ticket is None else ticket
        lead = _SHORTEST_LEAD
        try:
            for _ in range(_ATTEMPTS):
                began = self._clock()
                if self._attempt(request, ticket, lead):
                    return
                lead = 2 * max(lead, self._clock() - began)
            raise RefusalError("arm_moving", "the arm kept moving away while the move was planned")
        except (RefusalError, ValueError) as error:
            request.tell(refusal_for(error))

    def _attempt(self, request: Request, ticket: int, lead: float) -> bool:
        """False if the arm had moved on by the time that the plan was ready."""
        playback = self._playback
        start: Array | Trajectory
        with self._lock:
            self._require_ready(request, ticket)
            edition, planner, progress = playback.edition, self.planner, playback.progress
            if progress is None:
                start = first = self.resting_command()
                splice = 0.0
            else:
                splice = playback.ahead(lead)
                first = progress.curve(splice)
                start = progress.rest(splice) if splice < progress.curve.duration else first
        revision = None if planner.scene is None else planner.scene.revision
        curve = self._usable(request.plan(planner, start), first)
        points = 0 if playback.output.streams else len(controller_points(curve, planner.limits)[0])
        with self._lock:
            measured = self._require_ready(request, ticket)
            if playback.edition != edition:
                return False
            if progress is None:
                if not self._checks.starts_near(first, measured):
                    return False
                playback.start(curve)
            elif points > _MOST_SPLICED_POINTS:
                self.brake(_PREEMPTED)
                self._lock.wait_for(lambda: playback.progress is not progress)
                return False
            elif splice < playback.ahead(0.0):
                return False
            else:
                playback.splice(splice, curve)
            self._adopt(request, curve)
            self._checked_scene = revision
        return True

    def _require_ready(self, request: Request | None, ticket: int) -> Array:
        if self.latch:
            raise RefusalError("latched", f"{self.latch}; call resume to move again")
        if ticket != self._stops or (request and request.cancelled):
            raise RefusalError("stopped", "stopped before the move began")
        scene = self.planner.scene
        if scene is not None and scene.unchecked_links and not self.rules.allow_unchecked_links:
            raise RefusalError(
                "unchecked_links",
                f"the collision meshes of {', '.join(scene.unchecked_links)} were not found; "
                "make them findable, or set allow_unchecked_links",
            )
        measured = self.measured()
        if problem := self._playback.output.problem():
            raise RefusalError("no_controller", problem)
        if problem := self.scene_problem():
            raise RefusalError("no_scene", problem)
        if not self._playback.output.splices and (self.moving or self._checks.is_moving()):
            raise RefusalError(
                "arm_moving", "move_group takes a move only from rest; wait, or stop"
            )
        return measured

    def _usable(self, plan: Plan, first: Array) -> Trajectory:
        curve = required(plan)
        if not np.isfinite(curve.coefficients).all() or not self._checks.starts_near(
            curve(0.0), first
        ):
            raise RefusalError("invalid_input", "the trajectory does not start where the arm is")
        return curve

    def _adopt(self, request: Request, curve: Trajectory) -> None:
        self._tell(self._ending or _PREEMPTED)
        self._request, request.trajectory = request, curve
        self.on_start()
        words, details = f"moving for {curve.duration:.2f} s", {"duration": f"{curve.duration:.6g}"}
        request.tell(Outcome(State.ACCEPTED, "solved", words, details=details))

    def stop(self, reason: str = "stop was called") -> None:
        """Brakes to rest within the limits, and latches."""
        with self._lock:
            self._stops += 1
            self.latch = reason
            if not self.moving:
                self._take_over()
            self.brake(Outcome(State.STOPPED, "stopped", reason))

    def resume(self) -> None:
        with self._lock:
            self.latch = ""

    def cancel(self, request: Request) -> None:
        """Ends one request, running or still being planned, without latching."""
        with self._lock:
            request.cancelled = True
            if request is self._request:
                self.brake(Outcome(State.STOPPED, "cancelled", "the move was cancelled"))

    def brake(self, outcome: Outcome) -> None:
        """Ends the running move, and reports `outcome` once the arm is at rest."""
        with self._lock:
            progress = self._playback.progress
            if progress is None or self._ending is not None:
                return
            self._ending = outcome
            splice = self._playback.ahead(_BRAKING_LEAD)
            if progress.rate < _HALTED or not self._playback.output.splices:
                self._hold_instead(outcome)
            elif splice < progress.curve.duration:
                self._playback.splice(splice, self.planner.unscaled.brake(progress.rest(splice)))

    def _hold_instead(self, outcome: Outcome) -> None:
        """Under a slider at zero, braking would resume when it is raised."""
        progress = self._playback.progress
        assert progress is not None
        self._playback.hold(progress.curve(progress.time))
        self._tell(outcome)

    def _take_over(self) -> None:
        """Makes a move that is not ours, such as one from before a restart, ours to brake."""
        if not self._playback.output.splices:
            self._playback.output.halt()
            return
        checks, ours, present = self._checks, self._playback.last_goal, self._checks.present()
        if self._playback.output.streams or present is None:
            return
        if not checks.is_moving():  # it may only be paused, or slow
            report = self._playback.fresh_report()
            if report and (ours is None or checks.distance(report.reference, ours) > 1e-6):
                self._playback.hold(report.reference)
        elif ours is None or checks.distance(present, ours) > self.rules.tracking_tolerance:
            self._playback.start(checks.coasting_to_rest(present))
            self._ending = Outcome(State.STOPPED, "stopped", self.latch)
            self.on_start()

    def controller_reported(self, reference: Array, stamp: float) -> None:
        if np.isfinite(reference).all():
            self._playback.report(reference, stamp)

    def controller_aborted(self, message: str) -> None:
        with self._lock:
            if self.moving:
                words = f"the controller aborted the move: {message}"
                failure = Outcome(State.FAILED, "controller_aborted", words)
                self._carry_out(Action.HOLD_AND_LATCH, failure)

    def controller_rejected(self, was_moving: bool) -> None:
        """The last curve was not taken. If it was to replace another, that one still runs."""
        message = "the controller rejected the trajectory; is it active, and for these joints?"
        with self._lock:
            if self.moving:
                action = Action.HOLD_AND_LATCH if was_moving else Action.FINISH
                state = State.FAILED if was_moving else State.REFUSED
                self._carry_out(action, Outcome(state, "controller_rejected", message))

    def tick(self) -> None:
        with self._lock:
            playback, now = self._playback, self._clock()
            playback.advance(now)
            if self._waits_after_a_clock_jump(now) or (progress := playback.progress) is None:
                return
            if self.rules.open_loop:
                q, q_dot = progress.curve.state(progress.time)[:2].tolist()
                self.joints.update(self.planner.arm.joint_names, q, q_dot, now, now)
            is_halted = progress.rate < _HALTED and now - progress.last_advance > _HALTED_FOR
            if self._ending is not None and is_halted and not progress.finished:
                self._hold_instead(self._ending)
            elif verdict := judge(playback, progress, self._checks, now):
                self._carry_out(*verdict)

    def _waits_after_a_clock_jump(self, now: float) -> bool:
        """Brakes as soon as a report on the new clock says where on its curve the arm is."""
        progress = self._playback.progress
        if progress is None or progress.jumped_at is None:
            return False
        if progress.reported and self._playback.fresh_report() is None:
            return now - progress.jumped_at < SILENT_AFTER
        progress.jumped_at = None
        if self._ending is not None and self._ending.code == "stale_joint_state":
            self._ending = _CLOCK_JUMP  # it reached the driver first
        self.brake(_CLOCK_JUMP)
        return False

    @property
    def scene_changed(self) -> bool:
        scene = self.planner.scene
        return scene is not None and scene.revision != self._checked_scene

    def watch_scene(self) -> None:
        """Checks the running move again if the obstacles have changed. May take a while."""
        with self._lock:
            scene, progress = self.planner.scene, self._playback.progress
            if scene is None or progress is None or not self.scene_changed:
                return
            request, revision, rest = self._request, scene.revision, progress.rest(progress.time)
        hit = scene.sweep(rest.breakpoints, rest.coefficients)
        with self._lock:
            if request is not self._request:
                return
            self._checked_scene = revision
            if hit is not None:
                words = f"{hit.contact.first} would hit {hit.contact.second} in {hit.time:.2f} s"
                self.brake(Outcome(State.STOPPED, "collision", words, [hit.contact]))

    def _carry_out(self, action: Action, outcome: Outcome) -> None:
        progress = self._playback.progress
        assert progress is not None
        if action is Action.BRAKE:
            self.brake(outcome)
            return
        if action is Action.HOLD_AND_LATCH:
            if not self.latch:
                self._ending = None  # the status must say why requests are now refused
            self._stops += 1
            self.latch = self.latch or outcome.message
            commanded = progress.curve(self._playback.ahead(0.0))
            self._playback.hold(self._checks.place_to_hold(commanded))
        elif action is Action.ABANDON:
            self._playback.abandon()
        else:
            self._playback.end()
        self._tell(self._ending or outcome)

    def _tell(self, outcome: Outcome) -> None:
        request = self._request
        self._request = self._ending = None
        self._lock.notify_all()
        if request is not None:
            request.tell(outcome)
