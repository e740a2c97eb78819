"""Triangle meshes, and what the kernels need to know of one."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array, BoolArray, IntArray
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.collision.geometry.bvh import build_tree
from robotic_arm_ik.collision.geometry.layout import HULL, ORIGIN, SOLID, Table
from robotic_arm_ik.collision.geometry.mesh_files import MAX_TRIANGLES, MAX_VERTICES, read_mesh
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, Shape
from robotic_arm_ik.model.parsers.packages import find_file

_CONVEX = 1e-6  # relative: a mesh with its hull's area and volume, within this, is that hull


class MeshTables(NamedTuple):
    solid: Table  # one SOLID, whose rows count from this mesh's own first
    nodes: Table
    points: Array  # the triangles' corners, the hull's vertices, then a vertex of each part


class Mesh(Shape):
    """A triangle mesh, convex or not. Its closed parts are solid, and open ones only surfaces.

    Args:
        vertices: The (n, 3) points, in m.
        triangles: The (m, 3) indices of each triangle's vertices.
        scale: A factor for all axes, or one for each of x, y and z.

    Raises:
        InputError: The mesh is empty, malformed or over a limit.
    """

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike, scale: ArrayLike = 1.0) -> None:
        self.vertices, self.triangles = _checked(vertices, triangles, scale)
        self.vertices.flags.writeable = self.triangles.flags.writeable = False

    @classmethod
    def from_file(
        cls, address: FilePath, scale: ArrayLike = 1.0, *, near: Path | None = None
    ) -> "Mesh":
        """Read a mesh from an STL, OBJ, DAE, glTF or GLB file.

        Args:
            address: A path, or a `file://` or `package://` address.
            scale: A factor for all axes, or one for each of x, y and z.
            near: The folder where a relative path starts; by default the working directory.

        Returns:
            The mesh.

        Raises:
            FileError: The file is missing, damaged or over a limit.
        """
        path = find_file(str(address), near or Path.cwd())
        vertices, triangles = read_mesh(path)
        try:
            return cls(vertices, triangles, scale)
        except InputError as error:
            raise FileError(f"{path}: {error}") from None

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.triangles)} triangles>"

    @cached_property
    def tables(self) -> MeshTables:
        """The mesh as the kernels read it, in its bounding box's frame; built on first use."""
        # Files repeat a vertex for each triangle, which hides how the triangles join.
        vertices, triangles = _welded(self.vertices[self.triangles].reshape(-1, 3))
        part_of, closed, oriented = _topology(triangles, len(vertices))
        triangles = np.concatenate([triangles[closed], triangles[~closed]])
        nodes = build_tree(vertices[triangles], oriented=True)

        solid = np.zeros(1, SOLID)
        for name in ("pose", "half", "radius"):
            solid[name] = nodes[name][0]
        axes, centre = solid["pose"][0, :ORIGIN].reshape(3, 3), solid["pose"][0, ORIGIN:]
        nodes["pose"][:, ORIGIN:] -= centre
        nodes["pose"] = (nodes["pose"].reshape(-1, 3) @ axes.T).reshape(-1, 12)
        vertices = (vertices - centre) @ axes.T

        hull, fills_hull = _hull(vertices, triangles)
        probes = np.unique(part_of, return_index=True)[1]
        ends = np.cumsum([triangles.size, len(hull), len(probes)])
        solid["hull"], solid["probes"], solid["end"] = ends
        solid["kind"], solid["convex"] = HULL, fills_hull and closed.all()
        solid["closed_triangles"], solid["oriented"] = closed.sum(), oriented
        return MeshTables(solid, nodes, vertices[np.concatenate([triangles.ravel(), hull, probes])])


def _checked(vertices: ArrayLike, triangles: ArrayLike, scale: ArrayLike) -> tuple[Array, IntArray]:
    points, corners = as_array(vertices, "a mesh's vertices"), as_array(triangles, "its triangles")
    if points.size == 0 or corners.size == 0:
        raise InputError("the mesh is empty; it needs at least one triangle")
    for name, array in (("vertices", points), ("triangles", corners)):
        if array.ndim != 2 or array.shape[1] != 3:
            raise InputError(f"a mesh's {name} must have shape (N, 3), not {array.shape}")
    for name, count, limit in (
        ("triangles", len(corners), MAX_TRIANGLES),
        ("vertices", len(points), MAX_VERTICES),
    ):
        if count > limit:
            raise InputError(f"the mesh has {count} {name}, over the limit of {limit}; simplify it")
    if corners.min() < 0 or corners.max() >= len(points) or (corners % 1).any():
        raise InputError(f"a mesh's triangles must be whole numbers from 0 to {len(points) - 1}")
    factors = as_array(scale, "a mesh's scale", (), (3,))
    if not factors.all():
        raise InputError(f"a mesh's scale must not be 0, as in {factors}")
    points *= factors
    if abs(points).max() > MAX_LENGTH:
        raise InputError(f"the mesh reaches beyond the limit of {MAX_LENGTH:g} m; check its scale")
    return points, corners.astype(np.int64)


def _welded(corners: Array) -> tuple[Array, IntArray]:
    order = np.lexsort(corners.T)
    ranked = corners[order]
    is_new = np.concatenate([[True], (ranked[1:] != ranked[:-1]).any(axis=1)])
    triangles = np.empty(len(corners), np.int64)
    triangles[order] = np.cumsum(is_new) - 1
    return ranked[is_new], triangles.reshape(-1, 3)


def _topology(triangles: IntArray, count: int) -> tuple[IntArray, BoolArray, bool]:
    """Each vertex's connected part, the triangles in closed parts, and if those wind alike."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    start, end = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    graph = coo_matrix((np.ones(len(start)), (start, end)), shape=(count, count))
    part_of = connected_components(graph, directed=False)[1]
    edge = np.unique(np.minimum(start, end) * count + np.maximum(start, end), return_inverse=True)[
        1
    ]
    is_rim = (np.bincount(edge)[edge] % 2 == 1) & (start != end)
    closed = ~np.isin(part_of[start], part_of[start[is_rim]])
    one_way = np.bincount(edge, np.sign(end - start))[edge] != 0
    return part_of, closed[::3], not (one_way & closed).any()


def _hull(vertices: Array, triangles: IntArray) -> tuple[IntArray, bool]:
    """The vertices of the convex hull, and whether the triangles are its surface."""
    from scipy.spatial import ConvexHull

    try:
        hull = ConvexHull(vertices)
    except RuntimeError:  # a flat mesh
        return np.arange(len(vertices)), False
    p, q, r = vertices[triangles].transpose(1, 0, 2)
    normals = np.cross(q - p, r - p)
    area, volume = np.linalg.norm(normals, axis=1).sum() / 2, abs(np.sum(normals * p)) / 6
    return hull.vertices, np.allclose([area, volume], [hull.area, hull.volume], _CONVEX, 0.0)
