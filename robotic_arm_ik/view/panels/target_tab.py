"""The tab with the target's pose, the methods and the IK branches."""

from functools import partial

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.common.answers import METHODS
from robotic_arm_ik.ik.common.problem import GOALS
from robotic_arm_ik.trajectory.profiles import PROFILES
from robotic_arm_ik.view.drawing.scene_view import branch_color
from robotic_arm_ik.view.panels.html_snippets import note
from robotic_arm_ik.view.panels.widgets import Widgets, set_value
from robotic_arm_ik.view.session import POSITION_METHODS, Session
from robotic_arm_ik.view.target import MAX_BRANCHES


class TargetTab:
    def __init__(self, widgets: Widgets, session: Session) -> None:
        self._session, gui = session, widgets.gui
        gui.add_html(note("Drag the target, or type its pose in m and degrees."))
        self._position = widgets.numbers(("x", "y", "z"), 3, self._on_numbers)
        self._rotation = widgets.numbers(("roll", "pitch", "yaw"), 1, self._on_numbers)
        self._typed: Array | None = None
        widgets.button("Back to the tool", session.reset_target, color="gray")
        self._method = widgets.choice("Solver", METHODS, self._on_method)
        self._goal = widgets.choice("Goal", GOALS, self._on_goal)
        self._profile = widgets.choice("Profile", PROFILES, session.set_profile)
        with gui.add_folder("IK branches"):
            self.ghosts = gui.add_checkbox("Ghosts", True, hint="Click a ghost to take its branch")
            self._no_branches = gui.add_html(note("None for this target."))
            self._branches = [
                widgets.button("", partial(session.select_branch, index), visible=False)
                for index in range(MAX_BRANCHES)
            ]

    def _on_numbers(self, _: Array) -> None:
        pose = lie.pose(self._position.values, rpy=np.radians(self._rotation.values))
        self._session.set_target(pose, typed=True)
        self._typed = self._session.target.pose

    def _on_method(self, method: str) -> None:
        session = self._session
        goal = session.backend.goal if session.method in POSITION_METHODS else session.goal
        session.set_solver(method, "position" if method in POSITION_METHODS else goal)

    def _on_goal(self, goal: str) -> None:
        self._session.set_solver(self._session.method, goal)

    def show_pose(self, pose: Array) -> None:
        if pose is not self._typed:  # rewriting a field would fight the typing
            self._position.show(pose[:3, 3])
            self._rotation.show(np.degrees(lie.rpy(pose)))

    def show(self) -> None:
        session, target = self._session, self._session.target
        set_value(self._method, session.method)
        set_value(self._goal, session.goal)
        set_value(self._profile, session.backend.profile)
        self._no_branches.visible = not target.branches
        for index, (button, branch) in enumerate(zip(self._branches, target.branches)):
            button.label = ("✓ " if branch is target.chosen else "") + branch.name
            button.hint = "In collision" if branch.collides else None
            button.color = branch_color(index, branch)
        for index, button in enumerate(self._branches):
            button.visible = index < len(target.branches)
