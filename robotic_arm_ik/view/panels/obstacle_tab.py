"""The tab that adds, places, sizes and removes obstacles, and saves the scene."""

from collections.abc import Callable
from functools import partial

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.view.obstacle_editor import KINDS, ObstacleEditor, dimensions
from robotic_arm_ik.view.panels.html_snippets import note
from robotic_arm_ik.view.panels.widgets import Widgets, set_value
from robotic_arm_ik.view.scene_export import scene_text

_NONE = "(none)"
_HINT = "Add an obstacle, or click one. Then drag it, or type its pose in m and degrees."
_REMOTE = "The nodes get it at once, and keep it. Only those added here can be changed."


class ObstacleTab:
    """`download` hands the browser a file's name and content."""

    def __init__(
        self, widgets: Widgets, editor: ObstacleEditor, download: Callable[[str, bytes], None]
    ) -> None:
        self._editor, self._download = editor, download
        if editor.backend.scene is None:
            widgets.gui.add_html(note("There are no obstacles with --no-collisions."))
            return
        widgets.gui.add_html(note(f"{_HINT} {_REMOTE}" if editor.backend.is_remote else _HINT))
        widgets.row(len(KINDS))
        for kind in KINDS:
            widgets.button(kind.__name__, partial(editor.add, kind), hint="Add one to the scene")
        self._choice = widgets.choice("Obstacle", [_NONE], editor.select)
        with widgets.gui.add_folder("Pose and size") as self._details:
            self._position = widgets.numbers(("x", "y", "z"), 3, self._on_pose)
            self._rotation = widgets.numbers(("roll", "pitch", "yaw"), 1, self._on_pose)
            self._size = widgets.numbers(("", "", ""), 3, editor.resize)
        self._remove = widgets.button("Remove", editor.remove, color="gray")
        widgets.button("Save the scene", self._save, hint="Downloads a file for --scene")

    def _on_pose(self, _: Array) -> None:
        self._editor.move(self._typed_pose())

    def _typed_pose(self) -> Array:
        return lie.pose(self._position.values, rpy=np.radians(self._rotation.values))

    def _save(self) -> None:
        backend = self._editor.backend
        text = scene_text(self._editor.scene, backend.scene_file)
        self._download("scene.yaml", text.encode())

    def show(self) -> None:
        """Fields that already hold the right numbers are left alone, for whoever types there."""
        editor, selected = self._editor, self._editor.selected
        options = (_NONE, *editor.backend.editable_obstacles())
        if self._choice.options != options:
            self._choice.options = options
        set_value(self._choice, selected.name if selected else _NONE)
        self._details.visible = self._remove.visible = selected is not None
        if selected is None:
            return
        pose, size = editor.scene.pose_of(selected.name), dimensions(selected.shape)
        if not np.allclose(pose, self._typed_pose(), 0, 1e-9):
            self._position.show(pose[:3, 3])
            self._rotation.show(np.degrees(lie.rpy(pose)))
        if self._size.values.tolist() != list(size.values()):
            self._size.show(np.array(list(size.values())), list(size))
