"""Beside move_group: follows its scene, and offers IK, FK and retiming under our own name."""

from collections import deque
from typing import Any

from moveit_msgs.msg import PlanningScene, RobotTrajectory
from moveit_msgs.srv import GetPlanningScene, GetPositionFK, GetPositionIK
from rclpy.serialization import serialize_message

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.outcome import Outcome, State, trajectory_of
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.error_codes import attempt
from robotic_arm_ik.ros.moveit.kinematics import KinematicsServices
from robotic_arm_ik.ros.moveit.paths import retime, to_message
from robotic_arm_ik.ros.moveit.scene_server.edits import SceneEdit
from robotic_arm_ik.ros.moveit.scene_server.server import EDITS, SceneEditor, Update
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.node import RELIABLE
from robotic_arm_ik.ros.runtime.status import request_stamp

_POLL_PERIOD = 0.5  # s
_MAX_POLLS = 10  # after this many, a request for the scene counts as lost
_TOPIC = "monitored_planning_scene"


def serve_beside(bridge: BridgeContext, editor: SceneEditor) -> list[CallbackThread]:
    """Creates the services for `moveit:=beside`, and gives their threads, not yet started."""
    node, kinematics = bridge.node, KinematicsServices(bridge)
    quick, slow = threads = [CallbackThread(node, name) for name in ("kinematics", "paths")]
    node.create_service(GetPositionIK, "~/compute_ik", kinematics.compute_ik, callback_group=quick)
    node.create_service(GetPositionFK, "~/compute_fk", kinematics.compute_fk, callback_group=quick)
    Retimer(bridge, slow)
    SceneFollower(bridge, editor)
    return threads


class SceneFollower:
    """Reads the whole scene, and again whenever a diff may have been missed or was refused."""

    def __init__(self, bridge: BridgeContext, editor: SceneEditor) -> None:
        self._bridge, self._editor, node = bridge, editor, bridge.node
        self._client = node.create_client(GetPlanningScene, "get_planning_scene")
        self._topic = node.create_subscription(
            PlanningScene, _TOPIC, self._on_message, EDITS, raw=True
        ).topic_name
        node.create_timer(_POLL_PERIOD, self._poll, clock=node.steady_clock)
        self._pending: Any = None
        self._polls = 0
        self._early_diffs: deque[bytes] = deque(maxlen=EDITS.depth)
        self._read_for: Any = None  # our scene and the topic's publishers, when last read

    def _poll(self) -> None:
        bridge = self._bridge
        publishers = bridge.node.get_publishers_info_by_topic(self._topic)
        source = bridge.cell.scene, {bytes(info.endpoint_gid) for info in publishers}
        self._polls += 1
        if self._pending is not None and self._polls < _MAX_POLLS:
            return
        if self._pending is not None:
            self._client.remove_pending_request(self._pending)
            self._pending = self._read_for = None
        is_current = publishers and source == self._read_for and not bridge.scene_fault
        if not is_current and self._client.service_is_ready():
            self._read_for, self._polls = source, 0
            self._early_diffs.clear()
            self._pending = self._client.call_async(GetPlanningScene.Request())
            self._pending.add_done_callback(self._on_answer)

    def _on_answer(self, answer: Any) -> None:
        """Diffs that overtook the answer may be newer than it, and repeating one does no harm."""
        if answer is self._pending:
            self._pending, scene = None, answer.result().scene
            scene.is_diff = False
            for message in (serialize_message(scene), *self._early_diffs):
                self._apply(message)

    def _on_message(self, message: bytes) -> None:
        if self._pending is not None:
            self._early_diffs.append(message)
        self._apply(message)

    def _apply(self, message: bytes) -> None:
        change = SceneEdit.planning_scene
        self._editor.submit(_TOPIC, change, PlanningScene, message, then=self._on_applied)

    def _on_applied(self, update: Update) -> None:
        bridge, outcome = self._bridge, update.outcome
        if outcome and not outcome.success:
            words = f"move_group's scene cannot be followed: {outcome.message}"
            bridge.scene_fault = bridge.cell.scene_problem = words
            bridge.executor.brake(Outcome(State.FAILED, Status.NO_SCENE, words))
        elif outcome and not update.message.is_diff:
            bridge.scene_fault = bridge.cell.scene_problem = ""


class Retimer:
    """The answer carries the path's stamp. A refusal is a status on trajectory_status."""

    def __init__(self, bridge: BridgeContext, thread: CallbackThread) -> None:
        self._bridge, node = bridge, bridge.node
        self._answers = node.create_publisher(RobotTrajectory, "~/trajectory", RELIABLE)
        node.create_subscription(
            RobotTrajectory, "~/path", self._on_path, RELIABLE, callback_group=thread
        )

    def _on_path(self, path: RobotTrajectory) -> None:
        bridge = self._bridge
        stamp = request_stamp(bridge.node, path.joint_trajectory.header.stamp)
        outcome = attempt(bridge.node, lambda: self._answers.publish(self._retimed(path)))
        if not outcome.success:
            bridge.reporter.report(outcome, "moveit_bridge/path", stamp)

    def _retimed(self, path: RobotTrajectory) -> RobotTrajectory:
        bridge, ours = self._bridge, self._bridge.executor.planner
        scene = bridge.checked_scene(bridge.current_state(), ours.arm)
        planner = Planner(
            ours.arm,
            scene,
            limits=ours.limits,
            solver=ours.solver,
            check_torque=ours.check_torque,
            payload=ours.payload,
        )._in_scene(scene or bridge.cell.scene)
        answer = to_message(planner, trajectory_of(retime(planner, path)))
        answer.joint_trajectory.header = path.joint_trajectory.header
        return answer
