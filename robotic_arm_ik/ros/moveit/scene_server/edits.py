"""MoveIt's scene messages as edits of a scene."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from moveit_msgs.msg import (
    AttachedCollisionObject,
    CollisionObject,
    PlanningScene,
    PlanningSceneWorld,
    RobotState,
)
from octomap_msgs.msg import OctomapWithPose

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import Compound, HalfSpace, Shape, parts_of
from robotic_arm_ik.collision.link_padding import MAX_PADDINGS
from robotic_arm_ik.collision.scene_file import floor_name
from robotic_arm_ik.collision.state import MAX_SHAPES, SceneObject
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.ros.conversions.markers import Color
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext, with_joints
from robotic_arm_ik.ros.moveit.scene.allowed_collision_matrix import Rules, read_matrix
from robotic_arm_ik.ros.moveit.scene.collision_objects import (
    MoveItShape,
    Part,
    has_geometry,
    read_object,
    read_pose,
    read_subframes,
    read_transform,
    subframes_of,
)
from robotic_arm_ik.ros.moveit.scene.state import SceneState

MAX_LINK_PADDING = 1.0  # m

_ADDING = (CollisionObject.ADD, CollisionObject.APPEND)


class SceneSettings(NamedTuple):
    """What MoveIt's messages have said beside the objects. It may name objects yet to come."""

    rules: Rules  # of the last collision matrix
    colors: Mapping[str, Color]
    link_padding: Mapping[str, float]  # in m


class SceneEdit:
    """Edits the scene of a `SceneState`. Run it in a transaction, or on a copy.

    What came from a scene file, a parameter or a marker is removed only by name: a client that
    clears its own objects must not take the floor from under a real arm.
    """

    def __init__(
        self, bridge: BridgeContext, state: SceneState, settings: SceneSettings | None = None
    ) -> None:
        settings = settings or SceneSettings({}, {}, {})
        self.state, self._bridge, self._scene = state, bridge, state.scene
        self._rules, self._colors = dict(settings.rules), dict(settings.colors)
        self._link_padding = dict(settings.link_padding)

    def planning_scene(self, message: PlanningScene) -> None:
        robot, matrix = message.robot_state, message.allowed_collision_matrix
        self.state = with_joints(self.state, robot)
        if not message.is_diff:
            self._clear(held=False)
            if not len(message.world.octomap.octomap.data):
                self._bridge.octomaps.remove(self.state)
            if not robot.is_diff:
                self._clear(held=True)
        self._read_links(message)
        self._read_colors(message)
        self.attached_objects(robot)
        attached = {item.object.id for item in robot.attached_collision_objects}
        self.world(message.world, is_diff=True, attached=attached)
        if matrix.entry_names or matrix.default_entry_names or not message.is_diff:
            rules = read_matrix(matrix, self._scene)
            for names in self._rules.keys() - rules.keys():
                self._allow(names, None)
            self._rules = rules

    def world(
        self, message: PlanningSceneWorld, is_diff: bool = False, attached: Container[str] = ()
    ) -> None:
        """What the same message has `attached` has left the world, so its REMOVE is done."""
        self._octomap(message.octomap, is_diff)
        if not is_diff:
            self._clear(held=False)
        for item in message.collision_objects:
            present = self._scene.objects.get(item.id)
            is_taken = item.id in attached and present is not None and present.held
            if not (is_taken and item.operation == CollisionObject.REMOVE):
                self.collision_object(item)

    def attached_objects(self, message: RobotState) -> None:
        for item in message.attached_collision_objects:
            self.attached_object(item)

    def collision_object(self, message: CollisionObject) -> None:
        name, present = message.id, self._scene.objects.get(message.id)
        with _naming_object(name):
            if message.operation == CollisionObject.ADD and not message.planes:
                present = self._keep_floor(present)
            if message.operation in _ADDING:
                touch = present.touch if present and not present.held else frozenset()
                root = self.state.robot.root
                self._put(name, *self._read(message, root), frame=root, touch=touch)
            elif present is not None and present.held:
                raise InputError(f"it is held by {present.frame}; detach it first")
            elif message.operation == CollisionObject.MOVE:
                self._move(
                    self._scene.objects[as_choice(name, "object", self._scene.objects)], message
                )
            elif message.operation != CollisionObject.REMOVE:
                raise InputError(
                    f"operation {message.operation} is not ADD, REMOVE, APPEND or MOVE"
                )
            elif not name:
                self._clear(held=False)
            elif present is not None:
                self._remove(name)

    def attached_object(self, message: AttachedCollisionObject) -> None:
        with _naming_object(message.object.id):
            if message.object.operation in _ADDING:
                self._attach(message)
            elif message.object.operation == CollisionObject.REMOVE:
                self._detach(message.object.id, message.link_name)
            else:
                raise InputError("a held object takes only ADD, APPEND and REMOVE")

    def finish(self) -> SceneSettings:
        """Apply the link padding, and each rule of the matrix whose objects exist by now."""
        for names, allowed in self._rules.items():
            if self._scene.allowed.get(names) != allowed:
                self._allow(names, allowed)
        self._scene._pad_links(self._link_padding)
        return SceneSettings(self._rules, self._colors, self._link_padding)

    def _octomap(self, message: OctomapWithPose, is_diff: bool) -> None:
        """In a diff, an octomap with an id and without data is one that has become empty."""
        if len(message.octomap.data):
            frame = self._bridge.frame(message.header.frame_id, self.state)
            self._bridge.octomaps.read(message, frame, self.state)
        elif message.octomap.id or not is_diff:
            self._bridge.octomaps.remove(self.state)

    def _keep_floor(self, present: SceneObject | None) -> SceneObject | None:
        """A client's box named `floor` is another object than ours, which takes another name."""
        if present is None or isinstance(present.shape, MoveItShape):
            return present
        if not all(isinstance(shape, HalfSpace) for shape, _ in present.parts):
            return present
        name = floor_name(self._scene, self._scene.objects)
        self._scene._update([replace(present, name=name)], remove=[present.name])
        return None

    def _allow(self, names: frozenset[str], allowed: bool | None) -> None:
        if all(name in self._scene.objects or name in self.state.robot.links for name in names):
            first, *others = names
            self._scene.allow(first, others[0] if others else None, allowed)

    def _attach(self, message: AttachedCollisionObject) -> None:
        item, links = message.object, self.state.robot.links
        link = as_choice(message.link_name, "link", links)
        present = self._scene.objects.get(item.id)
        # One list of touch links often serves several grippers, so MoveIt lets unknown ones pass.
        touch = {link, *message.touch_links} & links.keys()
        if present is not None and present.held and item.operation == CollisionObject.APPEND:
            touch |= present.touch
        if has_geometry(item):
            shape, pose = self._read(item, link)
        elif present is not None:
            shape, pose = present.shape, self._in_link(present, link)
        else:
            raise InputError("it has no shapes, and is not in the scene")
        self._put(item.id, shape, pose, link=link, touch=touch)

    def _detach(self, name: str, link: str) -> None:
        root = self.state.robot.root
        for item in list(self._scene.objects.values()):
            if item.held and name in ("", item.name):
                if link in ("", item.frame):
                    self._put(item.name, item.shape, self._in_link(item, root), frame=root)
                elif name:
                    raise InputError(f"it is held by {item.frame}, not by {link}")

    def _read(self, message: CollisionObject, link: str) -> tuple[Shape, Array]:
        """The object as it is after ADD or APPEND, and its pose in a link."""
        state, present = self.state, self._scene.objects.get(message.id)
        frame = self._bridge.frame(message.header.frame_id, state)
        centre = np.zeros(4)
        if message.planes:
            origins = [pose[:, 3] for pose in state.robot.link_poses(state.positions).values()]
            centre = lie.inverse(frame) @ np.mean(origins, axis=0)
        parts, in_frame = read_object(message, centre[:3])
        subframes = read_subframes(message)
        pose = lie.inverse(state.link_pose(link)) @ frame @ in_frame
        if present is not None and message.operation == CollisionObject.APPEND:
            new, pose = pose, self._in_link(present, link)
            shift = lie.inverse(pose) @ new
            parts = [*parts_of(present.shape, np.eye(4)), *((s, shift @ at) for s, at in parts)]
            moved = {name: shift @ at for name, at in subframes.items()}
            subframes = {**subframes_of(present.shape), **moved}
        return _shape_like(present, parts, subframes), pose

    def _move(self, item: SceneObject, message: CollisionObject) -> None:
        shape, root = item.shape, self.state.robot.root
        if poses := [*message.primitive_poses, *message.mesh_poses, *message.plane_poses]:
            shapes = [part for part, _ in parts_of(shape, np.eye(4))]
            if len(poses) != len(shapes) or any(isinstance(part, HalfSpace) for part in shapes):
                raise InputError("MOVE takes a pose for each of its shapes, and none for a plane")
            shape = _shape_like(item, list(zip(shapes, map(read_pose, poses))), subframes_of(shape))
        pose = self._bridge.frame(message.header.frame_id, self.state) @ read_pose(message.pose)
        self._put(item.name, shape, pose, frame=root, touch=item.touch)

    def _put(self, name: str, shape: Shape, pose: Array, **place: Any) -> None:
        """An object keeps its mass, which the torque check counts while it is held."""
        present = self._scene.objects.get(name)
        self._scene.add(name, shape, pose, payload=present.payload if present else None, **place)

    def _in_link(self, item: SceneObject, link: str) -> Array:
        robot, known = self.state.robot, self.state.positions
        between = set(robot.joints_to(item.frame)) ^ set(robot.joints_to(link))
        for name in self._scene.arm.joint_names:
            if name not in known and robot.joints[name] in between:
                raise InputError(f"there is no joint state for {name}, to say where it is")
        pose = LinkFrame(item.frame, item.pose).pose(self.state)
        return lie.inverse(self.state.link_pose(link)) @ pose

    def _clear(self, held: bool) -> None:
        for name, item in self._scene.objects.items():
            if item.held == held and isinstance(item.shape, MoveItShape):
                self._remove(name)

    def _remove(self, name: str) -> None:
        self._scene.remove(name)
        self._colors.pop(name, None)
        self._rules = {names: rule for names, rule in self._rules.items() if name not in names}

    def _read_links(self, message: PlanningScene) -> None:
        for link in message.link_scale:
            if not abs(link.scale - 1) < 1e-9:
                raise InputError(
                    f"{link.link_name} has a scale of {link.scale:g}; only 1 is supported"
                )
        for link in message.link_padding:
            name = f"the padding of {link.link_name!r:.60}"
            padding = as_number(link.padding, name, -MAX_LINK_PADDING, MAX_LINK_PADDING)
            if link.link_name in self.state.robot.links:
                self._link_padding[link.link_name] = max(padding, 0.0)
        if len(set(self._link_padding.values())) > MAX_PADDINGS:
            raise InputError(f"the limit is {MAX_PADDINGS} different link paddings")

    def _read_colors(self, message: PlanningScene) -> None:
        if not message.is_diff:
            self._colors = {}
        for entry in message.object_colors:
            color = [getattr(entry.color, channel) for channel in "rgba"]
            r, g, b, a = as_array(color, f"the colour of {entry.id!r:.60}").clip(0, 1).tolist()
            self._colors[entry.id] = r, g, b, a
        if len(self._colors) > MAX_SHAPES:
            raise InputError(f"the limit is {MAX_SHAPES} colours")


def read_fixed_frames(message: PlanningScene, planning_frame: str) -> dict[str, Array]:
    """MoveIt names the frame in the header, and the planning frame as the child."""
    return {
        fixed.header.frame_id: read_transform(fixed.transform)
        for fixed in message.fixed_frame_transforms
        if fixed.child_frame_id == planning_frame
    }


def _shape_like(
    present: SceneObject | None, parts: list[Part], subframes: Mapping[str, Array]
) -> Shape:
    """An object that was not MoveIt's does not become so by being sent back."""
    if present is None or isinstance(present.shape, MoveItShape):
        return MoveItShape(parts, subframes)
    return Compound(parts)


@contextmanager
def _naming_object(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"object {name!r:.60}: {error}") from None
    except RefusalError as refusal:
        raise RefusalError(
            Status(refusal.outcome.code), f"object {name!r:.60}: {refusal}"
        ) from None
