"""Shows the browser view's state in its panels and its 3D scene, redrawing only what changed."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import viser

from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.drawing.scene_view import SceneView
from robotic_arm_ik.view.moves import Move
from robotic_arm_ik.view.obstacle_editor import ObstacleEditor
from robotic_arm_ik.view.panels.html_snippets import note
from robotic_arm_ik.view.panels.live_plots import LivePlots
from robotic_arm_ik.view.panels.move_controls import MoveControls
from robotic_arm_ik.view.panels.obstacle_tab import ObstacleTab
from robotic_arm_ik.view.panels.program_tab import ProgramTab
from robotic_arm_ik.view.panels.target_tab import TargetTab
from robotic_arm_ik.view.panels.widgets import Job, Widgets
from robotic_arm_ik.view.session import Session
from robotic_arm_ik.view.status import Notice
from robotic_arm_ik.view.timeline import Frame, PlannedProgram, Timeline

_PLOT_PERIOD = 0.2  # s between plots during a drag, whose move keeps growing
_AIMED_AT = 40  # configurations of a program that the camera takes in


class Display:
    """Adds the panels. Their inputs become jobs for `later`."""

    def __init__(
        self,
        server: viser.ViserServer,
        scene_view: SceneView,
        session: Session,
        editor: ObstacleEditor,
        timeline: Timeline,
        later: Callable[[Job], None],
    ) -> None:
        self._server, self._scene_view, self._backend = server, scene_view, session.backend
        self._session, self._editor, self._timeline = session, editor, timeline
        self._shown: dict[str, Any] = {}
        self._aimed_at: object = None
        self._next_plots = 0.0  # on the monotonic clock
        self.widgets = Widgets(server.gui, later)
        self._add_panels(server.gui)

    def _add_panels(self, gui: viser.GuiApi) -> None:
        widgets = self.widgets
        self._move_controls = MoveControls(widgets, self._session)
        download = partial(self._server.send_file_download, save_immediately=True)
        tabs = gui.add_tab_group()
        with tabs.add_tab("Target"):
            self._target_tab = TargetTab(widgets, self._session)
        with tabs.add_tab("Obstacles"):
            self._obstacle_tab = ObstacleTab(widgets, self._editor, download)
        with tabs.add_tab("Program"):
            self._program_tab = ProgramTab(widgets, self._timeline)
        self._live_plots = LivePlots(gui, self._backend.arm)
        for text in self._notes():
            gui.add_html(note(text))

    def _notes(self) -> list[str]:
        """Warnings about links that are not drawn in full, or not checked for collisions."""
        notes, scene = [], self._backend.scene
        if count := len(self._scene_view.unreadable_links):
            notes.append(f"{count} links are drawn as sticks: their meshes cannot be read.")
        if scene is not None and scene.unchecked_links:
            notes.append(f"{len(scene.unchecked_links)} links are not checked for collisions.")
        return notes

    def draw(self) -> None:
        planned, frame = self._timeline.planned, self._timeline.frame
        if self._has_changed("mode", frame is None):
            self._shown = {"mode": self._shown["mode"]}
        if planned and frame:
            self._draw_program(planned, frame)
        else:
            self._draw_target()

    def draw_controls(self, status: Notice, anew: bool) -> None:
        """`anew` also undoes what the user has set and the session has refused."""
        session, timeline = self._session, self._timeline
        state = status, session.follow_target, session.target.branches, timeline.is_playing
        if self._has_changed("controls", *state) or anew:
            self._move_controls.show(may_move=not timeline.is_shown)
            self._target_tab.show()
            self._program_tab.show()

    def _draw_target(self) -> None:
        session, view, target = self._session, self._scene_view, self._session.target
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
        view, is_remote = self._scene_view, self._backend.is_remote
        if self._aimed_at is not self._timeline.reader:  # once, and not for each new plan
            self._aimed_at = self._timeline.reader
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
        self._live_plots.show_time(self._timeline.time / (planned.duration or 1.0))

    def _draw_obstacles(self, objects: Mapping[str, SceneObject]) -> None:
        selected, view = self._editor.selected, self._scene_view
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
        route, trajectory = self._session.route, move.trajectory if move else None
        if route is not None and self._session.target.preview is None:
            self._scene_view.show_path(route)
        else:
            path = move.tool_path(self._backend.arm) if move else None
            self._scene_view.show_path(path, is_blocked=trajectory is None)

    def _show_plots(self, move: Move | None) -> None:
        trajectory = move.trajectory if move else None
        self._live_plots.show_time(None)
        if move and trajectory and move.compared and move.compared.trajectory:
            key = f"Solid: {move.profile}. Dashed: {move.compared.profile}."
            self._live_plots.show(trajectory, move.compared.trajectory, key)
        else:
            self._live_plots.show(trajectory or Trajectory.hold(self._backend.goal_configuration()))
