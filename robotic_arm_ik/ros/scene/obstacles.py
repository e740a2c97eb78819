"""Turns the markers on the topic `obstacles` into objects of the scene."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from visualization_msgs.msg import Marker

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, Shape, placement
from robotic_arm_ik.collision.geometry.solids import solids_of
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.ros.conversions.marker_cdr import MarkerData, read_markers
from robotic_arm_ik.ros.conversions.markers import marker_poses, marker_shape
from robotic_arm_ik.ros.scene.anchors import Anchor, AnchoredObstacle, moves_with_chain
from robotic_arm_ik.ros.scene.frame_tree import RobotFrames
from robotic_arm_ik.ros.scene.meshes import built_mesh, built_mesh_file

Frames = Callable[[float], RobotFrames]  # with all of TF from that time on


class ReceivedMessage(NamedTuple):
    """A serialized MarkerArray, and the time at which it came."""

    message: bytes  # a serialized MarkerArray
    time: float  # on the node's clock; it stands in for a zero stamp


class _Edit(NamedTuple):
    """What one message does."""

    clears: bool
    markers: dict[str, MarkerData | None]  # by name: what to add after that, or None to delete
    time: float


class MarkerObstacles:
    """Each marker is an obstacle named `namespace/id`, until it is deleted.

    It stays where it was in the world at its stamp or, if it is `frame_locked`, follows its frame.
    """

    def __init__(self, frames: Frames, refuse: Callable[[ValueError], None]) -> None:
        self.problem = ""  # why it is not known where the obstacles are
        self._frames, self._refuse = frames, refuse
        self._obstacles: dict[str, AnchoredObstacle] = {}
        self._anchors: dict[tuple[str, str], Anchor] = {}

    def apply(self, messages: Sequence[ReceivedMessage], scene: Scene, now: float) -> None:
        """Applies each message whole or not at all, and skips what a later one replaces."""
        edits = []
        for received in messages:
            try:
                edits.append(_read(received))
            except ValueError as error:
                self._refuse(error)
        while (refused := self._apply_merged(edits, scene, now)) is not None:
            del edits[refused]  # what it would have replaced counts after all

    def follow(self, scene: Scene, now: float) -> bool:
        """Moves obstacles with their frames. Gives whether any frame needs watching."""
        self._anchors = {key: anchor for key, anchor in self._anchors.items() if anchor.obstacles}
        problem, follows = "", False
        for anchor in self._anchors.values():
            frames = self._frames(math.inf)  # static transforms come without reading /tf
            link = frames.fixed_link(anchor.frame)
            if link and anchor.frame == frames.prefix + link:
                continue  # the scene itself knows where its links are
            follows = True
            try:
                anchor.follow(scene, frames if link else self._frames(now), now)
            except InputError as error:
                if anchor.forget_edited(scene):
                    problem = f"the obstacles fixed in {anchor.frame!r} cannot be placed: {error}"
        self.problem = problem
        return follows

    def _apply_merged(self, edits: list[_Edit], scene: Scene, now: float) -> int | None:
        """Applies all edits as one. If one is refused, applies none and gives its index."""
        last: dict[str, int] = {}  # by name: the edit that has the last word
        clears = False
        for index, edit in enumerate(edits):
            if edit.clears:
                last, clears = {}, True
            last.update(dict.fromkeys(edit.markers, index))
        kept = {name for name, index in last.items() if edits[index].markers[name] is not None}
        gone = (self._obstacles.keys() if clears else self._obstacles.keys() & last.keys()) - kept
        added: list[AnchoredObstacle] = []
        try:
            with scene.transaction():
                scene._update(remove=gone & scene.objects.keys())
                for index, edit in enumerate(edits):
                    markers = {n: m for n, m in edit.markers.items() if m and last.get(n) == index}
                    obstacles = list(self._changed(markers, edit.time, scene, now))
                    with _naming_marker(""):
                        scene._update([obstacle.item for obstacle in obstacles])
                    added += obstacles
        except ValueError as error:
            self._refuse(error)
            return index
        for name in (*gone, *(obstacle.item.name for obstacle in added)):
            if old := self._obstacles.pop(name, None):
                old.anchor.obstacles.pop(name, None)
        for obstacle in added:
            self._obstacles[obstacle.item.name] = obstacle
            obstacle.anchor.add(obstacle)
        return None

    def _changed(
        self, markers: dict[str, MarkerData], received: float, scene: Scene, now: float
    ) -> Iterator[AnchoredObstacle]:
        """The obstacles of these markers, less those that the scene already has just so."""
        if not markers:
            return
        groups: dict[tuple[str, float, bool], list[str]] = {}
        for name, marker in markers.items():
            stamp = now if marker.frame_locked else marker.stamp or received
            groups.setdefault((marker.frame, stamp, marker.frame_locked), []).append(name)
        frames = self._frames(min(now, *(stamp for _, stamp, _ in groups)))
        poses, present = dict(zip(markers, marker_poses(list(markers.values())))), scene.objects
        for (frame, stamp, is_locked), names in groups.items():
            with _naming_marker(names[0]):
                anchor, in_anchor = self._anchor(frames, frame, stamp, is_locked, now)
                link, in_link = anchor.locate(frames, now)
            fixed = in_anchor @ np.array([poses[name] for name in names])
            placed, is_held = in_link @ fixed, moves_with_chain(scene.arm, link)
            placed.flags.writeable = False
            is_valid = (abs(placed).max(axis=(1, 2)) <= MAX_LENGTH).tolist()
            for name, at, pose, valid in zip(names, fixed, placed, is_valid):
                try:
                    shape, old = _shape(markers[name]), self._obstacles.get(name)
                    if not valid:
                        _raise_pose_error(markers[name].pose, pose)
                except ValueError as error:
                    raise _refusal(name, error) from None
                if not (
                    old and old.item is present.get(name) and _is_unchanged(old, shape, anchor, at)
                ):
                    solids = solids_of(shape)
                    item = SceneObject(name, shape, pose, link, is_held, frozenset(), solids)
                    yield AnchoredObstacle(item, anchor, at)

    def _anchor(
        self, frames: RobotFrames, frame: str, stamp: float, is_locked: bool, now: float
    ) -> tuple[Anchor, Array]:
        """What a marker in this frame is fixed in, and the frame's pose in that."""
        frame, world = frames.named(frame), frames.world(now)
        pose = frames.pose(frame, world, stamp, frames.above_robot(world))  # or it is unknown
        key = world, world
        if is_locked:
            key, pose = (frame, frame if frames.fixed_link(frame) else world), np.eye(4)
        if key not in self._anchors:
            self._anchors[key] = Anchor(*key)
        return self._anchors[key], pose


def _read(received: ReceivedMessage) -> _Edit:
    clears, add, delete = False, Marker.ADD, Marker.DELETE
    markers: dict[str, MarkerData | None] = {}
    for marker in read_markers(received.message):
        name = f"{marker.ns}/{marker.id}"
        if marker.action in (add, delete):
            markers[name] = marker if marker.action == add else None
        elif marker.action == Marker.DELETEALL:
            clears, markers = True, {}
        else:
            raise _refusal(name, f"action {marker.action} is not ADD, DELETE or DELETEALL")
    return _Edit(clears, markers, received.time)


def _shape(marker: MarkerData) -> Shape:
    if marker.type == Marker.MESH_RESOURCE:
        return built_mesh_file(marker.mesh_resource, tuple(marker.scale))
    shape = marker_shape(marker)
    return built_mesh(shape) if isinstance(shape, Mesh) else shape


def _is_unchanged(old: AnchoredObstacle, shape: Shape, anchor: Anchor, pose: Array) -> bool:
    return old.anchor is anchor and old.item.shape == shape and old.pose.tobytes() == pose.tobytes()


def _raise_pose_error(given: Sequence[float], placed: Array) -> None:
    """Raises what is wrong with a marker's pose."""
    lie.pose(given[:3], quaternion=given[3:] if any(given[3:]) else None)
    placement(placed)


@contextmanager
def _naming_marker(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise _refusal(name, error) from None


def _refusal(name: str, cause: object) -> InputError:
    return InputError(f"marker {name and f'{name}: '}{cause}; the scene is unchanged")
