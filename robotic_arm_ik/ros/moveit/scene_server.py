"""The one scene, behind MoveIt's scene services and topics."""

from collections.abc import Callable
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from moveit_msgs.msg import (
    AttachedCollisionObject,
    CollisionObject,
    LinkPadding,
    PlanningScene,
    PlanningSceneWorld,
)
from moveit_msgs.msg import PlanningSceneComponents as Components
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from rclpy.qos import QoSProfile

from robotic_arm_ik import lie
from robotic_arm_ik.planning.groups.posture import Posture, Tip
from robotic_arm_ik.planning.motion.requests import Outcome
from robotic_arm_ik.ros.conversions.messages import fill_xyz, fill_xyzw
from robotic_arm_ik.ros.moveit.allowed_collision_matrix import Rules, write_matrix
from robotic_arm_ik.ros.moveit.collision_objects import write_object
from robotic_arm_ik.ros.moveit.error_codes import attempt
from robotic_arm_ik.ros.moveit.scene_edits import SceneEdit, read_fixed_frames
from robotic_arm_ik.ros.moveit.world import World
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.status import request_stamp

EDITS = QoSProfile(depth=1024)  # a client may add all of its objects in one burst

Change = Callable[[SceneEdit, Any], None]


class SceneEditor:
    """Applies each message whole or, with a status that says why, not at all."""

    def __init__(self, world: World) -> None:
        self.rules: Rules = {}
        self._world = world

    def apply(self, source: str, change: Change, message: Any) -> Outcome:
        world, frames = self._world, self._world.fixed_frames
        outcome = attempt(world.node, lambda: self._edit(change, message))
        if not outcome.success:
            world.fixed_frames = frames
            world.trajectory_node.status.publish(outcome, source, request_stamp(world.node, Time()))
        return outcome

    def restore_rules(self) -> None:
        """For the scene of a new description."""
        self._edit(lambda edit, _: None, None)

    def _edit(self, change: Change, message: Any) -> None:
        world, present = self._world, self._world.present()
        if isinstance(message, PlanningScene):
            fixed = read_fixed_frames(message, world.planning_frame)
            world.fixed_frames = {**world.fixed_frames, **fixed}
        with present.scene.transaction():
            before, edit = present.scene.revision, SceneEdit(world, present, self.rules)
            change(edit, message)
            edit.apply_rules()
            self.rules = edit.rules
        if present.scene.revision != before:
            present.scene.snapshot()  # here, so that the next request does not wait for it
            world.cell.scene_edited()


class SceneServer:
    def __init__(self, world: World, editor: SceneEditor, thread: CallbackThread) -> None:
        self._world, self._editor, node = world, editor, world.node
        for kind, topic, change in (
            (CollisionObject, "collision_object", SceneEdit.collision_object),
            (AttachedCollisionObject, "attached_collision_object", SceneEdit.attached_object),
            (PlanningScene, "planning_scene", SceneEdit.planning_scene),
            (PlanningSceneWorld, "planning_scene_world", SceneEdit.world),
        ):
            on_message = partial(editor.apply, topic, change)
            node.create_subscription(kind, topic, on_message, EDITS, callback_group=thread)
        for kind, name, answer in (
            (ApplyPlanningScene, "apply_planning_scene", self._on_apply),
            (GetPlanningScene, "get_planning_scene", self._on_get),
        ):
            node.create_service(kind, name, answer, callback_group=thread)

    def _on_apply(self, request: Any, response: Any) -> Any:
        change = SceneEdit.planning_scene
        response.success = self._editor.apply("apply_planning_scene", change, request.scene).success
        return response

    def _on_get(self, request: Any, response: Any) -> Any:
        wanted = request.components.components or ~0
        world, message, present = self._world, response.scene, self._world.present()
        posture = Posture(present.scene.copy(), present.positions)
        scene = posture.scene
        if wanted & Components.SCENE_SETTINGS:
            message.robot_model_name = posture.robot.name
        if wanted & (Components.ROBOT_STATE | Components.ROBOT_STATE_ATTACHED_OBJECTS):
            with_held = bool(wanted & Components.ROBOT_STATE_ATTACHED_OBJECTS)
            world.write_state(message.robot_state, posture, with_held)
        for name, item in scene.objects.items():
            if not item.held and wanted & Components.WORLD_OBJECT_GEOMETRY:
                pose = posture.pose(Tip(item.frame, item.pose))
                described = write_object(name, item.shape, pose, world.planning_frame)
                message.world.collision_objects.append(described)
            elif not item.held and wanted & Components.WORLD_OBJECT_NAMES:
                message.world.collision_objects.append(CollisionObject(id=name))
        if wanted & Components.TRANSFORMS:
            message.fixed_frame_transforms = self._fixed_frames()
        if wanted & Components.ALLOWED_COLLISION_MATRIX:
            message.allowed_collision_matrix = write_matrix(scene, self._editor.rules)
        if wanted & Components.LINK_PADDING_AND_SCALING:
            message.link_padding = [
                LinkPadding(link_name=link, padding=scene.padding) for link in scene.checked_links
            ]
        return response

    def _fixed_frames(self) -> list[TransformStamped]:
        frames, own = [], self._world.planning_frame
        for name, pose in {own: lie.pose(), **self._world.fixed_frames}.items():
            frames.append(TransformStamped(child_frame_id=own))
            frames[-1].header.frame_id = name
            fill_xyz(frames[-1].transform.translation, pose[:3, 3].tolist())
            fill_xyzw(frames[-1].transform.rotation, lie.quaternion(pose).tolist())
        return frames
