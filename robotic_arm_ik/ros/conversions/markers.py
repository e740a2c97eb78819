"""Between shapes and RViz markers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from visualization_msgs.msg import Marker

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.shapes import Box, Capsule, Compound, Cylinder, Shape, Sphere
from robotic_arm_ik.collision.geometry.voxel_surface import coarsened
from robotic_arm_ik.collision.state import MAX_SHAPES
from robotic_arm_ik.lie.poses import QUATERNION_TOLERANCE
from robotic_arm_ik.ros.conversions.marker_cdr import NO_POINTS, MarkerData, write_markers

Color = tuple[float, float, float, float]

OBSTACLE = (0.35, 0.6, 0.45, 0.8)
HELD = (0.6, 0.4, 0.8, 0.9)
LOOSE = (0.95, 0.65, 0.2, 1.0)
CONTACT = (0.9, 0.1, 0.1, 1.0)

_FLOOR_SHOWN = (4.0, 4.0, 0.002)  # m
_MOST_TRIANGLES_SHOWN = 20_000  # beyond this, a mesh shows as its bounding box
_SINGLE = {Marker.CUBE_LIST: Marker.CUBE, Marker.SPHERE_LIST: Marker.SPHERE}


class Drawing(NamedTuple):
    """One object to show: its simple shapes, with their poses in a TF frame."""

    name: str
    parts: Iterable[tuple[Shape, Array]]
    frame: str
    color: Color


def marker_shape(marker: MarkerData) -> Shape:
    """The shape of any marker but a MESH_RESOURCE."""
    count, scale = len(marker.points), tuple(marker.scale)
    if marker.type in _SINGLE:
        if count > MAX_SHAPES:
            raise InputError(f"it has {count} shapes, and a scene's limit is {MAX_SHAPES}")
        return Compound._repeating(_primitive(_SINGLE[marker.type], scale), marker.points)
    if marker.type == Marker.TRIANGLE_LIST:
        if count % 3:
            raise InputError(f"a triangle list needs 3 points a triangle, not {count} in all")
        return Mesh(marker.points, np.arange(count).reshape(-1, 3), scale)
    return _primitive(marker.type, scale)


@lru_cache(maxsize=1024)
def _primitive(kind: int, scale: tuple[float, ...]) -> Shape:
    """A sphere or cylinder with unequal diameters takes the largest, which holds it."""
    box = Box(scale)
    if kind == Marker.CUBE:
        return box
    if kind == Marker.SPHERE:
        return Sphere(max(box.size) / 2)
    if kind == Marker.CYLINDER:
        return Cylinder(max(box.size[:2]) / 2, box.size[2])
    raise InputError(f"type {kind} is no solid; use cubes, spheres, cylinders, triangles or meshes")


def marker_poses(markers: Sequence[MarkerData]) -> Array:
    """The (n, 4, 4) poses in the markers' frames. One that `lie.pose` would refuse is NaN."""
    from scipy.spatial.transform import Rotation

    rows = np.array([marker.pose for marker in markers]).reshape(-1, 7)
    rows[~rows[:, 3:].any(axis=1), 6] = 1.0  # RViz reads a zero quaternion as no rotation
    with np.errstate(all="ignore"):
        valid = abs(np.linalg.norm(rows[:, 3:], axis=1) - 1) <= QUATERNION_TOLERANCE
    valid &= np.isfinite(rows).all(axis=1)
    poses = np.tile(np.eye(4), (len(rows), 1, 1))
    poses[:, :3, 3] = rows[:, :3]
    if valid.any():
        poses[valid, :3, :3] = Rotation.from_quat(rows[valid, 3:]).as_matrix()
    poses[~valid] = np.nan
    return poses


def draw(drawings: Iterable[Drawing], clear_in: str | None = None) -> bytes:
    """A serialized MarkerArray. With a frame in `clear_in`, it begins with a DELETEALL."""
    from scipy.spatial.transform import Rotation

    markers = [] if clear_in is None else [MarkerData(clear_in, action=Marker.DELETEALL)]
    figures = [
        (drawing, number, figure)
        for drawing in drawings
        for number, figure in enumerate(f for part in drawing.parts for f in _figures(*part))
    ]
    if figures:
        poses = np.array([figure.pose for _, _, figure in figures])
        rows = np.hstack([poses[:, :3, 3], Rotation.from_matrix(poses[:, :3, :3]).as_quat()])
        for ((name, _, frame, color), number, (kind, _, scale, points)), row in zip(figures, rows):
            pose = row.tolist()
            markers.append(
                MarkerData(
                    frame, 0.0, name, number, kind, Marker.ADD, pose, scale, color, True, points
                )
            )
    return write_markers(markers)


class _Figure(NamedTuple):
    type: int
    pose: Array
    scale: Sequence[float]
    points: Array = NO_POINTS


def _figures(shape: Shape, pose: Array) -> Iterator[_Figure]:
    if isinstance(shape, Box):
        yield _Figure(Marker.CUBE, pose, shape.size)
    elif isinstance(shape, Sphere):
        yield _Figure(Marker.SPHERE, pose, [2 * shape.radius] * 3)
    elif isinstance(shape, Cylinder | Capsule):
        yield _Figure(Marker.CYLINDER, pose, [2 * shape.radius, 2 * shape.radius, shape.length])
        for end in (-0.5, 0.5) if isinstance(shape, Capsule) else ():
            yield from _figures(Sphere(shape.radius), pose @ lie.pose((0, 0, end * shape.length)))
    elif isinstance(shape, PointCloud):
        shown = coarsened(shape)
        if len(centres := shown.centres):  # RViz reports an empty list as an error
            yield _Figure(Marker.CUBE_LIST, pose, [shown.resolution] * 3, centres)
    elif isinstance(shape, Mesh) and len(shape.triangles) <= _MOST_TRIANGLES_SHOWN:
        yield _Figure(
            Marker.TRIANGLE_LIST, pose, (1, 1, 1), shape.vertices[shape.triangles.ravel()]
        )
    elif isinstance(shape, Mesh):
        low, high = shape.vertices.min(axis=0), shape.vertices.max(axis=0)
        yield _Figure(Marker.CUBE, pose @ lie.pose((low + high) / 2), (high - low).tolist())
    else:
        yield _Figure(Marker.CUBE, pose @ lie.pose((0, 0, -_FLOOR_SHOWN[2] / 2)), _FLOOR_SHOWN)
