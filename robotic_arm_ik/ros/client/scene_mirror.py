"""A copy of the nodes' scene, for the browser view to draw, to plan previews in and to save."""

import os
import re
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count, groupby
from typing import NamedTuple

import numpy as np
from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision import Compound, PointCloud, Scene
from robotic_arm_ik.collision.geometry.shapes import Shape, parts_of
from robotic_arm_ik.collision.scene_file import SceneFile, fill_scene
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.conversions.marker_cdr import MarkerData, read_markers, write_markers
from robotic_arm_ik.ros.conversions.markers import (
    OBSTACLE,
    Drawing,
    draw,
    marker_poses,
    marker_shape,
)
from robotic_arm_ik.ros.runtime.description import srdf_from_settings
from robotic_arm_ik.ros.runtime.node import LATCHED, RELIABLE
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.scene.anchors import moves_with_chain
from robotic_arm_ik.ros.scene.loading import read_scene_file

_NAMESPACE = "view"  # of the markers that the view adds
_GRIPPED = 0.005  # m; a link this near to a held object is taken to be allowed to touch it
_SAME_POSE = 1e-9


class _Known(NamedTuple):
    """The shape behind an object's markers."""

    looks: object  # all about the markers but where they are
    shape: Shape
    offset: Array  # the shape's pose in the frame of its first marker


class SceneMirror:
    """Follows `scene_markers`.

    Markers do not tell what may touch, and show a floor or a large mesh as a box. So the copy
    starts from the nodes' scene file and SRDF, where this machine has them.
    """

    scene: Scene
    file: SceneFile | None

    def __init__(self, node: Node) -> None:
        self._latest: deque[bytes] = deque(maxlen=1)
        self._shown: bytes | None = None
        self._edits = node.create_publisher(MarkerArray, "obstacles", RELIABLE)
        self._numbers = count(1)
        node.create_subscription(
            MarkerArray, "scene_markers", lambda m: self._latest.append(m), LATCHED, raw=True
        )

    def load(self, arm: Arm, settings: Settings) -> None:
        self._prefix, self._shown, self.file = settings.frame_prefix, None, None
        if not (os.path.isfile(settings.srdf) and settings.srdf.endswith(".srdf")):
            settings = settings.replace(srdf="")  # the nodes' xacro is not ours to run
        srdf = srdf_from_settings(arm, settings)
        self.scene = scene = Scene(arm, srdf, settings.padding, missing_meshes="skip")
        floor = next(iter(settings.floor_height), None), settings.floor_frame
        with suppress(InputError):  # the file is on another machine
            fill_scene(scene, file := read_scene_file(settings.scene), *floor)
            self.file = file
        self._fixed = set(scene.objects)
        for link in () if settings.check_collisions else scene.checked_links:
            scene.allow(link)
        self._known: dict[str, _Known] = {}
        for name, item in scene.objects.items():
            if markers := read_markers(draw([Drawing(name, item.parts, "", OBSTACLE)])):
                poses = marker_poses(markers)
                offset = inverse(poses[0]) @ item.pose
                self._known[name] = _Known(_looks(markers, poses), item.shape, offset)

    def update(self, positions: Mapping[str, float]) -> None:
        """Takes the measured joints, and the newest markers if they are new."""
        scene = self.scene
        scene.set_joints(positions)
        if not self._latest or (message := self._latest[-1]) is self._shown:
            return
        self._shown = message
        added = (marker for marker in read_markers(message) if marker.action == Marker.ADD)
        objects = {name: list(markers) for name, markers in groupby(added, lambda m: m.ns)}
        with scene.transaction():
            for name in scene.objects.keys() - objects.keys():
                scene.remove(name)
            for name, markers in objects.items():
                self._take(name, markers)
        self._known = {name: known for name, known in self._known.items() if name in objects}

    def _take(self, name: str, markers: list[MarkerData]) -> None:
        scene, link = self.scene, markers[0].frame.removeprefix(self._prefix)
        if link not in scene.arm.robot.links:
            return
        poses, known = marker_poses(markers), self._known.get(name)
        looks = _looks(markers, poses)
        if known is None or known.looks != looks:
            known = self._known[name] = _Known(looks, _shape(markers, poses), np.eye(4))
        item, pose = scene.objects.get(name), poses[0] @ known.offset
        if item and item.frame == link and item.shape is known.shape:
            if not np.allclose(item.pose, pose, 0, _SAME_POSE):
                scene.move(name, pose)
        elif moves_with_chain(scene.arm, link):
            scene.add(name, known.shape, pose, link=link)
            q = [scene.joint_positions[joint] for joint in scene.arm.joint_names]
            pairs = ({contact.first, contact.second} for contact in scene.contacts(q, _GRIPPED))
            near = {body for pair in pairs if name in pair for body in pair}
            scene.add(name, known.shape, pose, link=link, touch=near & scene.arm.robot.links.keys())
        else:
            scene.add(name, known.shape, pose, frame=link)

    def own_obstacles(self) -> list[str]:
        """Those that a view has added. No marker could replace the others."""
        names = (name for name in self.scene.objects if name not in self._fixed)
        return [name for name in names if re.fullmatch(rf"{_NAMESPACE}/\d+", name)]

    def put(self, name: str | None, shape: Shape, pose: Array) -> str:
        """Sends the nodes a box, a sphere or a cylinder. It shows here once they have it."""
        names = (f"{_NAMESPACE}/{number}" for number in self._numbers)
        name = name or next(name for name in names if name not in self.scene.objects)
        frame = self._prefix + self.scene.arm.base
        (marker,) = read_markers(
            draw([Drawing(_NAMESPACE, parts_of(shape, pose), frame, OBSTACLE)])
        )
        self._send(marker, name)
        return name

    def remove(self, name: str) -> None:
        self._send(MarkerData(ns=_NAMESPACE, action=Marker.DELETE), name)

    def _send(self, marker: MarkerData, name: str) -> None:
        self._edits.publish(write_markers([marker._replace(id=int(name.rpartition("/")[2]))]))


def _looks(markers: Sequence[MarkerData], poses: Array) -> object:
    layout = ((inverse(poses[0]) @ poses).round(6) + 0.0).tobytes()
    return layout, [(marker.type, *marker.scale, marker.points.tobytes()) for marker in markers]


def _shape(markers: Sequence[MarkerData], poses: Array) -> Shape:
    """In the frame of the first marker. The nodes draw only voxels as lists of cubes."""
    shapes = [
        PointCloud(marker.points, marker.scale[0])
        if marker.type == Marker.CUBE_LIST
        else marker_shape(marker)
        for marker in markers
    ]
    return shapes[0] if len(shapes) == 1 else Compound(list(zip(shapes, inverse(poses[0]) @ poses)))
