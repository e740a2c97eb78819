"""Publishes `monitored_planning_scene`, from which RViz draws the robot and its obstacles."""

import time

from moveit_msgs.msg import CollisionObject, PlanningScene

from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.scene_server.messages import SceneWriter
from robotic_arm_ik.ros.moveit.scene_server.server import EDITS, SceneEditor
from robotic_arm_ik.ros.runtime.process import Worker

_PERIOD = 0.05  # s
_MAP_PERIOD = 1.0  # s; a camera's map changes with each cloud


class SceneMonitor:
    """Sends a new listener the whole scene, and from then on what has changed."""

    def __init__(self, bridge: BridgeContext, editor: SceneEditor) -> None:
        self._bridge, self._editor, node = bridge, editor, bridge.node
        self._publisher = node.create_publisher(PlanningScene, "monitored_planning_scene", EDITS)
        self._worker = Worker(node)  # a large mesh takes seconds to write
        self._sent: SceneWriter | None = None
        self._listeners = 0
        self._maps: list[SceneObject] = []  # as last sent
        self._maps_due = 0.0
        node.create_timer(_PERIOD, self._poll, clock=node.steady_clock)

    def _poll(self) -> None:
        if self._listeners or self._publisher.get_subscription_count():
            self._worker.put(self._publish)

    def _publish(self) -> None:
        with self._bridge.cell.updater.building:  # so that the scene and its settings agree
            now = SceneWriter(self._bridge, self._editor.settings)
        sent, listeners = self._sent, self._publisher.get_subscription_count()
        if sent is None or listeners > self._listeners or _needs_whole_scene(sent, now):
            self._publisher.publish(now.write_scene())
        elif diff := self._diff(sent, now):
            self._publisher.publish(diff)
        self._sent, self._listeners = now, listeners
        if now.maps != self._maps and time.monotonic() > self._maps_due:
            self._maps, self._maps_due = now.maps, time.monotonic() + _MAP_PERIOD
            self._publisher.publish(self._with_new_maps(now))

    def _with_new_maps(self, now: SceneWriter) -> PlanningScene:
        """MoveIt ignores an empty octomap in a diff, so that takes the whole scene."""
        message = PlanningScene(is_diff=True, robot_model_name=now.state.robot.name)
        message.robot_state.is_diff = True
        now.write_octomap(message)
        return message if message.world.octomap.octomap.data else now.write_scene()

    def _diff(self, sent: SceneWriter, now: SceneWriter) -> PlanningScene | None:
        before, after = sent.objects, now.objects
        changed = [name for name, item in after.items() if before.get(name) is not item]
        gone = sorted(before.keys() - after.keys())
        recolored = dict(now.settings.colors.items() - sent.settings.colors.items())
        is_still = sent.state.positions == now.state.positions
        has_driven = (sent.state.root_pose != now.state.root_pose).any()
        if is_still and not (changed or gone or recolored or has_driven):
            return None
        message = PlanningScene(is_diff=True, robot_model_name=now.state.robot.name)
        self._bridge.write_state(message.robot_state, now.state, with_held=False)
        message.world.collision_objects = [
            CollisionObject(id=name, operation=CollisionObject.REMOVE) for name in gone
        ]
        obstacles = [name for name, item in after.items() if not item.held]
        now.write_world(message, obstacles if has_driven else changed)
        now.write_colors(message, {*recolored, *changed})
        return message


def _needs_whole_scene(sent: SceneWriter, now: SceneWriter) -> bool:
    """Whether more has changed than the joints, the obstacles and their colours."""

    def held(writer: SceneWriter) -> list[SceneObject]:
        return [item for item in writer.state.scene.objects.values() if item.held]

    return (
        sent.state.robot is not now.state.robot
        or held(sent) != held(now)
        or sent.state.scene.allowed != now.state.scene.allowed
        or sent.settings.rules != now.settings.rules
        or sent.settings.link_padding != now.settings.link_padding
        or not sent.settings.colors.keys() & now.state.scene.objects <= now.settings.colors.keys()
    )
