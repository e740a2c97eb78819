"""target_marker: a handle to drag the target by in RViz, the twists as arrows, and RViz itself."""

import sys
import time
from contextlib import suppress

import numpy as np
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.model import outline
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.planning.state_validator import StateValidator
from robotic_arm_ik.ros.client.async_client import AsyncClient
from robotic_arm_ik.ros.runtime.description import describe, watch_description
from robotic_arm_ik.ros.runtime.from_settings import solver_from_settings
from robotic_arm_ik.ros.runtime.node import LATCHED, SENSOR, ArmNode
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.runtime.process import run
from robotic_arm_ik.ros.rviz import marker_shapes
from robotic_arm_ik.ros.rviz.marker_server import MarkerServer
from robotic_arm_ik.ros.rviz.marker_shapes import Menu
from robotic_arm_ik.ros.rviz.marker_text import marker_text
from robotic_arm_ik.ros.rviz.window import RvizWindow

_TICK = 0.05  # s
_MAX_STATE_AGE = 0.5  # s without joint states, after which no twist is shown
_UNMOVED = 1e-5  # RViz keeps poses in single precision, and reports one on every click


class TargetMarker(ArmNode):
    """Previews the pose that the handle is dragged to, and sends it as a target when asked."""

    def __init__(self) -> None:
        super().__init__("target_marker")
        self._server = MarkerServer(self, "target_marker", self._on_feedback)
        self._client = AsyncClient(self, self._on_outcome, self._on_moved_by_others)
        self._previews = self.create_publisher(MarkerArray, "preview_markers", LATCHED)
        self._twists = self.create_publisher(MarkerArray, "twist_markers", LATCHED)
        self._window = RvizWindow(self)
        self._target: Array | None = None  # none until the arm is measured
        self._move_goal: Array | None = None  # where our running move ends
        self._problem: Outcome | None = None
        self._branch: tuple[str, ...] = ()  # the arm's, before this drag
        self._branch_change = ""  # in words, if the target has another
        self._appearance: tuple[object, ...] = ()
        self._is_sent = False  # whether the target on show went to the nodes
        self._is_dragged = self._is_drag_new = self._shows_twists = False
        watch_description(self, self._on_arm)

    def _on_arm(self, arm: Arm) -> None:
        self._solver = solver_from_settings(arm, self.settings)
        self._arm, self._joints, self._length = arm, JointStates(arm.robot), outline.length(arm)
        self._frame = self.settings.frame_prefix + arm.base
        self._target = self._move_goal = None
        self._server.erase()
        self._window.set_arm(arm)
        self._twists.publish(self._arrows(arm.default_seed, np.zeros(arm.dof)))
        if not self.ready:
            self.create_subscription(JointState, "joint_states", self._on_joint_state, SENSOR)
            self.create_timer(_TICK, self._tick, clock=self.steady_clock)
        mode = "moves the arm" if self.settings.live_drag else "only previews"
        self.announce_ready(f"{describe(arm)}; dragging {mode}")

    def apply(self, settings: Settings) -> None:
        self._solver = solver_from_settings(self._arm, settings)

    def wind_down(self) -> None:
        self._window.close()

    def _on_joint_state(self, state: JointState) -> None:
        """Timed by arrival: judging the stamps is for the nodes that move the arm."""
        self._joints.update(state.name, state.position, state.velocity, 0.0, time.monotonic())

    def _measured(self) -> Array:
        return self._joints.require(self._arm.joint_names, time.monotonic(), _MAX_STATE_AGE)

    def _tick(self) -> None:
        self._window.poll()
        try:
            q, q_dot = self._measured(), self._joints.velocities(self._arm.joint_names)
        except RefusalError:
            q, q_dot = self._arm.default_seed, np.zeros(self._arm.dof)
        else:
            if self._target is None:
                self._place(self._arm.fk(q))
        if self._shows_twists or q_dot.any():
            arrows = self._arrows(q, q_dot)
            shown = self._shows_twists
            self._shows_twists = any(arrow.action == Marker.ADD for arrow in arrows.markers)
            if shown or self._shows_twists:
                self._twists.publish(arrows)
        self._update_handle()

    def _arrows(self, q: Array, q_dot: Array) -> MarkerArray:
        """The body twist is the tool's twist along other axes, so its arrows are the same."""
        arm = self._arm
        twists = {
            "tool": (arm.fk(q)[:3, 3], arm.twist(q, q_dot, "aligned")),
            "spatial": (np.zeros(3), arm.twist(q, q_dot, "spatial")),
        }
        return marker_shapes.twist_arrows(self._frame, twists, self._length)

    def _place(self, target: Array) -> None:
        self._target, self._problem, self._appearance = target, None, ()
        self._branch_change = ""
        self._preview(None)
        self._update_handle()

    def _on_feedback(self, feedback: Feedback, pose: Array) -> None:
        event = feedback.event_type
        if event == Feedback.POSE_UPDATE:
            if self._target is not None and not np.allclose(pose, self._target, 0, _UNMOVED):
                self._set_target(pose, move=self.settings.live_drag)
        elif event in (Feedback.MOUSE_DOWN, Feedback.MOUSE_UP):
            self._is_dragged, self._is_drag_new = event == Feedback.MOUSE_DOWN, True
        elif event == Feedback.BUTTON_CLICK:
            self._set_target(pose, move=True)
        elif event == Feedback.MENU_SELECT:
            self._on_menu(feedback.menu_entry_id, pose)
        self._update_handle()

    def _on_menu(self, entry: int, pose: Array) -> None:
        if entry == Menu.MOVE_HERE:
            self._set_target(pose, move=True)
        elif entry == Menu.BACK_TO_THE_TOOL:
            self._target = None
        elif entry == Menu.LIVE_DRAG:
            self.set_parameters([Parameter("live_drag", value=not self.settings.live_drag)])
        elif entry == Menu.STOP:
            self._client.stop()
        elif entry == Menu.RESUME:
            self._client.resume()

    def _set_target(self, target: Array, move: bool) -> None:
        self._target, self._is_sent, q = target, move, None
        self._server.move(target)
        try:
            seed = self._measured() if self._move_goal is None else self._move_goal
            if self._is_drag_new or not self._is_dragged:
                self._branch, self._is_drag_new = self._solver.branch(seed), False
            # Any orientation will do for `position_first`: hardly any dragged one could be met.
            goal = PoseGoal(self._solver, target, np.inf, self.settings.allow_branch_change)
            q = goal.nearest_valid(StateValidator(self._arm.joint_names), seed).q
        except RefusalError as refusal:
            self._problem = refusal.outcome
        else:
            if not move:  # else ik_node's answer decides, which knows the obstacles too
                self._problem = None
        self._note_branch(q)
        self._preview(None if move else q)
        if move:
            self._move_goal = self._move_goal if q is None else q
            if q is not None and self._solver.goal == "position_first":
                target = self._arm.fk(q)
            self._client.send_pose(target, self._frame)

    def _note_branch(self, q: Array | None) -> None:
        labels = () if q is None else self._solver.branch(q)
        changed = [label.replace("_", " ") for label in labels if label not in self._branch]
        self._branch_change = " and ".join(changed)

    def _preview(self, q: Array | None) -> None:
        corners = None if q is None else outline.stick_figure(self._arm, q)
        self._previews.publish(marker_shapes.preview(self._frame, corners, self._length))

    def _on_outcome(self, outcome: Outcome) -> None:
        if outcome.state is not State.ACCEPTED:
            self._move_goal = None
        if outcome.success and self._is_sent and outcome.code != Status.RESUME:
            with suppress(RefusalError):  # among obstacles, ik_node may have taken another branch
                self._note_branch(self._measured())
        is_problem = outcome.state in (State.REFUSED, State.STOPPED, State.FAILED)
        if is_problem or self._is_sent or outcome.code == Status.RESUME:
            self._problem = outcome if is_problem else None

    def _on_moved_by_others(self) -> None:
        """A handle that stayed behind would pull the arm back at its first touch."""
        if not self._is_dragged:
            self._target = None

    def _update_handle(self) -> None:
        """During a drag, only when the kind of problem changes, and not with each figure in it."""
        problem, is_live = self._problem, self.settings.live_drag
        words = "drag to move the arm" if is_live else "preview only: click Move to go here"
        if self._branch_change:
            words = f"this target changes the branch, to {self._branch_change}; {words}"
        words = problem.message if problem else words
        appearance = (is_live, problem and problem.code, self._branch_change, words)
        compared = 3 if self._is_dragged else 4
        if self._target is not None and appearance[:compared] != self._appearance[:compared]:
            self._appearance = appearance
            self._server.show(
                marker_shapes.handle(
                    self._frame,
                    self._target,
                    self._length,
                    marker_text(words),
                    bool(problem),
                    is_live,
                )
            )


def main() -> int:
    return run(lambda: [TargetMarker()])


if __name__ == "__main__":
    sys.exit(main())
