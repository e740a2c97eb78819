"""Arrows, planes and arcs by which a pose is dragged."""

from collections import deque
from collections.abc import Iterator

import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.view.drawing.robot_meshes import place, pose_of


class Handle:
    """viser's thread collects what the mouse does, and the page's loop takes it."""

    def __init__(self, scene: viser.SceneApi, name: str, size: float) -> None:
        self._controls = scene.add_transform_controls(
            name, scale=size, depth_test=False, visible=False
        )
        self._events: deque[tuple[str, Array]] = deque()
        self.is_dragged = False

        @self._controls.on_update
        async def _(event: viser.TransformControlsEvent) -> None:
            self._events.append((event.phase, pose_of(self._controls)))

    def take_events(self) -> Iterator[tuple[str, Array]]:
        """The phases "start", "update" and "end", with poses. Overtaken updates are left out."""
        events = [self._events.popleft() for _ in range(len(self._events))]
        for (phase, pose), following in zip(events, [*(phase for phase, _ in events[1:]), ""]):
            self.is_dragged = phase != "end"
            if not phase == following == "update":
                yield phase, pose

    def show(self, pose: Array | None) -> None:
        """None hides it."""
        if pose is not None and not self.is_dragged:  # it would be pulled from under the pointer
            place(self._controls, pose)
        self._controls.visible = pose is not None
