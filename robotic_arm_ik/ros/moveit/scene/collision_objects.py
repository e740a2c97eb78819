"""Between MoveIt's collision objects and our shapes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, Transform
from moveit_msgs.msg import CollisionObject
from shape_msgs.msg import Mesh as MeshMessage
from shape_msgs.msg import MeshTriangle, Plane, SolidPrimitive

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.shapes import (
    Box,
    Capsule,
    Compound,
    Cylinder,
    HalfSpace,
    Shape,
    Sphere,
    parts_of,
)
from robotic_arm_ik.collision.state import MAX_SHAPES
from robotic_arm_ik.model.kinematic_tree import z_along
from robotic_arm_ik.ros.conversions.messages import to_pose, xyz, xyzw
from robotic_arm_ik.ros.scene.meshes import built_mesh

Part = tuple[Shape, Array]

_CONE_SIDES = 32
_DIMENSIONS = {
    SolidPrimitive.BOX: 3,
    SolidPrimitive.SPHERE: 1,
    SolidPrimitive.CYLINDER: 2,
    SolidPrimitive.CONE: 2,
}


class MoveItShape(Compound):
    """Marks an object as having come through MoveIt's interfaces, and carries its subframes."""

    def __init__(self, parts: Iterable[Part], subframes: Mapping[str, Array]) -> None:
        super().__init__(parts)
        self.subframes = subframes


class ReceivedOctomap(PointCloud):
    """Marks a cloud as having come through MoveIt's interfaces."""


def subframes_of(shape: Shape) -> Mapping[str, Array]:
    return shape.subframes if isinstance(shape, MoveItShape) else {}


def read_pose(message: Pose) -> Array:
    """As MoveIt reads a shape's pose: any quaternion is normalised, and zeros are no rotation."""
    quaternion = as_array(xyzw(message.orientation), "quaternion")
    largest = abs(quaternion).max()
    quaternion = quaternion / largest if largest else np.array([0.0, 0.0, 0.0, 1.0])
    return lie.pose(xyz(message.position), quaternion=quaternion / np.linalg.norm(quaternion))


def read_transform(message: Transform) -> Array:
    return lie.pose(xyz(message.translation)) @ read_pose(Pose(orientation=message.rotation))


def has_geometry(message: CollisionObject) -> bool:
    return bool(message.primitives or message.meshes or message.planes)


def read_object(message: CollisionObject, robot_centre: Array) -> tuple[list[Part], Array]:
    """The parts in the object's frame, and its pose in the header's.

    A plane is solid on the side away from `robot_centre`, which is in the header's frame too.
    """
    count = len(message.primitives) + len(message.meshes) + len(message.planes)
    if not 0 < count <= MAX_SHAPES:
        raise InputError(f"it has {count} shapes, and needs 1 to {MAX_SHAPES}")
    pose = read_pose(message.pose)
    parts = [
        *(
            (from_primitive(m), at)
            for m, at in with_poses(message.primitives, message.primitive_poses)
        ),
        *((_from_mesh(m), at) for m, at in with_poses(message.meshes, message.mesh_poses)),
    ]
    for plane, at in with_poses(message.planes, message.plane_poses):
        seen_from = lie.inverse(pose @ at)[:3] @ np.append(robot_centre, 1.0)
        parts.append((HalfSpace(), at @ _plane_pose(plane, seen_from)))
    if count == 1 and not message.planes and (pose == np.eye(4)).all():
        return [(parts[0][0], pose)], parts[0][1]  # MoveIt takes the shape's pose as the object's
    return parts, pose


def read_subframes(message: CollisionObject) -> dict[str, Array]:
    if len(message.subframe_names) != len(message.subframe_poses):
        raise InputError("it needs one subframe pose for each subframe name")
    return dict(zip(message.subframe_names, map(read_pose, message.subframe_poses)))


def with_poses(shapes: Sequence[Any], poses: Sequence[Pose]) -> Iterator[tuple[Any, Array]]:
    if len(poses) > len(shapes):
        raise InputError(f"there are {len(poses)} poses for {len(shapes)} shapes")
    for shape, pose in zip_longest(shapes, poses):
        yield shape, np.eye(4) if pose is None else read_pose(pose)


def from_primitive(message: SolidPrimitive) -> Shape:
    if message.type not in _DIMENSIONS:
        raise InputError(f"primitive type {message.type} is not BOX, SPHERE, CYLINDER or CONE")
    count = _DIMENSIONS[message.type]
    sizes = as_array(message.dimensions[:count], "dimensions", (count,))
    if message.type == SolidPrimitive.BOX:
        return Box(sizes)
    if message.type == SolidPrimitive.SPHERE:
        return Sphere(sizes[0])
    cylinder = Cylinder(radius=sizes[1], length=sizes[0])
    return cylinder if message.type == SolidPrimitive.CYLINDER else _cone_in(cylinder)


def _cone_in(cylinder: Cylinder) -> Mesh:
    """A pyramid of many sides, just around the cone."""
    sides, top = np.arange(_CONE_SIDES), cylinder.length / 2
    angles, radius = 2 * np.pi * sides / _CONE_SIDES, cylinder.radius / np.cos(np.pi / _CONE_SIDES)
    rim = [(radius * np.cos(angle), radius * np.sin(angle), -top) for angle in angles]
    edges = [(side, (side + 1) % _CONE_SIDES) for side in range(_CONE_SIDES)]
    triangles = [(a, b, _CONE_SIDES) for a, b in edges] + [
        (b, a, _CONE_SIDES + 1) for a, b in edges
    ]
    return Mesh([*rim, (0, 0, top), (0, 0, -top)], triangles)


def _from_mesh(message: MeshMessage) -> Mesh:
    # Number by number, so that other threads get their turns.
    corners = np.fromiter((i for t in message.triangles for i in t.vertex_indices.tolist()), int)
    vertices = np.fromiter((value for vertex in message.vertices for value in xyz(vertex)), float)
    return built_mesh(Mesh(vertices.reshape(-1, 3), corners.reshape(-1, 3)))


def _plane_pose(plane: Plane, free: Array) -> Array:
    """The pose of the plane a x + b y + c z + d = 0, with its z towards the point `free`."""
    numbers = as_array(plane.coef, "a plane's coefficients")
    length = np.linalg.norm(numbers[:3].clip(-1e100, 1e100))
    if not 1e-12 < length < 1e100:
        raise InputError(f"a plane's normal cannot be {numbers[:3]}")
    normal, offset = numbers[:3] / length, numbers[3] / length
    pose = z_along(normal if normal @ free + offset >= 0 else -normal)
    pose[:3, 3] = -offset * normal
    return pose


def write_object(name: str, shape: Shape, pose: Array, frame: str) -> CollisionObject:
    message = CollisionObject(id=name, pose=to_pose(pose), operation=CollisionObject.ADD)
    message.header.frame_id = frame
    for part, at in parts_of(shape, np.eye(4)):
        if isinstance(part, HalfSpace):
            message.planes.append(Plane(coef=[0.0, 0.0, 1.0, 0.0]))
            message.plane_poses.append(to_pose(at))
        elif isinstance(part, PointCloud):  # a held one; the octomap has those of the world
            if len(centres := part.centres):
                low, high = centres.min(axis=0), centres.max(axis=0)
                sizes = (high - low + part.resolution).tolist()
                message.primitives.append(SolidPrimitive(type=SolidPrimitive.BOX, dimensions=sizes))
                message.primitive_poses.append(to_pose(at @ lie.pose((low + high) / 2)))
        elif isinstance(part, Mesh):
            vertices = [Point(x=x, y=y, z=z) for x, y, z in part.vertices.tolist()]
            triangles = [MeshTriangle(vertex_indices=row) for row in part.triangles.tolist()]
            message.meshes.append(MeshMessage(vertices=vertices, triangles=triangles))
            message.mesh_poses.append(to_pose(at))
        else:
            for kind, sizes, height in _primitives(part):
                message.primitives.append(SolidPrimitive(type=kind, dimensions=sizes))
                message.primitive_poses.append(to_pose(at @ lie.pose((0.0, 0.0, height))))
    message.subframe_names = list(subframes_of(shape))
    message.subframe_poses = [to_pose(at) for at in subframes_of(shape).values()]
    return message


def _primitives(shape: Shape) -> Iterator[tuple[int, list[float], float]]:
    """A shape as SolidPrimitives, each with its offset along z. MoveIt has no capsule."""
    if isinstance(shape, Box):
        yield SolidPrimitive.BOX, list(shape.size), 0.0
    if isinstance(shape, Sphere):
        yield SolidPrimitive.SPHERE, [shape.radius], 0.0
    if isinstance(shape, Cylinder | Capsule):
        yield SolidPrimitive.CYLINDER, [shape.length, shape.radius], 0.0
    if isinstance(shape, Capsule):
        for end in (-0.5, 0.5):
            yield SolidPrimitive.SPHERE, [shape.radius], end * shape.length
