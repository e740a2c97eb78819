"""Writes the scene as MoveIt's PlanningScene message."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import TransformStamped
from moveit_msgs.msg import CollisionObject, LinkPadding, ObjectColor, PlanningScene
from moveit_msgs.msg import PlanningSceneComponents as Components
from std_msgs.msg import ColorRGBA

from robotic_arm_ik.collision.occupancy.map_objects import is_map
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.ros.conversions.messages import to_transform
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.scene.allowed_collision_matrix import write_matrix
from robotic_arm_ik.ros.moveit.scene.collision_objects import write_object
from robotic_arm_ik.ros.moveit.scene_server.edits import SceneSettings

EVERYTHING = ~0


class SceneWriter:
    """Describes the scene as it was when the writer was made."""

    def __init__(self, bridge: BridgeContext, settings: SceneSettings) -> None:
        present = bridge.current_state()
        self.state = replace(present, scene=present.scene.copy())
        self.settings, self._bridge = settings, bridge
        everything = self.state.scene.objects
        self.objects = {name: item for name, item in everything.items() if not is_map(item)}
        self.maps = [item for item in everything.values() if is_map(item)]

    def write_scene(self, wanted: int = EVERYTHING) -> PlanningScene:
        """The parts that `wanted` names, as a sum of PlanningSceneComponents."""
        bridge, message, scene = self._bridge, PlanningScene(), self.state.scene
        obstacles = [name for name, item in self.objects.items() if not item.held]
        if wanted & Components.SCENE_SETTINGS:
            message.robot_model_name = self.state.robot.name
        if wanted & (Components.ROBOT_STATE | Components.ROBOT_STATE_ATTACHED_OBJECTS):
            with_held = bool(wanted & Components.ROBOT_STATE_ATTACHED_OBJECTS)
            bridge.write_state(message.robot_state, self.state, with_held)
        if wanted & Components.WORLD_OBJECT_GEOMETRY:
            self.write_world(message, obstacles)
        elif wanted & Components.WORLD_OBJECT_NAMES:
            message.world.collision_objects = [CollisionObject(id=name) for name in obstacles]
        if wanted & Components.OCTOMAP:
            self.write_octomap(message)
        if wanted & Components.TRANSFORMS:
            message.fixed_frame_transforms = self._fixed_frames()
        if wanted & Components.ALLOWED_COLLISION_MATRIX:
            message.allowed_collision_matrix = write_matrix(scene, self.settings.rules)
        if wanted & Components.LINK_PADDING_AND_SCALING:
            given = self.settings.link_padding
            message.link_padding = [
                LinkPadding(link_name=link, padding=max(scene.padding, given.get(link, 0.0)))
                for link in scene.checked_links
            ]
        if wanted & Components.OBJECT_COLORS:
            self.write_colors(message, self.settings.colors)
        return message

    def write_world(self, message: PlanningScene, names: Iterable[str]) -> None:
        """Adds these obstacles to the message."""
        state, objects = self.state, self.state.scene.objects
        for item in (objects[name] for name in names):
            pose = state.root_pose @ LinkFrame(item.frame, item.pose).pose(state)
            described = write_object(item.name, item.shape, pose, self._bridge.planning_frame)
            message.world.collision_objects.append(described)

    def write_octomap(self, message: PlanningScene) -> None:
        self._bridge.octomaps.write(message.world.octomap, self._bridge.planning_frame, self.state)

    def write_colors(self, message: PlanningScene, names: Iterable[str]) -> None:
        """Adds the colours of those objects that have one."""
        colors = self.settings.colors
        message.object_colors = [
            ObjectColor(id=name, color=ColorRGBA(**dict(zip("rgba", colors[name]))))
            for name in names
            if name in colors
        ]

    def _fixed_frames(self) -> list[TransformStamped]:
        """MoveIt names the frame in the header, and the planning frame as the child."""
        bridge, frames = self._bridge, []
        poses = {bridge.planning_frame: np.eye(4), **bridge.fixed_frames}
        if bridge.world.parent:
            poses[bridge.world.parent] = bridge.world.parent_pose
        for name, pose in poses.items():
            frames.append(TransformStamped(transform=to_transform(pose)))
            frames[-1].header.frame_id, frames[-1].child_frame_id = name, bridge.planning_frame
        return frames
