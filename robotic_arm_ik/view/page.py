"""The browser view: one page, and one loop that does what was asked and draws what changed."""

import time
from collections import deque
from functools import partial
from threading import Timer

import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.view.backend import ArmBackend
from robotic_arm_ik.view.display import Display
from robotic_arm_ik.view.drawing.scene_view import SceneView
from robotic_arm_ik.view.initial_target import initial_targets
from robotic_arm_ik.view.obstacle_editor import ObstacleEditor
from robotic_arm_ik.view.panels.html_snippets import status_box, style_sheet
from robotic_arm_ik.view.panels.widgets import Job
from robotic_arm_ik.view.session import Session
from robotic_arm_ik.view.status import Notice, Severity
from robotic_arm_ik.view.timeline import Reader, Timeline

_FRAME_PERIOD = 1 / 30  # s
_PANEL_WIDTH = 290  # px
_LOADING = Notice(Severity.BUSY, "Loading", "code compiles at first use, for up to a minute")
_LOADING_NOTICE_DELAY = 0.7  # s that a job may take before the page says that it is loading
_COMPLAINT_TIME = 10.0  # s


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
        self._status_box, self._shown_status = clear(server, _LOADING), _LOADING
        server.gui.set_panel_label(backend.arm.robot.name)
        self.scene_view = SceneView(
            server, backend.arm, backend.positions(), self._on_ghost, self._on_click
        )
        self.session = session = Session(backend)
        if not backend.is_remote:
            session.set_first_reachable_target(initial_targets(session.solver))
        self.scene_view.aim_cameras(backend.goal_configuration())
        self._editor, self._timeline = ObstacleEditor(session), Timeline(session)
        parts = self.scene_view, session, self._editor, self._timeline
        self._display = Display(server, *parts, self._jobs.append)
        self.step()

    def load_program(self, read: Reader) -> None:
        self._jobs.append(partial(self._timeline.load, read))

    def run(self) -> None:
        """Updates the page until the backend's robot changes."""
        while self._backend.is_current:
            began = time.monotonic()
            self.step()
            time.sleep(max(0.005, _FRAME_PERIOD - (time.monotonic() - began)))

    def step(self) -> None:
        self._attempt(self._take_drags)
        self._attempt(partial(self._display.widgets.take_typed, at_once=False))
        if self._timeline.is_outdated:
            self._jobs.append(self._timeline.plan)
        has_worked = False
        while self._jobs:
            self._run_job(self._jobs.popleft())
            has_worked = True
        self._attempt(self.session.update)
        self._timeline.update()
        with self._server.atomic():
            self._display.draw()
            self._show_status(status := self._timeline.status)
            if not self._jobs:  # or a click that waits for its turn would be undone
                self._display.draw_controls(status, anew=has_worked)

    def _run_job(self, job: Job) -> None:
        notice = Timer(_LOADING_NOTICE_DELAY, self._show_status, [_LOADING])
        notice.start()
        # Move must go to the number that was just typed, or nowhere if that is none.
        if self._attempt(partial(self._display.widgets.take_typed, at_once=True)):
            self._attempt(job)
        notice.cancel()
        notice.join()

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

    def _show_status(self, status: Notice) -> None:
        if status != self._shown_status:
            self._shown_status, self._status_box.content = status, status_box(status)
            self.scene_view.show_severity(status.severity)
