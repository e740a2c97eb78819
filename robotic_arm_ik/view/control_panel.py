"""The browser view's control panel."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import viser

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.common.answers import METHODS
from robotic_arm_ik.ik.common.problem import GOALS
from robotic_arm_ik.trajectory.profiles import PROFILES
from robotic_arm_ik.view.backend import Stoppable
from robotic_arm_ik.view.html_snippets import note
from robotic_arm_ik.view.scene_view import branch_color
from robotic_arm_ik.view.session import MAX_BRANCHES, POSITION_METHODS, Session

Job = Callable[[], None]


class ControlPanel:
    """Each input becomes a job for `later`, which runs it outside viser's thread."""

    def __init__(self, gui: viser.GuiApi, session: Session, later: Callable[[Job], None]) -> None:
        self._gui, self._session, self._later = gui, session, later
        self._add_moving()
        with gui.add_folder("Target"):
            self._position = gui.add_vector3("x y z (m)", (0, 0, 0), step=0.001)
            self._rotation = gui.add_vector3("r p y (°)", (0, 0, 0), step=0.1)
            self._on_change(self._position, self._on_numbers)
            self._on_change(self._rotation, self._on_numbers)
            self._add_button("Back to the tool", session.reset_target, color="gray")
        with gui.add_folder("Method"):
            self._method = self._add_choice("Solver", METHODS, self._on_method)
            self._goal = self._add_choice("Goal", GOALS, self._on_goal)
            self._profile = self._add_choice("Profile", PROFILES, session.set_profile)
        with gui.add_folder("IK branches"):
            self.ghosts = gui.add_checkbox("Ghosts", True, hint="Click a ghost to take its branch")
            self._no_branches = gui.add_html(note("None for this target."))
            self._branches = [
                self._add_button("", partial(session.select_branch, index), visible=False)
                for index in range(MAX_BRANCHES)
            ]
        self._numbers = self._exact = np.zeros(6)  # as the fields last held them, and unrounded
        self._typed: Array | None = None

    def _add_moving(self) -> None:
        session = self._session
        self._follows = self._gui.add_checkbox(
            "Live" if session.backend.is_real else "Follow",
            session.follow_target,
            hint="The arm moves as the target is dragged; without it, only on Move",
        )
        self._on_change(self._follows, partial(setattr, session, "follow_target"))
        self._detours = self._gui.add_checkbox(
            "Detours", session.backend.detours, hint="A blocked move goes around the obstacles"
        )
        self._on_change(self._detours, session.set_detours)
        if session.backend.has_servo:
            hint = "The arm follows by the servo, which slides along whatever is in its way"
            self._on_change(self._gui.add_checkbox("Servo", False, hint=hint), session.set_servo)
        self._move = self._add_button("Move", session.move, icon=viser.Icon.PLAYER_PLAY)
        if isinstance(backend := session.backend, Stoppable):
            # A stop must not wait behind a job that compiles.
            self._add_button(
                "Stop", backend.stop, at_once=True, icon=viser.Icon.PLAYER_STOP, color="red"
            )
            self._add_button("Resume", backend.resume, color="gray")
        else:
            self._add_button("Replay", session.replay, icon=viser.Icon.REPEAT, color="gray")

    def _add_button(
        self, label: str, job: Job, at_once: bool = False, **looks: Any
    ) -> viser.GuiButtonHandle:
        button = self._gui.add_button(label, **looks)

        @button.on_click
        async def _(_: Any) -> None:
            if at_once:
                job()
            else:
                self._later(job)

        return button

    def _add_choice(self, label: str, options: Any, take: Callable[[str], None]) -> Any:
        choice = self._gui.add_dropdown(label, list(options))
        self._on_change(choice, take)
        return choice

    def _on_change(self, control: Any, take: Callable[[Any], None]) -> None:
        async def on_update(event: Any) -> None:
            if event.client is not None:  # not our own `show`
                self._later(partial(take, control.value))

        control.on_update(on_update)

    def _on_numbers(self, _: object) -> None:
        """The fields are rounded, so those that were not edited keep their exact values."""
        numbers = np.array([*self._position.value, *self._rotation.value], dtype=float)
        exact = np.where(numbers == self._numbers, self._exact, numbers)
        self._numbers, self._exact = numbers, exact
        self._session.set_target(lie.pose(exact[:3], rpy=np.radians(exact[3:])), typed=True)
        self._typed = self._session.target

    def _on_method(self, method: str) -> None:
        session = self._session
        goal = session.backend.goal if session.method in POSITION_METHODS else session.goal
        session.set_solver(method, "position" if method in POSITION_METHODS else goal)

    def _on_goal(self, goal: str) -> None:
        self._session.set_solver(self._session.method, goal)

    def show_target(self, target: Array) -> None:
        if target is self._typed:  # rewriting a field would fight the typing
            return
        self._exact = numbers = np.hstack((target[:3, 3], np.degrees(lie.rpy(target))))
        self._numbers = np.hstack((numbers[:3].round(3), numbers[3:].round(1))) + 0.0
        _set(self._position, tuple(self._numbers[:3].tolist()))
        _set(self._rotation, tuple(self._numbers[3:].tolist()))

    def show(self) -> None:
        session = self._session
        _set(self._follows, session.follow_target)
        _set(self._detours, session.backend.detours)
        _set(self._method, session.method)
        _set(self._goal, session.goal)
        _set(self._profile, session.backend.profile)
        self._move.disabled = session.chosen is None
        self._no_branches.visible = not session.branches
        for index, (button, branch) in enumerate(zip(self._branches, session.branches)):
            button.label = ("✓ " if branch is session.chosen else "") + branch.name
            button.hint = "In collision" if branch.collides else None
            button.color = branch_color(index, branch)
        for index, button in enumerate(self._branches):
            button.visible = index < len(session.branches)


def _set(control: Any, value: object) -> None:
    if control.value != value:
        control.value = value
