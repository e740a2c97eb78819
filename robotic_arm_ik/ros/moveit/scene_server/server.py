"""The one scene, behind MoveIt's scene services and topics."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from moveit_msgs.msg import (
    AttachedCollisionObject,
    CollisionObject,
    PlanningScene,
    PlanningSceneWorld,
)
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.outcome import Outcome, refusal_for
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.error_codes import attempt
from robotic_arm_ik.ros.moveit.scene_server.edits import SceneEdit, SceneSettings, read_fixed_frames
from robotic_arm_ik.ros.moveit.scene_server.messages import EVERYTHING, SceneWriter
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.status import request_stamp

EDITS = QoSProfile(depth=1024)  # a client may add all of its objects in one burst

Change = Callable[[SceneEdit, Any], None]


@dataclass(eq=False)
class Update:
    """One message about the scene, and what became of it."""

    source: str
    change: Change
    message: Any  # or, until it is read, its bytes and its type
    outcome: Outcome | None = None  # stays None if a later message made it needless

    def read(self) -> None:
        if isinstance(self.message, tuple):
            self.message = deserialize_message(*self.message)


class SceneEditor:
    """Applies each message whole or, with a status that says why, not at all."""

    def __init__(self, bridge: BridgeContext) -> None:
        self.settings = SceneSettings({}, {}, {})
        self._bridge, self._updater = bridge, bridge.cell.updater

    def apply(self, source: str, change: Change, message: Any) -> bool:
        """Waits until the message counts, or gives False."""
        update = Update(source, change, message)
        self._updater.put(self._apply_all, update)
        self._updater.flush()
        return update.outcome is None or update.outcome.success

    def submit(
        self,
        source: str,
        change: Change,
        kind: Any,
        message: bytes,
        then: Callable[[Update], None] | None = None,
    ) -> None:
        """Queues a serialized message. `then` is called once it counts, or was refused."""
        update = Update(source, change, (message, kind))
        done = partial(then, update) if then else None
        try:
            self._updater.put(self._apply_all, update, len(message), done)
        except InputError as error:
            self._report(update, refusal_for(error))
            if done:
                done()

    def restore_settings(self) -> None:
        """For the scene of a new description."""
        with self._updater.building:
            self._edit(lambda edit, _: None, None)

    def _apply_all(self, updates: list[Update]) -> None:
        for update in updates:
            if not (outcome := attempt(self._bridge.node, update.read)).success:
                self._report(update, outcome)
        for alternatives in _merged([update for update in updates if update.outcome is None]):
            any(map(self._apply, alternatives))

    def _apply(self, update: Update) -> bool:
        bridge, frames = self._bridge, self._bridge.fixed_frames
        outcome = attempt(bridge.node, lambda: self._edit(update.change, update.message))
        if not outcome.success:
            bridge.fixed_frames = frames
        self._report(update, outcome)
        return outcome.success

    def _report(self, update: Update, outcome: Outcome) -> None:
        update.outcome, bridge = outcome, self._bridge
        if not outcome.success:
            stamp = request_stamp(bridge.node, Time())
            bridge.reporter.status.publish(outcome, update.source, stamp)

    def _edit(self, change: Change, message: Any) -> None:
        bridge, present = self._bridge, self._bridge.current_state()
        if isinstance(message, PlanningScene):
            fixed = read_fixed_frames(message, bridge.planning_frame)
            bridge.fixed_frames = {**bridge.fixed_frames, **fixed}
        with present.scene.transaction():
            edit = SceneEdit(bridge, present, self.settings)
            change(edit, message)
            self.settings = edit.finish()
        bridge.cell.display.colors = self.settings.colors


def _merged(updates: list[Update]) -> Iterator[list[Update]]:
    """The updates in order, in lists of which only the first that is not refused must be applied.

    Among messages that only add objects, the newest makes older ones with the same ids needless.
    """
    run: dict[frozenset[str], list[Update]] = {}
    names: set[str] = set()
    for update in updates:
        added = _only_added(update.message)
        if added and not any(names & {*_owners(item.header.frame_id)} for item in added):
            ids = frozenset(item.id for item in added)
            run[ids] = [update, *run.pop(ids, ())]
            names |= ids
        else:
            yield from run.values()
            yield [update]
            run, names = {}, set()
    yield from run.values()


def _owners(frame: str) -> tuple[str, str]:
    """The objects that a frame could belong to, as their own frame or as a subframe."""
    return frame, frame.rpartition("/")[0]


def _only_added(message: Any) -> list[CollisionObject]:
    """The objects that a message adds, or none if it does anything else."""
    objects = [message] if isinstance(message, CollisionObject) else []
    if isinstance(message, PlanningScene) and message.is_diff:
        matrix, state = message.allowed_collision_matrix, message.robot_state
        rest = matrix.entry_names, matrix.default_entry_names, message.fixed_frame_transforms
        if (
            not any((*rest, message.object_colors, message.link_padding))
            and not state.attached_collision_objects
            and not message.world.octomap.octomap.id
        ):
            objects = message.world.collision_objects
    return objects if all(item.operation == CollisionObject.ADD for item in objects) else []


class SceneServer:
    """Offers move_group's topics and services that edit and read the planning scene."""

    def __init__(self, bridge: BridgeContext, editor: SceneEditor, thread: CallbackThread) -> None:
        self._bridge, self._editor, node = bridge, editor, bridge.node
        for kind, topic, change in (
            (CollisionObject, "collision_object", SceneEdit.collision_object),
            (AttachedCollisionObject, "attached_collision_object", SceneEdit.attached_object),
            (PlanningScene, "planning_scene", SceneEdit.planning_scene),
            (PlanningSceneWorld, "planning_scene_world", SceneEdit.world),
        ):
            on_message = partial(editor.submit, topic, change, kind)
            node.create_subscription(
                kind, topic, on_message, EDITS, raw=True, callback_group=thread
            )
        for kind, name, answer in (
            (ApplyPlanningScene, "apply_planning_scene", self._on_apply),
            (GetPlanningScene, "get_planning_scene", self._on_get),
        ):
            node.create_service(kind, name, answer, callback_group=thread)

    def _on_apply(self, request: Any, response: Any) -> Any:
        change = SceneEdit.planning_scene
        response.success = self._editor.apply("apply_planning_scene", change, request.scene)
        return response

    def _on_get(self, request: Any, response: Any) -> Any:
        self._bridge.cell.updater.flush()
        writer = SceneWriter(self._bridge, self._editor.settings)
        response.scene = writer.write_scene(request.components.components or EVERYTHING)
        return response
