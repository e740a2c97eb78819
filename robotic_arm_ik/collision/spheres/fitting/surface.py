"""The surface of a body, as triangles of shape (n, 3, 3)."""

from itertools import product

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.layout import CYLINDER, Row
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.solids import Solids
from robotic_arm_ik.collision.geometry.voxel_tree import leaf_corners

_SIDES = 48  # of the prism around a cylinder
_BALL_POINTS = 300
_Z = np.array([0.0, 0.0, 1.0])
_THINNEST = 1e-6  # m: a flat primitive has no convex hull
_MOST_CUTS = 10_000  # at once: slivers triple in number each time that their length is halved
_STARTING_AT = np.array([[0, 1, 2], [1, 2, 0], [2, 0, 1]])
_NEXT, _PREVIOUS = _STARTING_AT[1:]


def surface_of(solids: Solids) -> Array:
    """Return the triangles of a mesh, of a cloud's boxes, or of a polyhedron around a primitive."""
    parts = []
    for row, mesh in zip(solids.rows, solids.meshes):
        if isinstance(mesh, Mesh):
            corners = mesh.tables.points[: row["hull"]]
        else:
            corners = _around(row) if mesh is None else _of_cloud(mesh) - row["half"]
        pose = row["pose"].reshape(4, 3)
        parts.append(corners.reshape(-1, 3) @ pose[:3] + pose[3])
    return np.concatenate(parts).reshape(-1, 3, 3)


def area_vectors(triangles: Array) -> Array:
    """Return each triangle's normal, with its area as the length."""
    a, b = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return (a[:, _NEXT] * b[:, _PREVIOUS] - a[:, _PREVIOUS] * b[:, _NEXT]) / 2


def scattered_points(triangles: Array, count: int, random: np.random.Generator) -> Array:
    """Return `count` points (count, 3) that are spread evenly over the surface."""
    areas = np.cumsum(np.linalg.norm(area_vectors(triangles), axis=1))
    chosen = triangles[areas.searchsorted(np.linspace(0, areas[-1], count, endpoint=False))]
    return np.einsum("nc,nci->ni", random.dirichlet(np.ones(3), count), chosen)


def subdivided(triangles: Array, longest: float) -> Array:
    """Halve triangles across their longest edges, until none is over `longest`, or too many are."""
    finished = []
    while True:
        edges = triangles - triangles[:, _NEXT]
        squares = np.einsum("nei,nei->ne", edges, edges)
        first = squares.argmax(axis=1)
        is_long = squares[np.arange(len(first)), first] > longest**2
        finished.append(triangles[~is_long])
        if not 0 < is_long.sum() < _MOST_CUTS:
            return np.concatenate([*finished, triangles[is_long]])
        cut = triangles[np.flatnonzero(is_long)[:, None], _STARTING_AT[first[is_long]]]
        triangles = np.concatenate([cut, cut])
        triangles[: len(cut), 0] = triangles[len(cut) :, 1] = (cut[:, 0] + cut[:, 1]) / 2


def _of_cloud(cloud: PointCloud) -> Array:
    """The corners of its boxes' triangles, counted from the lowest corner of all."""
    from scipy.spatial import ConvexHull

    cube = np.array(list(product((False, True), repeat=3)))
    is_high, (low, high) = cube[ConvexHull(cube).simplices.ravel()], leaf_corners(cloud._boxes)
    return np.where(is_high, high[:, None], low[:, None]) * cloud.resolution


def _around(primitive: Row) -> Array:
    from scipy.spatial import ConvexHull

    half = primitive["half"].clip(min=_THINNEST)
    if primitive["margin"] > _THINNEST:  # a sphere or a capsule
        points = primitive["margin"] * _around_unit_ball()
        points = np.concatenate([points + side * half * _Z for side in (-1, 1)])
    elif primitive["kind"] == CYLINDER:
        angles = np.arange(_SIDES) * 2 * np.pi / _SIDES
        rim = np.column_stack([np.cos(angles), np.sin(angles)]) / np.cos(np.pi / _SIDES)
        points = half * np.array([(x, y, z) for x, y in rim for z in (-1, 1)])
    else:
        points = (half + primitive["margin"]) * np.array(list(product((-1, 1), repeat=3)))
    return points[ConvexHull(points).simplices]


def _around_unit_ball() -> Array:
    """Points on a Fibonacci spiral, so far out that their hull holds the unit ball."""
    from scipy.spatial import ConvexHull

    z = np.linspace(-1, 1, _BALL_POINTS)
    angles, across = np.arange(_BALL_POINTS) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - z**2)
    points = np.column_stack([across * np.cos(angles), across * np.sin(angles), z])
    return points / abs(ConvexHull(points).equations[:, 3]).min()
