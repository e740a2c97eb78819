"""A scene's objects in viser's scene, and which of them a click points at."""

from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

import numpy as np
import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.shapes import Shape, parts_of
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.view.drawing.robot_meshes import Poses, place, pose_of
from robotic_arm_ik.view.drawing.surfaces import merged, of_shape

_OBSTACLE, _HELD, _SELECTED = (110, 160, 130), (153, 102, 204), (232, 176, 56)
_PARALLEL = 1e-12


class _Drawn(NamedTuple):
    shape: Shape
    mesh: viser.MeshHandle
    corners: Array  # (2, 3), of its bounding box


class ObstacleMeshes:
    """An object keeps its mesh while it moves.

    The meshes take no clicks, as one that did would keep the pointer from a handle behind it.
    """

    def __init__(self, scene: viser.SceneApi) -> None:
        self._scene = scene
        self._objects: Mapping[str, SceneObject] = {}
        self._drawn: dict[str, _Drawn] = {}
        self._numbers = count()  # a name may hold a slash

    def show(self, objects: Mapping[str, SceneObject], selected: str | None) -> None:
        self._objects = objects
        for name, drawn in list(self._drawn.items()):
            if name not in objects or objects[name].shape is not drawn.shape:
                self._drawn.pop(name).mesh.remove()
        for name, item in objects.items():
            if name not in self._drawn:
                self._drawn[name] = self._add(item.shape)
            color = _SELECTED if name == selected else _HELD if item.held else _OBSTACLE
            self._drawn[name].mesh.color = color

    def place(self, link_poses: Poses) -> None:
        for name, item in self._objects.items():
            place(self._drawn[name].mesh, link_poses[item.frame] @ item.pose)

    def along(self, origin: Array, direction: Array) -> list[str]:
        """The objects whose bounding boxes a ray enters, nearest first."""
        entered = []
        for name, (_, mesh, corners) in self._drawn.items():
            to_own = inverse(pose_of(mesh))
            start, way = to_own[:3] @ (*origin, 1.0), to_own[:3, :3] @ direction
            distances = (corners - start) / np.where(way == 0, _PARALLEL, way)
            if 0 < (entry := distances.min(axis=0).max()) <= distances.max(axis=0).min():
                entered.append((entry, name))
        return [name for _, name in sorted(entered)]

    def _add(self, shape: Shape) -> _Drawn:
        parts = parts_of(shape, np.eye(4))
        surface = merged([of_shape(part).placed(pose, _OBSTACLE) for part, pose in parts])
        name, points = f"/obstacles/{next(self._numbers)}", surface.vertices
        mesh = self._scene.add_mesh_simple(
            name, points, surface.faces, opacity=0.6, cast_shadow=False
        )
        corners = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 3))
        return _Drawn(shape, mesh, np.array(corners))
