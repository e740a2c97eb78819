"""The browser view: one page, and one loop that does what was asked and draws what changed."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from threading import Timer
from typing import Any

import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.backend import ArmBackend, PlaybackArm
from robotic_arm_ik.view.control_panel import ControlPanel, Job
from robotic_arm_ik.view.html_snippets import note, status_box
from robotic_arm_ik.view.initial_target import initial_targets
from robotic_arm_ik.view.live_plots import LivePlots
from robotic_arm_ik.view.scene_view import SceneView
from robotic_arm_ik.view.session import Notice, Session, Severity

_FRAME_PERIOD = 1 / 30  # s
_PANEL_WIDTH = 360  # px
_HINT = "Drag the target, or click a ghost."
_LOADING = Notice(Severity.BUSY, "Loading", "a solver compiles at first use, for up to a minute")
_LOADING_NOTICE_DELAY = 0.7  # s that a job may take before the page says that it is loading


def clear(server: viser.ViserServer, status: Notice) -> viser.GuiHtmlHandle:
    """Removes everything from the page but a status box, which it returns."""
    server.scene.reset()
    server.gui.reset()
    server.gui.configure_theme(show_logo=False, show_share_button=False, brand_color=(43, 108, 176))
    server.gui.main_panel.dock_right()
    server.gui.main_panel.set_width(_PANEL_WIDTH)
    return server.gui.add_html(status_box(status))


class Page:
    """Draws the arm at once, and adds the controls when the kernels have loaded."""

    def __init__(self, server: viser.ViserServer, backend: ArmBackend) -> None:
        self._server, self._backend = server, backend
        self._jobs: deque[Job] = deque()
        self._dragged: deque[Array] = deque(maxlen=1)  # only the newest pose is worth solving
        self._shown: dict[str, Any] = {}
        self._status = clear(server, _LOADING)
        server.gui.set_panel_label(backend.arm.robot.name)
        self.scene_view = SceneView(
            server, backend.arm, backend.positions(), self._dragged.append, self._on_pick
        )
        self.session = Session(backend)
        if isinstance(backend, PlaybackArm):
            self.session.set_first_reachable_target(initial_targets(self.session.solver))
        server.gui.add_html(note(_HINT))
        self._controls = ControlPanel(server.gui, self.session, self._jobs.append)
        self._live_plots = LivePlots(server.gui, backend.arm)
        for text in self.notes():
            server.gui.add_html(note(text))
        self._draw()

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
        if self._dragged:
            self._run_job(partial(self._on_drag, self._dragged.pop()))
        while self._jobs:
            notice = Timer(_LOADING_NOTICE_DELAY, self._show_status, [_LOADING])
            notice.start()
            self._run_job(self._jobs.popleft())
            notice.cancel()
            notice.join()
            self._shown.pop("status", None)
        self._run_job(self.session.step_servo)
        self.session.poll_outcome()
        self._draw()

    def _on_pick(self, index: int) -> None:
        self._jobs.append(lambda: self.session.select_branch(index))

    def _on_drag(self, pose: Array) -> None:
        self.session.set_target(pose)
        self._shown["handle"] = (self.session.target,)  # the handle needs no update

    def _run_job(self, job: Job) -> None:
        try:
            job()
        except RefusalError as refusal:
            self.session.status = Notice.of(refusal.outcome)
        except ValueError as error:
            self.session.status = Notice(Severity.ERROR, "Not possible", str(error))

    def _draw(self) -> None:
        session, scene_view, controls = self.session, self.scene_view, self._controls
        with self._server.atomic():
            self._show_arm(self._backend.positions())
            self._if_changed("obstacles", scene_view.show_obstacles, self._backend.obstacles())
            self._if_changed("handle", scene_view.show_target, session.target)
            self._if_changed("numbers", controls.show_target, session.target)
            ghosts = session.branches, session.chosen, controls.ghosts.value
            self._if_changed("ghosts", scene_view.show_branches, *ghosts)
            self._if_changed("move", self._show_move, session.trajectory)
            self._if_changed("path", scene_view.show_path, session.tool_path)
            self._if_changed("status", self._show_status, session.status)
            panel = session.status, session.follow_target
            self._if_changed("controls", lambda *_: controls.show(), *panel)

    def _if_changed(self, part: str, show: Callable[..., None], *values: Any) -> None:
        shown = self._shown.get(part)
        if shown is None or any(new is not old for new, old in zip(values, shown)):
            self._shown[part] = values
            show(*values)

    def _show_arm(self, positions: Mapping[str, float]) -> None:
        if positions != self._shown.get("arm"):
            self._shown["arm"] = positions
            self.scene_view.show_arm(positions)

    def _show_move(self, trajectory: Trajectory | None) -> None:
        self._live_plots.show(trajectory or Trajectory.hold(self._backend.goal_configuration()))

    def _show_status(self, status: Notice) -> None:
        self._status.content = status_box(status)
        self.scene_view.show_severity(status.severity)
