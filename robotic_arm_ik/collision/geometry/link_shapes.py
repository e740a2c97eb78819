"""The robot's own collision shapes, and which of its links are neighbours."""

from functools import cache

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.collision.geometry.layout import MAX_CARRIED_SOLIDS
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.shapes import (
    Box,
    Capsule,
    Cylinder,
    Shape,
    Sphere,
    placement,
)
from robotic_arm_ik.model.robot import Geometry, Robot

Parts = list[tuple[Shape, Array]]

_ROUND = {"sphere": Sphere, "cylinder": Cylinder, "capsule": Capsule}


def link_shapes(robot: Robot) -> tuple[dict[str, Parts], dict[str, str]]:
    """By link: the shapes that could be read, and why any could not."""
    if sum(len(link.collisions) for link in robot.links.values()) > MAX_CARRIED_SOLIDS:
        raise FileError(
            f"{robot.name} has more collision elements than the limit of {MAX_CARRIED_SOLIDS}"
        )

    @cache
    def mesh(filename: str, scale: tuple[float, ...]) -> Mesh:
        return Mesh.from_file(filename, scale, near=robot.folder)

    def shape(geometry: Geometry) -> Shape:
        if geometry.kind == "mesh":
            return mesh(geometry.filename, geometry.size)
        return (
            Box(geometry.size) if geometry.kind == "box" else _ROUND[geometry.kind](*geometry.size)
        )

    shapes: dict[str, Parts] = {}
    faults = {name: link.collision_fault for name, link in robot.links.items()}
    for name, link in robot.links.items():
        for geometry in link.collisions:
            try:
                part = shape(geometry), placement(geometry.origin)
                shapes.setdefault(name, []).append(part)
            except InputError as error:
                faults[name] = faults[name] or str(error)
    return shapes, {name: fault for name, fault in faults.items() if fault}


def adjacent_links(robot: Robot) -> set[frozenset[str]]:
    """Pairs of links that a joint connects, directly or through links that have no shape."""
    shaped_above = {robot.root: robot.root}
    pairs = set()
    for joint in robot.joints.values():
        child = robot.links[joint.child]
        pairs.add(frozenset((shaped_above[joint.parent], joint.child)))
        has_shape = child.collisions or child.collision_fault
        shaped_above[joint.child] = joint.child if has_shape else shaped_above[joint.parent]
    return pairs
