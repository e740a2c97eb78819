"""Writes the browser view's scene as the text of a scene file."""

import tempfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.shapes import HalfSpace
from robotic_arm_ik.collision.occupancy.map_objects import OCTOMAP
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import LooseObject, SceneFile, floor_name
from robotic_arm_ik.collision.shape_entries import ShapeReader
from robotic_arm_ik.collision.state import SceneObject

_DECIMALS = 9


def scene_text(scene: Scene, source: SceneFile | None) -> str:
    """All of a scene, with the loose objects and the mesh files of the file that it came from.

    What a camera sees is left out: in a file it would stay for ever.

    Raises:
        InputError: The text could not be read again, since it is over a limit.
    """
    shapes = source.shapes if source else ShapeReader(None)
    floor = next((item for item in scene.objects.values() if _is_floor(scene, item)), None)
    sections: dict[str, Any] = {}
    if floor is not None:
        sections["floor_height"] = float(floor.pose[2, 3])
        if floor.frame != scene.arm.base or (source and source.floor_frame):
            sections["floor_frame"] = floor.frame
    objects = [
        item for item in scene.objects.values() if item is not floor and item.name != OCTOMAP
    ]
    sections["obstacles"] = [_obstacle(item, shapes, scene.arm.base) for item in objects]
    if pairs := [sorted(pair) for pair, may in scene.allowed.items() if may and len(pair) == 2]:
        sections["allowed"] = pairs
    if source and source.loose_objects:
        sections["loose_objects"] = [_loose(item, shapes) for item in source.loose_objects]
    text = yaml.safe_dump(sections, sort_keys=False, default_flow_style=None, allow_unicode=True)
    _check_readable(text)
    return text


def _is_floor(scene: Scene, item: SceneObject) -> bool:
    """Whether `floor_height` would make just this object again."""
    if item.shape != HalfSpace() or not np.allclose(item.pose, lie.pose((0, 0, item.pose[2, 3]))):
        return False
    trial = scene.copy()
    trial.remove(item.name)
    name = floor_name(trial, trial.objects)
    trial.set_floor(item.pose[2, 3], name, frame=item.frame)
    return (name, trial.objects[name].touch) == (item.name, item.touch)


def _obstacle(item: SceneObject, shapes: ShapeReader, base: str) -> dict[str, Any]:
    entry = {"name": item.name, **shapes.entry(item.shape), **_pose(item.pose)}
    if item.held or item.frame != base:
        entry["link" if item.held else "frame"] = item.frame
    return entry | ({"touch": sorted(item.touch)} if item.touch else {})


def _loose(item: LooseObject, shapes: ShapeReader) -> dict[str, Any]:
    entry = {"name": item.name, **shapes.entry(item.shape), **_pose(item.pose)}
    for field in fields(item)[3:]:
        if (value := getattr(item, field.name)) != field.default:
            entry[field.name] = value
    return entry


def _pose(pose: Array) -> dict[str, list[float]]:
    """As a person would write it, and exact to a nanometre."""
    xyz, rpy = ((part.round(_DECIMALS) + 0.0).tolist() for part in (pose[:3, 3], lie.rpy(pose)))
    return {"xyz": xyz, "rpy": rpy} if any(rpy) else {"xyz": xyz}


def _check_readable(text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "scene.yaml")).write_text(text, encoding="utf-8")
        try:
            SceneFile(path)
        except InputError as error:
            cause = str(error).replace(str(path), path.name)
            raise InputError(f"the scene is not saved, as it would not open: {cause}") from None
