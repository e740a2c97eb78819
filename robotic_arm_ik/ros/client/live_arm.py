"""The running nodes' arm, as the browser view's `ArmBackend`."""

import threading
import time
from collections import deque
from collections.abc import Mapping

import numpy as np
from nav_msgs.msg import Path
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import SceneFile
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.planning.planner import Planner, default_goal
from robotic_arm_ik.ros.client.async_client import AsyncClient
from robotic_arm_ik.ros.client.rest_detector import RestDetector
from robotic_arm_ik.ros.client.scene_mirror import SceneMirror
from robotic_arm_ik.ros.client.servo_client import ServoClient
from robotic_arm_ik.ros.conversions.messages import xyz
from robotic_arm_ik.ros.runtime.from_settings import limits_from_settings
from robotic_arm_ik.ros.runtime.node import LATCHED, RELIABLE, SENSOR
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.trajectory.trajectory import Trajectory

_MAX_STATE_AGE = 1.0  # s without joint states, after which the arm on show is not trusted
_PATIENCE = 10.0  # s for the nodes' first answer, which may wait for a search
_UNANSWERED = Outcome(State.REFUSED, Status.NO_ANSWER, "the nodes have not answered this target")
_SILENT = Outcome(State.FAILED, Status.NO_JOINT_STATE, "the arm is shown as it last reported")


class LiveArm:
    """Previews are planned here with the nodes' settings. The nodes plan and check each move."""

    arm: Arm
    scene: Scene | None
    scene_file: SceneFile | None
    is_remote = True

    def __init__(self, node: Node) -> None:
        self._node = node
        self.answer: Outcome | None = None
        self._joints: JointStates | None = None
        self._rest = RestDetector()
        self._goal: Array | None = None  # of our move, while it runs
        self._last_goal: Array | None = None
        self._sent_at = 0.0
        self._sending = threading.RLock()  # so that no earlier answer passes for the new one
        self._stop_reason = ""
        self._unconfirmed_stop: Outcome | None = None
        self._is_outdated = False
        self._mirror = mirror = SceneMirror(node)
        self.editable_obstacles = mirror.own_obstacles
        self.put_obstacle, self.remove_obstacle = mirror.put, mirror.remove
        self.client = AsyncClient(node, self._on_outcome)
        self._servo = ServoClient(node)
        self.stop, self.resume = self.client.stop, self.client.resume
        self._setters = {
            name: node.create_client(SetParameters, f"{name}/set_parameters")
            for name in ("trajectory_node", "ik_node")
        }
        self._routes: deque[Path] = deque(maxlen=1)
        node.create_subscription(Path, "planned_path", self._on_path, RELIABLE)
        node.create_subscription(JointState, "joint_states", self._on_joint_state, SENSOR)
        node.create_subscription(String, "stop_reason", self._on_stop_reason, LATCHED)

    def load(self, arm: Arm, settings: Settings) -> None:
        self.arm, self._settings, self._joints = arm, settings, JointStates(arm.robot)
        self.is_real = bool(settings.controller or settings.output)
        self.has_servo = settings.servo
        self.may_change_branch = settings.allow_branch_change
        self.method, self.profile = settings.method, settings.profile
        self.detours, self.gripper_joint = settings.detours, settings.gripper_joint
        self.goal = settings.goal or default_goal(arm)
        self._mirror.load(arm, settings)
        self.scene, self.scene_file = self._mirror.scene, self._mirror.file
        self._goal = self.answer = None
        self._is_outdated, self._loaded_from = False, self._status_publishers()

    def mark_outdated(self) -> None:
        self._is_outdated = True

    @property
    def is_current(self) -> bool:
        """Nodes that come back may drive a real arm where the last ones drove a simulated one."""
        is_replaced = not self._status_publishers() <= self._loaded_from
        return self.client.is_connected and not (is_replaced or self._is_outdated)

    def _status_publishers(self) -> set[bytes]:
        """A killed node lingers in the graph, so its successor shows only as one more."""
        topic = self._node.resolve_topic_name("trajectory_status")
        return {bytes(p.endpoint_gid) for p in self._node.get_publishers_info_by_topic(topic)}

    @property
    def is_measured(self) -> bool:
        return self.positions().keys() >= set(self.arm.joint_names)

    @property
    def is_moving(self) -> bool:
        return self._goal is not None or bool(self._rest.moving(self.arm.joint_names))

    @property
    def halt(self) -> Outcome | None:
        assert self._joints is not None
        if self._unconfirmed_stop:
            return self._unconfirmed_stop
        if time.monotonic() - self._joints.oldest_stamp(self.arm.joint_names) > _MAX_STATE_AGE:
            return _SILENT
        if reason := self._stop_reason:
            return Outcome(State.STOPPED, Status.STOPPED, f"{reason}; press Resume to move again")
        return None

    def update(self) -> None:
        with self._sending:
            is_overdue = self.answer is None and time.monotonic() > self._sent_at + _PATIENCE
            if is_overdue and self._goal is not None:
                self.answer, self._goal = _UNANSWERED, None
        self._mirror.update(self.positions())

    def planner(self, profile: str) -> Planner:
        if profile != self.profile:
            self._set("trajectory_node", "profile", profile)
            self.profile = profile
        limits, speed = limits_from_settings(self.arm, self._settings), self._settings.speed_scale
        return Planner(self.arm, self.scene, limits=limits, profile=profile, speed_scale=speed)

    def set_detours(self, detours: bool) -> None:
        for node in self._setters:
            self._set(node, "detours", detours)
        self.detours = detours

    def _set(self, node: str, name: str, value: object) -> None:
        change = Parameter(name, value=value).to_parameter_msg()
        self._setters[node].call_async(SetParameters.Request(parameters=[change]))

    def take_route(self) -> Array | None:
        poses = self._routes.pop().poses if self._routes else []
        return np.array([xyz(each.pose.position) for each in poses]) if poses else None

    def positions(self) -> Mapping[str, float]:
        return self._joints.positions() if self._joints else {}

    def start(self) -> Array:
        assert self._joints is not None
        return self._joints.require(self.arm.joint_names, time.monotonic(), _MAX_STATE_AGE)

    def goal_configuration(self) -> Array:
        goal, positions = self._goal, self.positions()
        return np.array([positions[n] for n in self.arm.joint_names]) if goal is None else goal

    def move(self, goal: Array, trajectory: Trajectory | None, target: Array | None) -> None:
        with self._sending:
            self._goal = self._last_goal = goal
            self.answer, self._sent_at = None, time.monotonic()
            if target is None:
                self.client.send_joints(self.arm.joint_names, goal)
            else:
                self.client.send_pose(target, self._settings.frame_prefix + self.arm.base)

    def servo_to(self, target: Array) -> Outcome:
        return self._servo.send_pose(target, self._settings.frame_prefix + self.arm.base)

    def _on_outcome(self, outcome: Outcome) -> None:
        """Hears of our newest answered request, of anybody's stop, and of our `resume`."""
        is_status = "source" in outcome.details  # and not the reply of a service
        if outcome.code == Status.NOT_STOPPED:
            self._unconfirmed_stop = outcome
        elif outcome.state is State.STOPPED and is_status:
            self._unconfirmed_stop = None  # the nodes have seen the arm at rest
        is_halt = outcome.state in (State.STOPPED, State.FAILED)
        with self._sending:
            is_about_others = self.client.is_waiting or (is_halt and self._goal is None)
            if is_status and not is_about_others:
                self.answer = outcome
                self._goal = self._last_goal if outcome.state is State.ACCEPTED else None

    def _on_stop_reason(self, reason: String) -> None:
        self._stop_reason = reason.data
        if not reason.data:
            self._unconfirmed_stop = None

    def _on_joint_state(self, state: JointState) -> None:
        """Timed by arrival: judging the stamps is for the nodes."""
        now = time.monotonic()
        self._rest.update(state.name, state.position, now, now)
        if self._joints is not None:
            self._joints.update(state.name, state.position, state.velocity, 0.0, now)

    def _on_path(self, path: Path) -> None:
        self._routes.append(path)
