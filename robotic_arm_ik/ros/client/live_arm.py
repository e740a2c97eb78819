"""The running nodes' arm, as the browser view's `ArmBackend`."""

import time
from collections import deque
from collections.abc import Mapping

import numpy as np
from nav_msgs.msg import Path
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import Shape
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.planning.planner import Planner, default_goal
from robotic_arm_ik.ros.client.async_client import AsyncClient
from robotic_arm_ik.ros.client.servo_client import ServoClient
from robotic_arm_ik.ros.conversions.marker_cdr import read_markers
from robotic_arm_ik.ros.conversions.markers import marker_poses, marker_shape
from robotic_arm_ik.ros.conversions.messages import xyz
from robotic_arm_ik.ros.runtime.from_settings import limits_from_settings
from robotic_arm_ik.ros.runtime.node import LATCHED, RELIABLE, SENSOR
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.trajectory.trajectory import Trajectory

_MAX_STATE_AGE = 1.0  # s without joint states, after which the arm on show is not trusted


class LiveArm:
    """Previews are planned here with the nodes' settings. The nodes plan and check each move."""

    arm: Arm
    scene: Scene | None = None
    detours = False

    def __init__(self, node: Node) -> None:
        self._node = node
        self._outcomes: deque[Outcome] = deque(maxlen=10)
        self._joints: JointStates | None = None
        self._goal: Array | None = None
        self._markers = b""  # the last scene_markers, serialized
        self._obstacles: list[tuple[Shape, Array, str]] | None = None
        self._is_outdated = self._is_silent = False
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
        node.create_subscription(MarkerArray, "scene_markers", self._on_scene, LATCHED, raw=True)

    def load(self, arm: Arm, settings: Settings) -> None:
        self.arm, self._settings, self._joints = arm, settings, JointStates(arm.robot)
        self.is_real = bool(settings.controller or settings.output)
        self.has_servo = settings.servo
        self.may_change_branch = settings.allow_branch_change
        self.method, self.profile = settings.method, settings.profile
        self.detours = settings.detours
        self.goal = settings.goal or default_goal(arm)
        self._goal = self._obstacles = None
        self._is_outdated, self._loaded_from = False, self._status_publishers()
        self._outcomes.clear()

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

    def obstacles(self) -> list[tuple[Shape, Array, str]]:
        obstacles = self._obstacles
        if obstacles is None:
            obstacles = self._obstacles = []
            markers = read_markers(self._markers) if self._markers else []
            for marker, pose in zip(markers, marker_poses(markers)):
                link = marker.frame.removeprefix(self._settings.frame_prefix)
                if marker.action == Marker.ADD and link in self.arm.robot.links:
                    obstacles.append((marker_shape(marker), pose, link))
        return obstacles

    def planner(self, profile: str) -> Planner:
        if profile != self.profile:
            self._set("trajectory_node", "profile", profile)
            self.profile = profile
        limits, speed = limits_from_settings(self.arm, self._settings), self._settings.speed_scale
        return Planner(self.arm, limits=limits, profile=profile, speed_scale=speed)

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

    def move(self, trajectory: Trajectory, target: Array | None) -> None:
        self._goal = q = trajectory(trajectory.duration)
        if target is None:
            self.client.send_joints(self.arm.joint_names, q)
        else:
            self.client.send_pose(target, self._settings.frame_prefix + self.arm.base)

    def servo_to(self, target: Array) -> Outcome:
        return self._servo.send_pose(target, self._settings.frame_prefix + self.arm.base)

    def take_outcome(self) -> Outcome | None:
        assert self._joints is not None
        age = time.monotonic() - self._joints.oldest_stamp(self.arm.joint_names)
        was_silent, self._is_silent = self._is_silent, age > _MAX_STATE_AGE
        if self._is_silent and not was_silent:
            return Outcome(
                State.FAILED, Status.NO_JOINT_STATE, "the arm is shown as it last reported"
            )
        if was_silent and not self._is_silent:
            return Outcome(State.SUCCEEDED, Status.RESUME, "the arm reports its joints again")
        return self._outcomes.popleft() if self._outcomes else None

    def _on_outcome(self, outcome: Outcome) -> None:
        if outcome.state is not State.ACCEPTED:
            self._goal = None
            self._outcomes.append(outcome)

    def _on_joint_state(self, state: JointState) -> None:
        """Timed by arrival: judging the stamps is for the nodes."""
        if self._joints is not None:
            self._joints.update(state.name, state.position, state.velocity, 0.0, time.monotonic())

    def _on_path(self, path: Path) -> None:
        if self.detours:  # otherwise the preview shows the move
            self._routes.append(path)

    def _on_scene(self, scene: bytes) -> None:
        self._markers, self._obstacles = scene, None
