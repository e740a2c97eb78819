"""Adds obstacles in the browser view, and changes the one that is selected."""

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision import Box, Capsule, Cylinder, Scene, Sphere
from robotic_arm_ik.collision.geometry.shapes import Shape
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.model import outline
from robotic_arm_ik.view.session import Session

KINDS = (Box, Sphere, Cylinder)

_SIZE = 0.1  # of a new obstacle, in arm lengths
_CLEARANCE = 0.25  # of its size, from the arm
_SHARES = np.array([0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.65])  # of a move's time, to try in order


class ObstacleEditor:
    def __init__(self, session: Session) -> None:
        self._session, self.backend = session, session.backend
        self._name: str | None = None

    @property
    def scene(self) -> Scene:
        assert self.backend.scene is not None
        return self.backend.scene

    @property
    def selected(self) -> SceneObject | None:
        name = self._name
        return (
            self.scene.objects[name] if name and name in self.backend.editable_obstacles() else None
        )

    def select(self, name: str | None) -> None:
        """A name that cannot be edited selects nothing."""
        self._name = name

    def add(self, kind: type[Shape]) -> None:
        size = float(f"{_SIZE * outline.length(self.backend.arm):.1g}")
        shapes = (Box((size,) * 3), Sphere(size / 2), Cylinder(size / 2, 2 * size))
        shape = shapes[KINDS.index(kind)]
        self._name = self.backend.put_obstacle(None, shape, self._free_place(shape, size))

    def _free_place(self, shape: Shape, size: float) -> Array:
        """In the way of the move on show, if that leaves its ends free. Or else beside the arm."""
        arm, move = self.backend.arm, self._session.shown_move
        ends = [self.backend.goal_configuration()]
        places = [np.zeros((0, 3))]
        if move and move.trajectory:
            ends += [move.trajectory(0.0), move.goal]
            along = move.trajectory(_SHARES * move.trajectory.duration)
            flange = arm.fk(along) @ lie.inverse(arm.tool)  # a tool offset is no body
            places.append(flange[:, :3, 3])
        tool = arm.fk(ends[0])[:3, 3]
        turns, reaches = np.meshgrid(np.arange(8) * np.pi / 4, np.arange(2, 12) * size)
        around = np.stack((np.cos(turns), np.sin(turns), 0 * turns), -1) * reaches[..., None]
        taken = [item.pose[:3, 3] for item in self.scene.objects.values()]
        trial = self.scene.copy()
        name = next(f"new_{n}" for n in range(len(taken) + 99) if f"new_{n}" not in trial.objects)
        for place in np.vstack((*places, tool + around.reshape(-1, 3))).round(2):
            trial.add(name, shape, pose := lie.pose(place))
            near = (contact for q in ends for contact in trial.contacts(q, _CLEARANCE * size))
            is_apart = all(np.linalg.norm(place - other) > size for other in taken)
            if is_apart and not any(name in (contact.first, contact.second) for contact in near):
                break
        return pose

    def move(self, pose: Array) -> None:
        if item := self.selected:
            self.backend.put_obstacle(item.name, item.shape, pose)

    def resize(self, size: Array) -> None:
        """Takes the values of `dimensions`."""
        if item := self.selected:
            shape = Box(size) if isinstance(item.shape, Box) else type(item.shape)(*size)
            self.backend.put_obstacle(item.name, shape, self.scene.pose_of(item.name))

    def remove(self) -> None:
        if item := self.selected:
            self.backend.remove_obstacle(item.name)


def dimensions(shape: Shape) -> dict[str, float]:
    """By label, in m. A mesh has none."""
    if isinstance(shape, Box):
        return dict(zip(("dx", "dy", "dz"), shape.size))
    if isinstance(shape, Cylinder | Capsule):
        return {"radius": shape.radius, "length": shape.length}
    return {"radius": shape.radius} if isinstance(shape, Sphere) else {}
