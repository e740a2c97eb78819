"""Reads a URDF's <link> elements. A fault in one costs only the part that has it."""

import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.xml_files import Element
from robotic_arm_ik.lie.poses import pose
from robotic_arm_ik.model.robot import Geometry, Inertial, Link

MAX_MAGNITUDE = 1e9  # far beyond any robot, and far from overflow


def check_size(numbers: Iterable[float], element: Element, owner: str) -> None:
    if (largest := max(map(abs, numbers))) > MAX_MAGNITUDE:
        problem = f"<{element.tag}> has {largest:g}, beyond the limit of {MAX_MAGNITUDE:g}"
        raise element.error(owner, problem)


def read_origin(element: Element, owner: str) -> Array:
    origin = element.first("origin")
    xyz, rpy = (origin.numbers(name, owner, 3, (0, 0, 0)) for name in ("xyz", "rpy"))
    check_size(xyz, origin, owner)
    if "quat_xyzw" not in origin.attributes:
        return pose(xyz, rpy=rpy)
    if "rpy" in origin.attributes:
        raise origin.error(owner, "<origin> has both rpy and quat_xyzw; keep one")
    quaternion = origin.numbers("quat_xyzw", owner, 4)
    check_size(quaternion, origin, owner)
    length = math.hypot(*quaternion)
    return pose(xyz, quaternion=np.divide(quaternion, length) if length > 1e-12 else None)


def read_link(element: Element, materials: Mapping[str, Element], notes: list[str]) -> Link:
    name = element.text("name", "a link")
    owner = f"link {name!r}"
    collision_faults: list[str] = []
    visuals = _read_shapes(element.all("visual"), owner, materials, notes.append)
    collisions = _read_shapes(element.all("collision"), owner, materials, collision_faults.append)
    notes += collision_faults
    inertial = None
    try:
        if element.all("inertial"):
            inertial = _read_inertial(element.first("inertial"), owner)
    except FileError as error:
        notes.append(str(error))
    return Link(name, visuals, collisions, inertial, "; ".join(collision_faults))


def _read_shapes(
    elements: list[Element],
    owner: str,
    materials: Mapping[str, Element],
    report: Callable[[str], None],
) -> tuple[Geometry, ...]:
    shapes = []
    for element in elements:
        try:
            shapes.append(_read_shape(element, owner, materials))
        except FileError as error:
            report(str(error))
    return tuple(shapes)


def _read_shape(element: Element, owner: str, materials: Mapping[str, Element]) -> Geometry:
    shape = next(iter(element.first("geometry").children), element)
    filename = ""
    if shape.tag == "box":
        size = shape.numbers("size", owner, 3)
    elif shape.tag == "sphere":
        size = shape.numbers("radius", owner, 1)
    elif shape.tag in ("cylinder", "capsule"):
        size = (shape.number("radius", owner), shape.number("length", owner))
    elif shape.tag == "mesh":
        size, filename = shape.numbers("scale", owner, 3, (1, 1, 1)), shape.text("filename", owner)
    else:
        raise shape.error(owner, "<geometry> needs a box, sphere, cylinder, capsule or mesh")
    check_size(size, shape, owner)
    color = _read_color(element.first("material"), owner, materials)
    return Geometry(shape.tag, size, read_origin(element, owner), filename, color)


def _read_color(
    material: Element, owner: str, materials: Mapping[str, Element]
) -> tuple[float, ...] | None:
    if not material.all("color"):
        material = materials.get(material.attributes.get("name", ""), material)
    try:
        return material.first("color").numbers("rgba", owner, 4)
    except FileError:  # the shape is worth having without its colour
        return None


def _read_inertial(element: Element, owner: str) -> Inertial:
    origin, tensor = read_origin(element, owner), element.first("inertia")
    names = (("ixx", "ixy", "ixz"), ("ixy", "iyy", "iyz"), ("ixz", "iyz", "izz"))
    inertia = np.array([[tensor.number(name, owner, 0.0) for name in row] for row in names])
    rotation = origin[:3, :3]
    mass = element.first("mass").number("value", owner)
    return Inertial(mass, origin[:3, 3], rotation @ inertia @ rotation.T)
