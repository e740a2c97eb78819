"""Reads a YAML scene file: a floor, obstacles, pairs that may touch, and loose objects."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_number, as_positive
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.yaml_files import Value, read_yaml
from robotic_arm_ik.collision.geometry.shapes import Box, HalfSpace, Sphere, placement
from robotic_arm_ik.collision.scene import FLOOR, Scene
from robotic_arm_ik.collision.shape_entries import (
    POSE_KEYS,
    SHAPE_KEYS,
    ShapeReader,
    located_at,
    read_pose,
)
from robotic_arm_ik.collision.state import MAX_SHAPES

MAX_LOOSE_OBJECTS = 50

_SECTIONS = ("floor_height", "floor_frame", "obstacles", "allowed", "loose_objects")
_MATERIAL = ("mass", "restitution", "friction")
_MOTION = ("velocity", "angular_velocity")
_OBSTACLE = ("name", *SHAPE_KEYS, *POSE_KEYS, "link", "frame", "touch")
_LOOSE = ("name", "box", "sphere", *POSE_KEYS, *_MATERIAL, *_MOTION)


@dataclass(frozen=True, eq=False)
class LooseObject:
    """A uniform sphere or box for the simulator, as it starts, in the arm's base frame."""

    name: str
    shape: Sphere | Box
    pose: Array
    mass: float = 0.1
    restitution: float = 0.5
    friction: float = 0.5
    velocity: tuple[float, ...] = (0.0, 0.0, 0.0)
    angular_velocity: tuple[float, ...] = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        if not isinstance(self.shape, Sphere | Box):
            raise InputError(f"a loose object must be a Sphere or a Box, not {self.shape!r:.60}")
        size = self.shape.radius if isinstance(self.shape, Sphere) else min(self.shape.size)
        as_number(size, "a loose object's size", 1e-3, 10.0)
        as_positive(self.mass, "mass")
        as_number(self.restitution, "restitution", 0.0, 1.0)
        as_number(self.friction, "friction", 0.0, 10.0)
        for name in _MOTION:
            as_number(np.linalg.norm(as_array(getattr(self, name), name, (3,))), name, 0.0, 1000.0)
        object.__setattr__(self, "pose", placement(self.pose))


class SceneFile:
    """A YAML scene file, read and checked. Its poses are in the arm's base frame.

    Args:
        path: The file. The paths of its meshes start at its folder.

    Raises:
        FileError: The file or one of its meshes cannot be read; the message gives the line.
    """

    def __init__(self, path: FilePath) -> None:
        self.shapes = ShapeReader(Path(path).expanduser().absolute().parent)
        sections = read_yaml(path).mapping(_SECTIONS)
        self._floor = sections.get("floor_height")
        self.floor_height = self._floor.number() if self._floor else None
        self.floor_frame = _text(sections, "floor_frame")
        if "floor_frame" in sections and not self._floor:
            raise sections["floor_frame"].error("is of no use without floor_height")
        self._obstacles = [
            (entry, fields, self.shapes.read(entry, fields), read_pose(entry, fields))
            for entry, fields in _entries(sections.get("obstacles"), _OBSTACLE, MAX_SHAPES)
        ]
        self._allowed = sections["allowed"].items() if "allowed" in sections else []
        for pair in self._allowed:
            if not pair.is_list or len(pair.items()) != 2:
                raise pair.error("each entry must be two names, as in [left_finger, cup]")
        self.loose_objects = [
            self._loose(entry, fields)
            for entry, fields in _entries(sections.get("loose_objects"), _LOOSE, MAX_LOOSE_OBJECTS)
        ]

    def apply(self, scene: Scene) -> None:
        """Add the floor, the obstacles and the allowed pairs: all of them, or on an error none.

        Args:
            scene: The scene to edit.

        Raises:
            FileError: An entry does not fit the scene's robot; the message gives the line.
        """
        fill_scene(scene, self)

    def _add_obstacles(self, scene: Scene) -> None:
        for entry, fields, shape, placed in self._obstacles:
            name, link, frame = (_text(fields, key) for key in ("name", "link", "frame"))
            touch = [item.text() for item in fields["touch"].items()] if "touch" in fields else []
            with located_at(entry):
                scene.add(name or "", shape, placed, link=link, frame=frame, touch=touch)
        for pair in self._allowed:
            first, second = (item.text() for item in pair.items())
            with located_at(pair):
                scene.allow(first, second)

    def _loose(self, entry: Value, fields: Mapping[str, Value]) -> LooseObject:
        given: dict[str, Any] = {key: fields[key].number() for key in _MATERIAL if key in fields}
        given |= {key: tuple(fields[key].numbers(3)) for key in _MOTION if key in fields}
        given |= {"shape": self.shapes.read(entry, fields), "pose": read_pose(entry, fields)}
        with located_at(entry):
            return LooseObject(fields["name"].text(), **given)


def fill_scene(
    scene: Scene,
    file: SceneFile | None,
    floor_height: float | None = None,
    floor_frame: str | None = None,
    reserved: Collection[str] = (),
) -> None:
    """Add a floor and a file's obstacles. A height or a frame given here overrides the file's.

    The floor takes no name that is `reserved`.
    """
    place = file._floor if file and floor_height is None and not floor_frame else None
    if file:
        floor_height = file.floor_height if floor_height is None else floor_height
        floor_frame = floor_frame or file.floor_frame
        reserved = {*reserved, *(fields["name"].text() for _, fields, _, _ in file._obstacles)}
    if floor_frame and floor_height is None:
        raise InputError("floor_frame is of no use without floor_height")
    with scene.transaction():
        if floor_height is not None:
            with located_at(place) if place else nullcontext():
                scene.set_floor(
                    floor_height, floor_name(scene, reserved), frame=floor_frame or None
                )
        if file:
            file._add_obstacles(scene)


def floor_name(scene: Scene, reserved: Collection[str]) -> str:
    """The floor is called `floor`, unless a link or another kind of object has that name."""
    objects = (name for name, item in scene.objects.items() if item.shape != HalfSpace())
    taken = {*reserved, *scene.arm.robot.links, *objects}
    names = chain((FLOOR, "floor_height"), (f"floor_height_{n}" for n in count(2)))
    return next(name for name in names if name not in taken)


def _entries(
    section: Value | None, keys: tuple[str, ...], limit: int
) -> Iterator[tuple[Value, dict[str, Value]]]:
    items, names = section.items() if section else [], set()
    if len(items) > limit:
        raise items[limit].error(f"has more entries than the limit of {limit}")
    for item in items:
        fields = item.mapping(keys, ["name"])
        name = fields["name"].text()
        if name in names:
            raise item.error(f"the name {name!r} is given twice")
        names.add(name)
        yield Value(item.node, item.source, name), fields


def _text(fields: Mapping[str, Value], key: str) -> str | None:
    return fields[key].text() if key in fields else None
