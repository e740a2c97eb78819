"""Turns shapes into the rows and trees that the kernels read."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry import layout
from robotic_arm_ik.collision.geometry.bvh import build_tree
from robotic_arm_ik.collision.geometry.layout import (
    NODE,
    NONE,
    ORIGIN,
    SOLID,
    VOXEL_BOX,
    Meshes,
    Table,
)
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.shapes import (
    MAX_LENGTH,
    Box,
    Capsule,
    Compound,
    Cylinder,
    Shape,
    Sphere,
    as_shape,
)
from robotic_arm_ik.lie.frames import packed

Detailed = Mesh | PointCloud  # the shapes that have a tree of their own

BROAD_PHASES = {"aabb": layout.AABB, "obb": layout.OBB, "spheres": layout.SPHERES}

_HALF_SPACE_EXTENT = 8 * MAX_LENGTH  # half the side of the box that stands for a half-space
_POINT = np.dtype((np.float64, 3))
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


class Solids(NamedTuple):
    """The simple shapes of one body, in its frame."""

    rows: Table  # SOLID
    meshes: tuple[Detailed | None, ...]  # row by row


def solids_of(shape: Shape) -> Solids:
    """A shape's solids, in its own frame. The rows are shared, and must not be written to."""
    if isinstance(shape, Mesh):
        return Solids(shape.tables.solid, (shape,))
    if isinstance(shape, PointCloud):
        return _cloud_solids(shape)
    if not isinstance(shape, Compound):
        return _primitive_solids(as_shape(shape))
    parts = [solids_of(part) for part, _ in shape.parts]
    rows = concatenated((part.rows for part in parts), SOLID)
    poses = [pose for (_, pose), part in zip(shape.parts, parts) if part.meshes]
    rows["pose"] = transformed(np.reshape(poses, (-1, 4, 4)), rows["pose"])
    return Solids(rows, tuple(mesh for part in parts for mesh in part.meshes))


def _cloud_solids(cloud: PointCloud) -> Solids:
    """One solid in the frame of the cloud's bounding box, or none if the cloud is empty."""
    if len(cloud._boxes) == 0:
        return Solids(np.zeros(0, SOLID), ())
    row, half = np.zeros(1, SOLID), cloud._boxes["high"][0] * (cloud.resolution / 2)
    row["pose"] = *np.eye(3).flat, *(cloud._corner * cloud.resolution + half)
    row["half"], row["radius"] = half, np.linalg.norm(half)
    row["kind"], row["resolution"] = layout.CLOUD, cloud.resolution
    return Solids(row, (cloud,))


@lru_cache(maxsize=1024)
def _primitive_solids(primitive: Shape) -> Solids:
    row = np.zeros(1, SOLID)
    row["pose"], row["tree"], row["convex"] = packed(np.eye(4)), NONE, True
    if isinstance(primitive, Box):
        row["half"] = np.array(primitive.size) / 2
    elif isinstance(primitive, Sphere):
        row["margin"] = primitive.radius
    elif isinstance(primitive, Capsule):
        row["margin"], row["half"] = primitive.radius, (0.0, 0.0, primitive.length / 2)
    elif isinstance(primitive, Cylinder):
        row["kind"] = layout.CYLINDER
        row["half"] = primitive.radius, primitive.radius, primitive.length / 2
    else:
        row["kind"], row["half"], row["pose"][0, -1] = (
            layout.HALF_SPACE,
            _HALF_SPACE_EXTENT,
            -_HALF_SPACE_EXTENT,
        )
    row["radius"] = np.linalg.norm(row["half"][0, isinstance(primitive, Cylinder) :])
    return Solids(row, (None,))


def transformed(pose: Array, packed_poses: Array) -> Array:
    """Multiply packed poses (n, 12) from the left by `pose`, which is (4, 4) or (n, 4, 4)."""
    moved = packed_poses.reshape(-1, 4, 3) @ pose[..., :3, :3].swapaxes(-1, -2)
    moved[:, 3] += pose[..., :3, 3]
    return moved.reshape(-1, 12)


def concatenated(tables: Iterable[Table], dtype: DTypeLike) -> Table:
    """Join many small tables. `np.concatenate` would compare the fields of each, slowly."""
    return np.frombuffer(bytearray().join([table.tobytes() for table in tables]), dtype)


class MeshPool:
    """The data of some meshes and clouds in one place, each once.

    The meshes' data is shared with an `earlier` pool of the same meshes, and a single cloud's with
    the cloud. So replacing a camera's cloud copies nothing.
    """

    def __init__(self, shapes: Iterable[Detailed | None] = (), earlier: "MeshPool | None" = None):
        distinct = dict.fromkeys(shapes)
        meshes = [shape for shape in distinct if isinstance(shape, Mesh)]
        clouds = [shape for shape in distinct if isinstance(shape, PointCloud)]
        if earlier is not None and earlier._meshes.keys() == {*meshes}:
            self._meshes: dict[Mesh, tuple[int, int]] = earlier._meshes
            nodes, points = earlier.data.nodes, earlier.data.points
        else:
            nodes, first_nodes = _end_to_end([mesh.tables.nodes for mesh in meshes], NODE)
            points, first_points = _end_to_end([mesh.tables.points for mesh in meshes], _POINT)
            self._meshes = dict(zip(meshes, zip(first_nodes, first_points)))
        boxes, first_boxes = _end_to_end([cloud._boxes for cloud in clouds], VOXEL_BOX)
        self._clouds = dict(zip(clouds, first_boxes))
        self.data: Meshes = Meshes(nodes, points, boxes)

    def for_meshes(self, shapes: Sequence[Detailed | None]) -> "MeshPool":
        """This pool if it has just those meshes and clouds, or else a new one."""
        is_same = {*shapes, None} == {*self._meshes, *self._clouds, None}
        return self if is_same else MeshPool(shapes, self)

    def link(self, rows: Table, shapes: Sequence[Detailed | None]) -> None:
        """Point the solids' rows at their data."""
        for index, shape in enumerate(shapes):
            if isinstance(shape, Mesh):
                rows["tree"][index], first_point = self._meshes[shape]
                for name in ("triangles", "hull", "probes", "end"):
                    rows[name][index] += first_point
            elif shape is not None:
                rows["tree"][index] = self._clouds[shape]


def _end_to_end(tables: Sequence[Table], dtype: DTypeLike) -> tuple[Table, list[int]]:
    """Join large tables, and give each one's first row."""
    if len(tables) == 1:
        return tables[0], [0]
    # As bytes, which NumPy copies without the GIL; records it would copy with it.
    content = np.concatenate([np.empty(0, np.uint8), *(t.view(np.uint8).ravel() for t in tables)])
    return np.frombuffer(content.data, dtype), [0, *accumulate(map(len, tables))]


def obstacle_tree(rows: Table, first: int, broad_phase: int) -> Table:
    """A tree over the solids from row `first` on, which must be placed in the base frame."""
    obstacles = rows[first:]
    if len(obstacles) == 0:
        return np.zeros(0, NODE)
    half = obstacles["half"] + obstacles["margin"][:, None]
    axes, centres = obstacles["pose"][:, :ORIGIN].reshape(-1, 3, 3), obstacles["pose"][:, ORIGIN:]
    corners = (_CORNERS * half[:, None]) @ axes + centres[:, None]
    tree = build_tree(corners, oriented=broad_phase == layout.OBB)
    # A leaf's own volume is tighter than one fitted to the corners of its box.
    leaves = np.flatnonzero(tree["child"] == NONE)
    items = tree["item"][leaves]
    tree["radius"][leaves] = (obstacles["radius"] + obstacles["margin"])[items]
    if broad_phase == layout.OBB:
        tree["pose"][leaves], tree["half"][leaves] = obstacles["pose"][items], half[items]
    tree["item"] += first
    return tree
