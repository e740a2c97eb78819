"""The browser view: one page, and one loop that does what was asked and draws what changed."""

import time
from collections import deque
from collections.abc import Mapping
from functools import partial
from threading import Timer
from typing import Any

import numpy as np
import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.backend import ArmBackend
from robotic_arm_ik.view.drawing.scene_view import SceneView
from robotic_arm_ik.view.initial_target import initial_targets
from robotic_arm_ik.view.moves import Move
from robotic_arm_ik.view.obstacle_editor import ObstacleEditor
from robotic_arm_ik.view.panels.html_snippets import note, status_box, style_sheet
from robotic_arm_ik.view.panels.live_plots import LivePlots
from robotic_arm_ik.view.panels.move_controls import MoveControls
from robotic_arm_ik.view.panels.obstacle_tab import ObstacleTab
from robotic_arm_ik.view.panels.program_tab import ProgramTab
from robotic_arm_ik.view.panels.target_tab import TargetTab
from robotic_arm_ik.view.panels.widgets import Job, Widgets
from robotic_arm_ik.view.session import Session
from robotic_arm_ik.view.status import Notice, Severity
from robotic_arm_ik.view.timeline import Frame, PlannedProgram, Timeline

_FRAME_PERIOD = 1 / 30  # s
_PLOT_PERIOD = 0.2  # s between plots during a drag, whose move keeps growing
_PANEL_WIDTH = 290  # px
_LOADING = Notice(Severity.BUSY, "Loading", "a solver compiles at first use, for up to a minute")
_LOADING_NOTICE_DELAY = 0.7  # s that a job may take before the page says that it is loading
_COMPLAINT_TIME = 10.0  # s
_AIMED_AT = 40  # configurations of a program that the camera takes in


def clear(server: viser.ViserServer, status: Notice) -> viser.GuiHtmlHandle:
    """Removes everything from the page but a status box, which it returns."""
    server.scene.reset()
    server.gui.reset()
    server.gui.configure_theme(show_logo=False, show_share_button=False, brand_color=(43, 108, 176))
    server.gui.main_panel.dock_right()
    server.gui.main_panel.set_width(_PANEL_WIDTH)
    server.gui.add_html(style_sheet())
    return server.gui.add_html(status_box(status))


class Page:
    """Draws the arm at once, and adds the controls when the kernels have loaded."""

    def __init__(self, server: viser.ViserServer, backend: ArmBackend) -> None:
        self._server, self._backend = server, backend
        self._jobs: deque[Job] = deque()
        self._shown: dict[str, Any] = {}
        self._aimed_at: object = None
        self._next_plots = 0.0  # on the monotonic clock
        self._status = clear(server, _LOADING)
        server.gui.set_panel_label(backend.arm.robot.name)
        self.scene_view = SceneView(
            server, backend.arm, backend.positions(), self._on_ghost, self._on_click
        )
        self.session = session = Session(backend)
        if not backend.is_remote:
            session.set_first_reachable_target(initial_targets(session.solver))
        self.scene_view.aim_cameras(backend.goal_configuration())
        self._editor, self.timeline = ObstacleEditor(session), Timeline(session)
        self._add_panels(server.gui)
        self._draw()

    def _add_panels(self, gui: viser.GuiApi) -> None:
        self._widgets = widgets = Widgets(gui, self._jobs.append)
        self._move_controls = MoveControls(widgets, self.session)
        tabs = gui.add_tab_group()
        with tabs.add_tab("Target"):
            self._target_tab = TargetTab(widgets, self.session)
        with tabs.add_tab("Obstacles"):
            self._obstacle_tab = ObstacleTab(widgets, self._editor, self._download)
        with tabs.add_tab("Program"):
            self._program_tab = ProgramTab(widgets, self.timeline)
        self._live_plots = LivePlots(gui, self._backend.arm)
        for text in self.notes():
            gui.add_html(note(text))

    def notes(self) -> list[str]:
        """Warnings about links that are not drawn in full, or not checked for collisions."""
        notes, scene = [], self._backend.scene
        if count := len(self.scene_view.unreadable_links):
            notes.append(f"{count} links are drawn as sticks: their meshes cannot be read.")
        if scene is not None and scene.unchecked_links:
            notes.append(f"{len(scene.unchecked_links)} links are not checked for collisions.")
        return notes

    def run(self) -> None:
        """Updates the page until the backend's robot changes."""
        while self._backend.is_current:
            began = time.monotonic()
            self.step()
            time.sleep(max(0.005, _FRAME_PERIOD - (time.monotonic() - began)))

    def step(self) -> None:
        self._attempt(self._take_drags)
        self._attempt(partial(self._widgets.take_typed, at_once=False))
        while self._jobs:
            notice = Timer(_LOADING_NOTICE_DELAY, self._show_status, [_LOADING])
            notice.start()
            # Move must go to the number that was just typed, or nowhere if that is none.
            job = self._jobs.popleft()
            if self._attempt(partial(self._widgets.take_typed, at_once=True)):
                self._attempt(job)
            notice.cancel()
            notice.join()
            self._shown.pop("status", None)
            self._shown.pop("controls", None)
        self._attempt(self.session.update)
        self.timeline.update()
        self._draw()

    # Input

    def _take_drags(self) -> None:
        for phase, pose in self.scene_view.target_handle.take_events():
            if phase == "update":
                self.session.set_target(pose)
            else:
                self.session.set_dragged(phase == "start")
        for phase, pose in self.scene_view.obstacle_handle.take_events():
            if phase == "update":
                self._editor.move(pose)

    def _on_ghost(self, index: int) -> None:
        self._jobs.append(partial(self.session.select_branch, index))

    def _on_click(self, origin: Array, direction: Array) -> None:
        def select() -> None:
            hit = self.scene_view.obstacles.along(origin, direction)
            editable = self._backend.editable_obstacles()
            self._editor.select(next((name for name in hit if name in editable), None))

        self._jobs.append(select)

    def _attempt(self, job: Job) -> bool:
        """An input that is refused changes nothing, so it gets a passing message and no status."""
        try:
            job()
        except (RefusalError, ValueError) as error:
            for client in self._server.get_clients().values():
                client.add_notification(
                    "Not possible", str(error), auto_close_seconds=_COMPLAINT_TIME, color="red"
                )
            return False
        return True

    def _download(self, name: str, content: bytes) -> None:
        self._server.send_file_download(name, content, save_immediately=True)

    # Output

    def _draw(self) -> None:
        frame = self.timeline.frame
        with self._server.atomic():
            if self._has_changed("mode", frame is None):
                self._shown = {"mode": self._shown["mode"]}
            if frame is None or self.timeline.planned is None:
                self._draw_target()
            else:
                self._draw_program(self.timeline.planned, frame)
            if self._has_changed("status", status := self.timeline.status):
                self._show_status(status)
            self._draw_controls(status)

    def _draw_controls(self, status: Notice) -> None:
        """Not while a click waits for its turn: that would undo it."""
        session, timeline = self.session, self.timeline
        state = status, session.follow_target, session.target.branches, timeline.is_playing
        if not self._jobs and self._has_changed("controls", *state):
            self._move_controls.show(may_move=not timeline.is_shown)
            self._target_tab.show()
            self._program_tab.show()

    def _draw_target(self) -> None:
        session, view, target = self.session, self.scene_view, self.session.target
        view.show_arm(self._backend.positions())
        self._draw_obstacles(self._backend.scene.objects if self._backend.scene else {})
        if self._has_changed("target", target):
            view.target_handle.show(target.pose)
            self._target_tab.show_pose(target.pose)
        ghosts = target.branches, target.chosen, self._target_tab.ghosts.value
        if self._has_changed("ghosts", *ghosts):
            view.show_branches(*ghosts)
        if self._has_changed("move", session.shown_move, id(session.route)):
            self._show_path(session.shown_move)
        is_due = not view.target_handle.is_dragged or time.monotonic() > self._next_plots
        if is_due and self._has_changed("plots", session.shown_move):
            self._next_plots = time.monotonic() + _PLOT_PERIOD
            self._show_plots(session.shown_move)

    def _draw_program(self, planned: PlannedProgram, frame: Frame) -> None:
        """The solid arm is always the measured one, if there is such an arm."""
        view, is_remote = self.scene_view, self._backend.is_remote
        if self._aimed_at is not self.timeline.reader:  # once, and not for each new plan
            self._aimed_at = self.timeline.reader
            view.aim_cameras(*planned.trajectory(np.linspace(0, planned.duration, _AIMED_AT)))
        if self._has_changed("program", planned):
            view.target_handle.show(None)
            view.show_branches([], None, False)
            view.show_path(planned.tool_path())
            self._live_plots.show(planned.trajectory)
        view.show_arm(self._backend.positions() if is_remote else frame.positions)
        self._draw_obstacles(frame.objects)
        if is_remote:
            view.show_ghost(frame.positions)
        self._live_plots.show_time(self.timeline.time / (planned.duration or 1.0))

    def _draw_obstacles(self, objects: Mapping[str, SceneObject]) -> None:
        selected, view = self._editor.selected, self.scene_view
        if self._has_changed("obstacles", selected, *objects.values()):
            view.show_obstacles(objects, selected.name if selected else None)
            view.obstacle_handle.show(
                self._editor.scene.pose_of(selected.name) if selected else None
            )
            if self._backend.scene is not None:
                self._obstacle_tab.show()

    def _has_changed(self, part: str, *values: object) -> bool:
        shown, self._shown[part] = self._shown.get(part), values
        return values != shown

    def _show_path(self, move: Move | None) -> None:
        route, trajectory = self.session.route, move.trajectory if move else None
        if route is not None and self.session.target.preview is None:
            self.scene_view.show_path(route)
        else:
            path = move.tool_path(self._backend.arm) if move else None
            self.scene_view.show_path(path, is_blocked=trajectory is None)

    def _show_plots(self, move: Move | None) -> None:
        trajectory = move.trajectory if move else None
        self._live_plots.show_time(None)
        if move and trajectory and move.compared and move.compared.trajectory:
            key = f"Solid: {move.profile}. Dashed: {move.compared.profile}."
            self._live_plots.show(trajectory, move.compared.trajectory, key)
        else:
            self._live_plots.show(trajectory or Trajectory.hold(self._backend.goal_configuration()))

    def _show_status(self, status: Notice) -> None:
        self._status.content = status_box(status)
        self.scene_view.show_severity(status.severity)
