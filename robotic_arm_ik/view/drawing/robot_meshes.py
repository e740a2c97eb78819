"""The robot in viser's scene: once solid, and once more as a ghost for each IK branch."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

import numpy as np
import viser
from viser.transforms import SO3

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.view.drawing.mesh_colors import Color
from robotic_arm_ik.view.drawing.surfaces import Surface, merged

Poses = Mapping[str, Array]  # by link, in the root's frame

_GHOST_SIZE = 0.97  # so that a solid link hides a ghost in the same place, without flicker
_GHOST_CELLS = 24  # along a link's longest side
_FEW_TRIANGLES = 4000


def place(node: viser.SceneNodeHandle, pose: Array) -> None:
    node.position, node.wxyz = pose[:3, 3], SO3.from_matrix(pose[:3, :3]).wxyz


def pose_of(node: viser.SceneNodeHandle) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = SO3(np.array(node.wxyz)).normalize().as_matrix(), node.position
    return pose


class RobotMeshes:
    def __init__(self, scene: viser.SceneApi, surfaces: Mapping[str, list[Surface]]) -> None:
        self._frames = {}
        for number, (link, parts) in enumerate(surfaces.items()):  # a name may hold a slash
            frame = self._frames[link] = scene.add_frame(f"/robot/{number}", show_axes=False)
            for shade, color in zip(count(), dict.fromkeys(part.color for part in parts)):
                part = merged([part for part in parts if part.color == color])
                scene.add_mesh_simple(
                    f"{frame.name}/{shade}",
                    part.vertices,
                    part.faces,
                    color=color,
                    receive_shadow=False,
                )

    def show(self, poses: Poses) -> None:
        for link, frame in self._frames.items():
            place(frame, poses[link])


class Ghosts:
    """One batch of copies for each link that the chain moves. `on_pick` gets a ghost's index."""

    def __init__(
        self,
        scene: viser.SceneApi,
        arm: Arm,
        surfaces: Mapping[str, list[Surface]],
        on_pick: Callable[[int], None],
    ) -> None:
        self._scene, self._on_pick = scene, on_pick
        self._owners: dict[str, list[int]] = {}  # by link, the ghost that each copy belongs to
        first = next(joint for joint in arm.joints if joint.moves)
        self._batches = {
            link: self._add(f"/ghosts/{number}", link, parts)
            for number, (link, parts) in enumerate(surfaces.items())
            if first in arm.robot.joints_to(link)
        }

    def _add(self, name: str, link: str, parts: list[Surface]) -> viser.BatchedMeshHandle:
        body = merged([_shrunk(part) for part in _coarse(parts)])
        batch = self._scene.add_batched_meshes_simple(
            name,
            body.vertices,
            body.faces,
            batched_wxyzs=np.array([[1.0, 0.0, 0.0, 0.0]]),
            batched_positions=np.zeros((1, 3)),
            batched_opacities=np.ones(1),
            lod="off",
            cast_shadow=False,
            receive_shadow=False,
            visible=False,
        )

        @batch.on_click
        async def _(event: viser.SceneNodePointerEvent[viser.BatchedMeshHandle]) -> None:
            owners, copy = self._owners.get(link, []), event.instance_index
            if copy is not None and copy < len(owners):
                self._on_pick(owners[copy])

        return batch

    def show(self, ghosts: Sequence[Poses], colors: Sequence[Color], opacities: Array) -> None:
        """Where ghosts share a link's pose, the most opaque is drawn. Opacity 0 hides one."""
        order = [index for index in np.argsort(-opacities, kind="stable") if opacities[index] > 0]
        for link, batch in self._batches.items():
            distinct: dict[bytes, int] = {}
            for index in order:
                distinct.setdefault((ghosts[index][link].round(4) + 0.0).tobytes(), int(index))
            owners = self._owners[link] = list(distinct.values())
            batch.visible = bool(owners)
            if owners:
                poses = np.array([ghosts[index][link] for index in owners], np.float32)
                batch.batched_positions = poses[:, :3, 3]
                batch.batched_wxyzs = SO3.from_matrix(poses[:, :3, :3]).wxyz
                batch.batched_colors = np.array(colors, np.uint8)[owners]
                batch.batched_opacities = opacities[owners].astype(np.float32)


def _coarse(parts: list[Surface]) -> list[Surface]:
    """Merges the vertices in each cell of a grid: eight copies of a maker's mesh draw slowly."""
    surface = merged(parts)
    if len(surface.faces) <= _FEW_TRIANGLES:
        return parts
    vertices = surface.vertices
    cells = np.floor(vertices * _GHOST_CELLS / (np.ptp(vertices, axis=0).max() or 1.0))
    owner = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
    sums = np.column_stack([np.bincount(owner, coordinate) for coordinate in vertices.T])
    faces = owner[surface.faces]
    has_area = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    return [Surface(sums / np.bincount(owner)[:, None], faces[has_area])]


def _shrunk(surface: Surface) -> Surface:
    centre = (surface.vertices.min(axis=0) + surface.vertices.max(axis=0)) / 2
    return Surface(centre + _GHOST_SIZE * (surface.vertices - centre), surface.faces)
