"""Turns shapes into the rows and trees that the kernels read."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry import layout
from robotic_arm_ik.collision.geometry.bvh import build_tree
from robotic_arm_ik.collision.geometry.layout import NODE, NONE, ORIGIN, SOLID, Meshes, Table
from robotic_arm_ik.collision.geometry.mesh import Mesh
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

BROAD_PHASES = {"aabb": layout.AABB, "obb": layout.OBB, "spheres": layout.SPHERES}

_HALF_SPACE_EXTENT = 8 * MAX_LENGTH  # half the side of the box that stands for a half-space
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


class Solids(NamedTuple):
    """The simple shapes of one body, in its frame."""

    rows: Table  # SOLID
    meshes: tuple[Mesh | None, ...]  # row by row


def solids_of(shape: Shape) -> Solids:
    """A shape's solids, in its own frame. The rows are shared, and must not be written to."""
    if isinstance(shape, Mesh):
        return Solids(shape.tables.solid, (shape,))
    if not isinstance(shape, Compound):
        return _primitive_solids(as_shape(shape))
    parts = [solids_of(part) for part, _ in shape.parts]
    rows = concatenated((part.rows for part in parts), SOLID)
    rows["pose"] = transformed(np.array([pose for _, pose in shape.parts]), rows["pose"])
    return Solids(rows, tuple(part.meshes[0] for part in parts))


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
    """The data of some meshes in one place, each once."""

    def __init__(self, meshes: Iterable[Mesh | None] = ()) -> None:
        self._starts: dict[Mesh, tuple[int, int]] = {}
        nodes = points = 0
        for mesh in meshes:
            if mesh is not None and mesh not in self._starts:
                self._starts[mesh] = nodes, points
                nodes, points = nodes + len(mesh.tables.nodes), points + len(mesh.tables.points)
        # As bytes, which NumPy copies without the GIL; records it would copy with it.
        trees = [mesh.tables.nodes.view(np.uint8) for mesh in self._starts]
        self.data = Meshes(
            np.concatenate([np.empty(0, np.uint8), *trees]).view(NODE),
            np.concatenate([np.empty((0, 3)), *(mesh.tables.points for mesh in self._starts)]),
        )

    def for_meshes(self, meshes: Sequence[Mesh | None]) -> "MeshPool":
        """This pool if it has just those meshes, or else a new one."""
        return self if {*meshes} - {None} == self._starts.keys() else MeshPool(meshes)

    def link(self, rows: Table, meshes: Sequence[Mesh | None]) -> None:
        """Point the solids' rows at their meshes' data."""
        for index, mesh in enumerate(meshes):
            if mesh is not None:
                rows["tree"][index], first_point = self._starts[mesh]
                for name in ("triangles", "hull", "probes", "end"):
                    rows[name][index] += first_point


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
