"""Shapes and poses as entries of YAML, which scene files and programs have in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_positive
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.yaml_files import Value
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.point_cloud import RESOLUTION, PointCloud
from robotic_arm_ik.collision.geometry.shapes import (
    Box,
    Capsule,
    Compound,
    Cylinder,
    HalfSpace,
    Shape,
    Sphere,
    placement,
)
from robotic_arm_ik.lie.poses import pose, quaternion
from robotic_arm_ik.model.parsers.packages import find_file

SHAPE_KEYS = (
    "box",
    "sphere",
    "cylinder",
    "capsule",
    "mesh",
    "point_cloud",
    "half_space",
    "compound",
)
POSE_KEYS = ("xyz", "rpy", "quaternion")


class ShapeReader:
    """Reads the shapes of one text. The paths of meshes and clouds start at `folder`.

    Without a folder the text came from the network, and so it may name no file.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._meshes: dict[tuple[str, tuple[float, ...]], Mesh] = {}
        self._clouds: dict[tuple[str, float, float], PointCloud] = {}
        self.from_files: list[tuple[Value, Shape]] = []  # each value that names a file

    def read(self, entry: Value, fields: Mapping[str, Value]) -> Shape:
        """The shape of an entry, which has one of `SHAPE_KEYS` among its fields."""
        kinds = [kind for kind in SHAPE_KEYS if kind in fields]
        if len(kinds) != 1:
            raise entry.error(f"needs exactly one of the keys {', '.join(SHAPE_KEYS)}")
        kind, value = kinds[0], fields[kinds[0]]
        with located_at(value):
            if kind == "box":
                return Box(_dimensions(value, "size")[0].numbers(3))
            if kind == "sphere":
                return Sphere(_dimensions(value, "radius")[0].number())
            if kind == "mesh":
                return self._mesh(value)
            if kind == "point_cloud":
                return self._cloud(value)
            if kind == "half_space":
                value.mapping(())
                return HalfSpace()
            if kind == "compound":
                parts = [(part, part.mapping(SHAPE_KEYS + POSE_KEYS)) for part in value.items()]
                return Compound([(self.read(*part), read_pose(*part)) for part in parts])
            radius, length = (item.number() for item in _dimensions(value, "radius", "length"))
            return Cylinder(radius, length) if kind == "cylinder" else Capsule(radius, length)

    def entry(self, shape: Shape) -> dict[str, Any]:
        """As `shape_entry`, but a mesh or a cloud from a file is named by its full path."""
        if isinstance(shape, Compound):
            return {"compound": [self.entry(part) | pose_entry(at) for part, at in shape.parts]}
        for (address, scale), mesh in self._meshes.items():
            if mesh is shape:
                return {"mesh": {"file": self._full_path(address), "scale": list(scale)}}
        for (address, resolution, factor), cloud in self._clouds.items():
            if cloud is shape:
                file = self._full_path(address)
                return {"point_cloud": {"file": file, "resolution": resolution, "scale": factor}}
        return shape_entry(shape)

    def _full_path(self, address: str) -> str:
        return str(find_file(address, self._folder).resolve())

    def _mesh(self, value: Value) -> Mesh:
        keys = ("file", "scale", "vertices", "triangles")
        fields = value.mapping(keys) if value.is_mapping else {"file": value}
        scale = [1.0] * 3
        if given := fields.get("scale"):
            scale = given.numbers(3) if given.is_list else [given.number()] * 3
        if fields.keys() - {"scale"} == {"vertices", "triangles"}:
            return Mesh(_rows(fields["vertices"]), _rows(fields["triangles"]), scale)
        if fields.keys() - {"scale"} != {"file"}:
            raise value.error("needs the key 'file', or else 'vertices' and 'triangles'")
        if self._folder is None:
            raise value.error("text from a topic can name no file; give vertices and triangles")
        key = fields["file"].text(), tuple(scale)
        if key not in self._meshes:
            self._meshes[key] = Mesh.from_file(*key, near=self._folder)
        self.from_files.append((value, self._meshes[key]))
        return self._meshes[key]

    def _cloud(self, value: Value) -> PointCloud:
        keys = ("file", "points", "resolution", "scale")
        fields = value.mapping(keys) if value.is_mapping else {"file": value}
        resolution = fields["resolution"].number() if "resolution" in fields else RESOLUTION
        scale = as_positive(fields["scale"].number(), "scale") if "scale" in fields else 1.0
        if ("file" in fields) == ("points" in fields):
            raise value.error("needs the key 'file', or else 'points'")
        if "points" in fields:
            return PointCloud(scale * np.array(_rows(fields["points"])), resolution)
        if self._folder is None:
            raise value.error("text from a topic can name no file; give points")
        key = fields["file"].text(), resolution, scale
        if key not in self._clouds:
            self._clouds[key] = PointCloud.from_file(*key, near=self._folder)
        self.from_files.append((value, self._clouds[key]))
        return self._clouds[key]


def read_pose(entry: Value, fields: Mapping[str, Value]) -> Array:
    """The pose that the `POSE_KEYS` among an entry's fields give."""
    keys = [key for key in POSE_KEYS if key in fields]
    given = {key: fields[key].numbers(3 + (key == "quaternion")) for key in keys}
    with located_at(entry):
        return placement(pose(**given))


def shape_entry(shape: Shape) -> dict[str, Any]:
    """The field from which `ShapeReader` reads this shape again, with no file."""
    if isinstance(shape, Box):
        return {"box": list(shape.size)}
    if isinstance(shape, Sphere):
        return {"sphere": shape.radius}
    if isinstance(shape, Cylinder | Capsule):
        kind = "cylinder" if isinstance(shape, Cylinder) else "capsule"
        return {kind: {"radius": shape.radius, "length": shape.length}}
    if isinstance(shape, Mesh):
        # Files repeat a vertex for each triangle, which would make the text six times as long.
        vertices, index = np.unique(shape.vertices, axis=0, return_inverse=True)
        triangles = index.ravel()[shape.triangles]
        return {"mesh": {"vertices": vertices.tolist(), "triangles": triangles.tolist()}}
    if isinstance(shape, PointCloud):
        points = shape.centres.round(6).tolist()  # still well inside the smallest voxels
        return {"point_cloud": {"points": points, "resolution": shape.resolution}}
    if isinstance(shape, HalfSpace):
        return {"half_space": {}}
    if isinstance(shape, Compound):
        return {"compound": [shape_entry(part) | pose_entry(at) for part, at in shape.parts]}
    raise InputError(f"{shape!r:.60} cannot be written as text")


def pose_entry(placed: Array) -> dict[str, Any]:
    """The fields from which `read_pose` reads this pose again, to within rounding."""
    return {"xyz": placed[:3, 3].tolist(), "quaternion": quaternion(placed).tolist()}


@contextmanager
def located_at(value: Value) -> Iterator[None]:
    """Give an error the file and line of a value, unless it has them."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(f"{value.source}:"):
            raise
        raise value.error(str(error)) from None


def _dimensions(value: Value, *names: str) -> list[Value]:
    """A shape's dimensions. One that has only one may leave its name out."""
    if len(names) == 1 and not value.is_mapping:
        return [value]
    fields = value.mapping(names, names)
    return [fields[name] for name in names]


def _rows(value: Value) -> list[list[float]]:
    return [row.numbers(3) for row in value.items()]
