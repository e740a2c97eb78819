"""The browser view: one page, and one loop that does what was asked and draws what changed."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from threading import Timer
from typing import Any

import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.motion.requests import RefusalError
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.charts import Charts
from robotic_arm_ik.view.controls import Controls, Job
from robotic_arm_ik.view.drive import Drive, PlayedArm
from robotic_arm_ik.view.markup import note, status_box
from robotic_arm_ik.view.opening import opening_targets
from robotic_arm_ik.view.session import Session, Status, Tone
from robotic_arm_ik.view.stage import Stage

_FRAME = 1 / 30  # s
_PANEL_WIDTH = 360  # px
_HINT = "Drag the target, or click a ghost."
_LOADING = Status(Tone.BUSY, "Loading", "a solver compiles at its first use, for up to a minute")
_PATIENCE = 0.7  # s for which a job may hold up the page without a word


def clear(server: viser.ViserServer, status: Status) -> viser.GuiHtmlHandle:
    """Leaves only a status on the page, and gives its box."""
    server.scene.reset()
    server.gui.reset()
    server.gui.configure_theme(show_logo=False, show_share_button=False, brand_color=(43, 108, 176))
    server.gui.main_panel.dock_right()
    server.gui.main_panel.set_width(_PANEL_WIDTH)
    return server.gui.add_html(status_box(status))


class Page:
    """The arm is on show while the kernels load; the controls come after."""

    def __init__(self, server: viser.ViserServer, drive: Drive) -> None:
        self._server, self._drive = server, drive
        self._jobs: deque[Job] = deque()
        self._dragged: deque[Array] = deque(maxlen=1)  # only the newest pose is worth solving
        self._shown: dict[str, Any] = {}
        self._status = clear(server, _LOADING)
        server.gui.set_panel_label(drive.arm.robot.name)
        self.stage = Stage(
            server, drive.arm, drive.positions(), self._dragged.append, self._on_pick
        )
        self.session = Session(drive)
        if isinstance(drive, PlayedArm):
            self.session.aim_at_first(opening_targets(self.session.solver))
        server.gui.add_html(note(_HINT))
        self._controls = Controls(server.gui, self.session, self._jobs.append)
        self._charts = Charts(server.gui, drive.arm)
        for text in self.notes():
            server.gui.add_html(note(text))
        self._draw()

    def notes(self) -> list[str]:
        """What is not as a user would assume."""
        notes, scene = [], self._drive.scene
        if unread := self.stage.unread:
            notes.append(f"{len(unread)} links are drawn as sticks: their meshes cannot be read.")
        if scene is not None and scene.unchecked_links:
            notes.append(f"{len(scene.unchecked_links)} links are not checked for collisions.")
        return notes

    def run(self) -> None:
        """Until the drive's arm is no longer the one on the page."""
        while self._drive.is_current:
            began = time.monotonic()
            self.step()
            time.sleep(max(0.005, _FRAME - (time.monotonic() - began)))

    def step(self) -> None:
        if self._dragged:
            self._attempt(partial(self._on_drag, self._dragged.pop()))
        while self._jobs:
            notice = Timer(_PATIENCE, self._show_status, [_LOADING])
            notice.start()
            self._attempt(self._jobs.popleft())
            notice.cancel()
            notice.join()
            self._shown.pop("status", None)
        self.session.hear()
        self._draw()

    def _on_pick(self, index: int) -> None:
        self._jobs.append(lambda: self.session.pick(index))

    def _on_drag(self, pose: Array) -> None:
        self.session.aim(pose)
        self._shown["handle"] = (self.session.target,)  # it is there already, or further on

    def _attempt(self, job: Job) -> None:
        try:
            job()
        except RefusalError as refusal:
            self.session.status = Status.of(refusal.outcome)
        except ValueError as error:
            self.session.status = Status(Tone.BAD, "Not possible", str(error))

    def _draw(self) -> None:
        session, stage, controls = self.session, self.stage, self._controls
        with self._server.atomic():
            self._show_arm(self._drive.positions())
            self._if_new("obstacles", stage.show_obstacles, self._drive.obstacles())
            self._if_new("handle", stage.show_target, session.target)
            self._if_new("numbers", controls.show_target, session.target)
            self._if_new(
                "ghosts",
                stage.show_branches,
                session.branches,
                session.chosen,
                controls.ghosts.value,
            )
            self._if_new("move", self._show_move, session.trajectory)
            self._if_new("status", self._show_status, session.status)
            self._if_new("controls", lambda *_: controls.show(), session.status, session.follows)

    def _if_new(self, part: str, show: Callable[..., None], *values: Any) -> None:
        shown = self._shown.get(part)
        if shown is None or any(new is not old for new, old in zip(values, shown)):
            self._shown[part] = values
            show(*values)

    def _show_arm(self, positions: Mapping[str, float]) -> None:
        if positions != self._shown.get("arm"):
            self._shown["arm"] = positions
            self.stage.show_arm(positions)

    def _show_move(self, trajectory: Trajectory | None) -> None:
        self.stage.show_path(trajectory)
        self._charts.show(trajectory or Trajectory.hold(self._drive.heading()))

    def _show_status(self, status: Status) -> None:
        self._status.content = status_box(status)
        self.stage.show_tone(status.tone)
