"""Between shapes and RViz markers."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.contact import Contact
from robotic_arm_ik.collision.mesh import Mesh
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.shapes import Box, Capsule, Compound, Cylinder, Shape, Sphere
from robotic_arm_ik.ros.conversions.messages import fill_xyz, require_few_enough, to_pose, xyz

Color = tuple[float, float, float, float]

OBSTACLE = (0.35, 0.6, 0.45, 0.8)
HELD = (0.6, 0.4, 0.8, 0.9)
LOOSE = (0.95, 0.65, 0.2, 1.0)
CONTACT = (0.9, 0.1, 0.1, 1.0)

_FLOOR_SHOWN = (4.0, 4.0, 0.002)  # m
_MOST_TRIANGLES_SHOWN = 20_000  # beyond this, a mesh shows as its bounding box
_SINGLE = {Marker.CUBE_LIST: Marker.CUBE, Marker.SPHERE_LIST: Marker.SPHERE}


def from_marker(marker: Marker) -> Shape:
    require_few_enough(marker.points)
    scale = xyz(marker.scale)
    if marker.type in _SINGLE:
        shape = _primitive(_SINGLE[marker.type], scale)
        return Compound((shape, lie.pose(xyz(point))) for point in marker.points)
    if marker.type == Marker.MESH_RESOURCE:
        return Mesh.from_file(marker.mesh_resource, scale)
    if marker.type == Marker.TRIANGLE_LIST:
        corners = [xyz(point) for point in marker.points]
        if len(corners) % 3:
            raise InputError(
                f"a triangle list needs 3 points a triangle, not {len(corners)} in all"
            )
        return Mesh(corners, np.arange(len(corners)).reshape(-1, 3), scale)
    return _primitive(marker.type, scale)


def _primitive(kind: int, scale: Sequence[float]) -> Shape:
    """A sphere or cylinder with unequal diameters takes the largest, which holds it."""
    box = Box(scale)
    if kind == Marker.CUBE:
        return box
    if kind == Marker.SPHERE:
        return Sphere(max(box.size) / 2)
    if kind == Marker.CYLINDER:
        return Cylinder(max(box.size[:2]) / 2, box.size[2])
    raise InputError(f"type {kind} is no solid; use cubes, spheres, cylinders, triangles or meshes")


def to_markers(
    name: str, parts: Iterable[tuple[Shape, Array]], frame: str, color: Color
) -> list[Marker]:
    markers = [marker for shape, pose in parts for marker in _draw(shape, pose)]
    for number, marker in enumerate(markers):
        marker.header.frame_id, marker.ns, marker.id = frame, name, number
        marker.frame_locked = True
        marker.color.r, marker.color.g, marker.color.b, marker.color.a = color
    return markers


def _draw(shape: Shape, pose: Array) -> Iterator[Marker]:
    if isinstance(shape, Box):
        yield _marker(Marker.CUBE, pose, shape.size)
    elif isinstance(shape, Sphere):
        yield _marker(Marker.SPHERE, pose, [2 * shape.radius] * 3)
    elif isinstance(shape, Cylinder | Capsule):
        yield _marker(Marker.CYLINDER, pose, [2 * shape.radius, 2 * shape.radius, shape.length])
        for end in (-0.5, 0.5) if isinstance(shape, Capsule) else ():
            yield from _draw(Sphere(shape.radius), pose @ lie.pose((0, 0, end * shape.length)))
    elif isinstance(shape, Mesh) and len(shape.triangles) <= _MOST_TRIANGLES_SHOWN:
        marker = _marker(Marker.TRIANGLE_LIST, pose, (1, 1, 1))
        points = [Point(x=x, y=y, z=z) for x, y, z in shape.vertices.tolist()]
        marker.points.extend(points[corner] for corner in shape.triangles.flat)
        yield marker
    elif isinstance(shape, Mesh):
        low, high = shape.vertices.min(axis=0), shape.vertices.max(axis=0)
        yield _marker(Marker.CUBE, pose @ lie.pose((low + high) / 2), (high - low).tolist())
    else:
        yield _marker(Marker.CUBE, pose @ lie.pose((0, 0, -_FLOOR_SHOWN[2] / 2)), _FLOOR_SHOWN)


def _marker(kind: int, pose: Array, scale: Sequence[float]) -> Marker:
    marker = Marker(type=kind, pose=to_pose(pose))
    fill_xyz(marker.scale, [float(size) for size in scale])
    return marker


def scene_markers(scene: Scene, prefix: str) -> MarkerArray:
    array = _replacing_all(prefix + scene.arm.base)
    for name, item in scene.objects.items():
        color = HELD if item.held else OBSTACLE
        array.markers.extend(to_markers(name, item.parts, prefix + item.frame, color))
    return array


def contact_markers(contacts: Sequence[Contact], frame: str) -> MarkerArray:
    array = _replacing_all(frame)
    for contact in contacts:
        dot = Sphere(0.015), lie.pose(contact.point)
        name = f"{contact.first} / {contact.second}"
        array.markers.extend(to_markers(name, [dot], frame, CONTACT))
    return array


def _replacing_all(frame: str) -> MarkerArray:
    clear = Marker(action=Marker.DELETEALL)
    clear.header.frame_id = frame
    return MarkerArray(markers=[clear])
