"""Triangles to draw: a robot's meshes and primitives, sticks where it has none, and obstacles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from trimesh import creation

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.mesh_files import read_mesh
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.shapes import Box, Capsule, Cylinder, Shape, Sphere
from robotic_arm_ik.collision.geometry.voxel_surface import coarsened, voxel_triangles
from robotic_arm_ik.model import outline
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.model.robot import Geometry
from robotic_arm_ik.view.drawing.mesh_colors import Color, part_colors

_PLAIN = ((222, 226, 232), (112, 130, 156))  # by turns, for links that name no colour
_STICK, _JOINT = (196, 203, 214), (58, 96, 150)
_STICK_RADIUS = 0.02  # of the arm's length
_ROUND = {"sphere": Sphere, "cylinder": Cylinder, "capsule": Capsule}
_FLOOR = (4.0, 4.0, 0.002)  # m


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: Array
    faces: IntArray
    color: Color = _STICK

    def placed(self, pose: Array, color: Color) -> "Surface":
        return Surface(self.vertices @ pose[:3, :3].T + pose[:3, 3], self.faces, color)


Part = tuple[Surface, Color | None]  # of a mesh file


def merged(surfaces: list[Surface]) -> Surface:
    """In the colour of the first."""
    starts = np.cumsum([0, *(len(surface.vertices) for surface in surfaces)])
    faces = [surface.faces + start for surface, start in zip(surfaces, starts)]
    vertices = [surface.vertices for surface in surfaces]
    return Surface(np.vstack(vertices), np.vstack(faces), surfaces[0].color)


def link_surfaces(arm: Arm) -> tuple[dict[str, list[Surface]], dict[str, str]]:
    """By link: what to draw in its frame, and why any of its own shapes could not be read.

    A link shows its visuals, or else its collision shapes, or else sticks to its joints.
    """
    robot = arm.robot
    read = cache(lambda address: _read(find_file(address, robot.folder)))
    surfaces: dict[str, list[Surface]] = {}
    faults: dict[str, str] = {}
    for number, (name, link) in enumerate(robot.links.items()):
        for shapes in filter(None, (link.visuals, link.collisions)):
            try:
                plain = _PLAIN[number % 2]
                surfaces[name] = [part for s in shapes for part in _of_geometry(s, read, plain)]
                break
            except InputError as error:
                faults.setdefault(name, str(error))
    faults = {name: fault for name, fault in faults.items() if name not in surfaces}
    if faults or not surfaces:
        bare, radius = robot.links.keys() - surfaces.keys(), _STICK_RADIUS * outline.length(arm)
        if faults:  # a link that stands still and never had a shape, like `world`, is only a frame
            bare = {n for n in bare if n in faults or any(j.moves for j in robot.joints_to(n))}
        for joint in robot.joints.values():
            if joint.parent in bare:
                thickness = radius if _is_on_chain(arm, joint) else radius / 2.5
                surfaces.setdefault(joint.parent, []).extend(_sticks(joint, thickness))
    return {name: parts for name, parts in surfaces.items() if parts}, faults


def _is_on_chain(arm: Arm, joint: Joint) -> bool:
    """Fingers and cameras are drawn thinner than the chain."""
    return joint in arm.joints or joint in arm.robot.joints_to(arm.base)


def _read(path: Path) -> list[Part]:
    vertices, faces = read_mesh(path)
    if not (len(faces) and np.isfinite(vertices).all()):
        raise FileError(f"{path}: it has no triangles, or some that are not finite")
    colors = part_colors(path)
    if sum(count for count, _ in colors) != len(faces):
        return [(Surface(vertices, faces), None)]
    parts = []
    for count, color in colors:
        used, own = np.unique(faces[:count], return_inverse=True)
        parts.append((Surface(vertices[used], own.reshape(-1, 3)), color))
        faces = faces[count:]
    return [part for part in parts if len(part[0].faces)]


def _of_geometry(
    geometry: Geometry, read: Callable[[str], list[Part]], plain: Color
) -> list[Surface]:
    """A mesh's own colours come before the description's."""
    if geometry.color is not None:
        red, green, blue = (round(255 * min(max(part, 0.0), 1.0)) for part in geometry.color[:3])
        plain = red, green, blue
    size, origin = geometry.size, geometry.origin
    if geometry.kind != "mesh":
        shape = Box(size) if geometry.kind == "box" else _ROUND[geometry.kind](*size)
        return [of_shape(shape).placed(origin, plain)]
    winding = -1 if np.prod(size) < 0 else 1  # a mirror image is inside out
    return [
        Surface(mesh.vertices * size, mesh.faces[:, ::winding]).placed(origin, color or plain)
        for mesh, color in read(geometry.filename)
    ]


def of_shape(shape: Shape) -> Surface:
    if isinstance(shape, Mesh):
        return _faceted(shape.vertices, shape.triangles)
    if isinstance(shape, PointCloud):
        corners = voxel_triangles(coarsened(shape)).reshape(-1, 3)
        return Surface(corners, np.arange(len(corners)).reshape(-1, 3))
    if isinstance(shape, Box):
        cube = creation.box()
        return _faceted(cube.vertices * shape.size, cube.faces)
    if isinstance(shape, Cylinder):
        unit = _unit_cylinder()
        return Surface(unit.vertices * (shape.radius, shape.radius, shape.length), unit.faces)
    if isinstance(shape, Sphere | Capsule):
        ball = creation.uv_sphere(count=(16, 12))  # an even count leaves no ring on the equator
        vertices = ball.vertices * shape.radius
        if isinstance(shape, Capsule):
            vertices[:, 2] += np.sign(ball.vertices[:, 2]) * shape.length / 2
        return Surface(vertices, ball.faces)
    floor = of_shape(Box(_FLOOR))
    return Surface(floor.vertices - (0, 0, _FLOOR[2] / 2), floor.faces)


def _faceted(vertices: Array, faces: IntArray) -> Surface:
    """The browser shades smoothly across shared vertices, so sharp edges must share none."""
    return Surface(vertices[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3))


@cache
def _unit_cylinder() -> Surface:
    solid = creation.cylinder(1.0, 1.0, sections=32)
    is_cap = abs(solid.face_normals[:, 2]) > 0.5
    wall = Surface(np.array(solid.vertices), solid.faces[~is_cap])
    return merged([wall, _faceted(solid.vertices, solid.faces[is_cap])])


def _sticks(joint: Joint, radius: float) -> list[Surface]:
    """In the parent's frame: a stick to the joint, and a drum on its axis or a rail along it."""
    centre, axis = joint.origin[:3, 3], joint.origin[:3, :3] @ joint.axis
    parts = []
    if centre.any():
        parts.append(_rod(Capsule, np.zeros(3), centre, radius, _STICK))
    if joint.kind == "prismatic" and 0 < joint.upper - joint.lower < np.inf:
        ends = centre + axis * joint.lower, centre + axis * joint.upper
        parts.append(_rod(Cylinder, *ends, 0.7 * radius, _JOINT))
    elif joint.moves:
        half = 1.6 * radius * axis
        parts.append(_rod(Cylinder, centre - half, centre + half, 1.6 * radius, _JOINT))
    return parts


def _rod(
    kind: type[Cylinder | Capsule], start: Array, end: Array, radius: float, color: Color
) -> Surface:
    pose = np.array(trimesh.geometry.align_vectors((0, 0, 1), end - start))
    pose[:3, 3] = (start + end) / 2
    return of_shape(kind(radius, float(np.linalg.norm(end - start)))).placed(pose, color)
