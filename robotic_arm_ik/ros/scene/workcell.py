"""What the nodes of one process share: the arm, its measured joints, the frames and the scene."""

import gc
import time
import warnings
from collections.abc import Callable

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from visualization_msgs.msg import MarkerArray

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, RobotWarning
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf, parse_srdf
from robotic_arm_ik.planning.outcome import Outcome, State, refusal_for
from robotic_arm_ik.ros.conversions.joint_state_cdr import JointStateReader, MeasuredJoints
from robotic_arm_ik.ros.conversions.messages import from_pose, seconds
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.description import srdf_from_settings, watch_description
from robotic_arm_ik.ros.runtime.from_settings import solver_from_settings
from robotic_arm_ik.ros.runtime.node import DISCOVERY_TIME, SENSOR, ArmNode
from robotic_arm_ik.ros.runtime.parameters import (
    RobotParameters,
    Settings,
    WorkcellParameters,
    declared_in,
)
from robotic_arm_ik.ros.runtime.sim_time import follow_clock_in_thread
from robotic_arm_ik.ros.runtime.status import StatusPublisher, request_stamp
from robotic_arm_ik.ros.scene.display import SceneDisplay
from robotic_arm_ik.ros.scene.frame_listener import FrameListener
from robotic_arm_ik.ros.scene.frame_tree import RobotFrames, pose_in_base
from robotic_arm_ik.ros.scene.loading import build_scene
from robotic_arm_ik.ros.scene.obstacles import MarkerObstacles, ReceivedMessage
from robotic_arm_ik.ros.scene.search_loader import SearchLoader
from robotic_arm_ik.ros.scene.updater import SceneUpdater

_JOINTS_WAIT = DISCOVERY_TIME + 2.0  # s; sim_arm waits out discovery before it publishes
_OBSTACLES = QoSProfile(depth=1024)  # a publisher may send each of its markers by itself
_JOINT_NOISE = 1e-4  # rad or m; a joint off the chain that moves less leaves the scene as it is


class Workcell:
    """Listens through one of the nodes, so that each message is read once.

    A node adds itself to `on_load`, which is called once the robot is known and again for each
    new description; `arm`, `joints` and `scene` exist from then on.
    """

    arm: Arm
    joints: JointStates
    scene: Scene

    def __init__(self, node: ArmNode, status: StatusPublisher) -> None:
        self.node, self._nodes = node, [node]
        follow_clock_in_thread(node)
        self.executor: TrajectoryExecutor | None = None  # set by trajectory_node
        self.on_load: list[Callable[[], None]] = []
        self.listens_to_joints = True  # not in open loop
        self.scene_problem = ""  # why the scene is not known well enough to move in
        # Set by the depth cameras.
        self.sensor_problem: Callable[[], str] = lambda: ""
        self.on_build: Callable[[], None] = lambda: None
        self.on_joint_state: Callable[[MeasuredJoints], None] = lambda state: None
        self.display = SceneDisplay(node)
        self.search = SearchLoader(node)
        self.last_request: Time | None = None  # the stamp of trajectory_node's newest
        self._status = status
        self._loaded = False
        self._heard_srdf = ""
        self._pending: Arm | None = None
        self.feedback = CallbackThread(node, "feedback")  # the arm's reports wait behind nothing
        self.frames = FrameListener(node, self.feedback)
        self._markers = MarkerObstacles(self.robot_frames, self._refuse_obstacles)
        self.updater = SceneUpdater(
            node,
            lambda: self.scene,
            follow=self._follow,
            on_swap=lambda: self.display.show_scene(self.scene),
        )
        self._off_chain: dict[str, float] = {}
        # Made now, so that the driver is found while the kernels load.
        self._reader, take = JointStateReader(), self._on_joint_state
        node.create_subscription(
            JointState, "joint_states", take, SENSOR, raw=True, callback_group=self.feedback
        )

    @property
    def checked_scene(self) -> Scene | None:
        return self.scene if self.node.settings.check_collisions else None

    def add_node(self, node: ArmNode, on_load: Callable[[], None]) -> None:
        """Shares the cell with another node, which must have the same robot and cell."""
        for name in (
            parameter.name for parameter in declared_in(RobotParameters, WorkcellParameters)
        ):
            if getattr(node.settings, name) != getattr(self.node.settings, name):
                raise InputError(f"{name} differs between the nodes of one arm; set it under /**")
        self.on_load.append(on_load)
        if node is not self.node:
            self._nodes.append(node)
            follow_clock_in_thread(node)

    def start(self) -> None:
        self.feedback.start()
        watch_description(self.node, self._on_arm)

    def _on_arm(self, arm: Arm) -> None:
        if not self._loaded:
            self._load(arm)
            return
        self._pending = arm  # from here on no move starts
        if self.executor is not None:
            self.executor.brake(
                Outcome(State.FAILED, Status.NEW_DESCRIPTION, "the description changed")
            )
        if self.executor is None or not (self.executor.is_moving or self.executor.other_group):
            self.load_pending_description()

    def why_not_ready(self, executor: TrajectoryExecutor) -> str:
        """Says why the scene forbids this executor to move, or gives "". It never waits."""
        if self._pending is not None or executor is not self.executor:
            return "a new description is being taken up"
        if self.scene_problem or self.checked_scene is None:
            return self.scene_problem
        lag, limit = self.updater.lag, self.node.settings.max_scene_lag
        if lag > limit:
            return (
                f"the scene is {lag:.2f} s behind its messages, and max_scene_lag is {limit:g} s; "
                "wait for it, or send smaller or fewer obstacles"
            )
        return self._markers.problem or self.sensor_problem()

    def use_srdf(self, text: str) -> None:
        """Takes an SRDF from the topic, which counts as a new description."""
        earlier, self._heard_srdf = self._heard_srdf, text
        if not self._loaded or text == earlier:
            return
        if self._srdf(self.arm) is None:
            self._heard_srdf = earlier
        else:
            self._on_arm(self._pending or self.arm)

    def _srdf(self, arm: Arm) -> Srdf | None:
        if not self._heard_srdf:
            return srdf_from_settings(arm, self.node.settings)
        try:
            return parse_srdf(self._heard_srdf, arm.robot)
        except ValueError as error:
            self.node.get_logger().error(f"this SRDF is not used: {error}")
            return None

    def load_pending_description(self) -> None:
        """Takes up a description that is waiting. If it does not fit, the earlier one stays."""
        arm, earlier = self._pending, self.arm
        if arm is None:
            return
        try:
            self._load(arm)
        except ValueError as error:
            self.node.get_logger().error(f"this description is not used: {error}")
            self._load(earlier)
        finally:
            self._pending = None

    def _load(self, arm: Arm) -> None:
        node, settings = self.node, self.node.settings
        if self._loaded:
            gc.unfreeze()
            gc.collect()  # what the description before the last has left
        with self.updater.building, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RobotWarning)
            earlier = self.scene if self._loaded else None
            self.scene = build_scene(arm, self._srdf(arm), settings, earlier)
            self._off_chain_names = [
                name for name in arm.robot.drivers if name not in arm.joint_names
            ]
            self.arm, self.joints, self._off_chain = arm, JointStates(arm.robot), {}
        for note in (*arm.notes, *(str(each.message) for each in caught), *self._scene_warnings()):
            node.get_logger().warning(note)
        lie.exp(lie.log(arm.fk(arm.default_seed)))  # compiles what frames are interpolated with
        self.display.show_scene(self.scene)
        if not self._loaded:
            thread, take = CallbackThread(node, "obstacles"), self._on_obstacles
            node.create_subscription(
                MarkerArray, "obstacles", take, _OBSTACLES, raw=True, callback_group=thread
            )
            thread.start()
        self._loaded = True
        for listener in self.on_load:
            listener()
        gc.freeze()  # or each full collection would hold up all threads for a tenth of a second

    def await_clock_and_joints(self) -> None:
        """Waits for both, so that a publisher that is found late costs no first target."""
        deadline = time.monotonic() + _JOINTS_WAIT
        while time.monotonic() < deadline:
            has_joints = all(map(self.joints.has, self.arm.joint_names))
            if has_joints and all(node.now() for node in self._nodes):
                return
            time.sleep(0.01)
        if not self.node.now():
            self.node.get_logger().warning(
                "use_sim_time is true, but /clock is silent; targets are refused until it runs"
            )

    def _scene_warnings(self) -> list[str]:
        scene, settings = self.checked_scene, self.node.settings
        if scene is None:
            return ["check_collisions is off: nothing is checked for collisions"]
        notes = list(scene.srdf.notes[:1]) if scene.srdf else []
        if scene.unchecked_links:
            reason = next(iter(scene.unchecked_links.values()))
            notes.append(f"not checked for collisions: {self.unchecked_links}. {reason}")
        if (settings.controller or settings.output) and not scene.objects:
            notes.append(
                "the scene is empty, so nothing keeps the arm from its table; "
                "set floor_height or scene"
            )
        return notes

    @property
    def unchecked_links(self) -> str:
        return ", ".join(self.checked_scene.unchecked_links) if self.checked_scene else ""

    def _on_obstacles(self, message: bytes) -> None:
        try:
            self.updater.put(
                self._apply_markers, ReceivedMessage(message, self.node.now()), len(message)
            )
        except InputError as error:
            self._refuse_obstacles(error)

    def _apply_markers(self, messages: list[ReceivedMessage]) -> None:
        self._markers.apply(messages, self.scene, self.node.now())

    def _follow(self) -> bool:
        follows = self._markers.follow(self.scene, self.node.now())
        self.on_build()
        return follows

    def _refuse_obstacles(self, error: ValueError) -> None:
        self._status.publish(refusal_for(error), "obstacles", request_stamp(self.node, Time()))

    def robot_frames(self, since: float) -> RobotFrames:
        """TF from that time on, with the robot. With an infinite time, /tf is left unread."""
        prefix, max_age = self.node.settings.frame_prefix, self.node.settings.max_transform_age
        with self.frames.tree(since=since - 2 * max_age) as tree:
            return RobotFrames(tree, self.arm, self.joints, prefix, max_age)

    def _on_joint_state(self, message: bytes) -> None:
        self.on_joint_state(state := self._reader.read(message))
        if not (self._loaded and self.listens_to_joints):
            return
        now = self.node.now()
        self.joints.update(state.names, state.positions, state.velocities, state.stamp, now)
        if self._off_chain_names:
            positions = self.joints.positions()
            moved = {
                name: positions[name]
                for name in self._off_chain_names
                if name in positions
                and abs(positions[name] - self._off_chain.get(name, np.inf)) > _JOINT_NOISE
            }
            if moved:
                self._off_chain.update(moved)
                self.scene.set_joints(moved)

    def frame_in_base(self, frame: str, stamp: float, node: ArmNode | None = None) -> Array:
        """A frame's pose in the arm's base. An empty frame is the base, and a zero stamp is now."""
        if self._is_base(frame):
            return np.eye(4)
        max_age = (node or self.node).settings.max_transform_age
        prefix = self.node.settings.frame_prefix
        frame, stamp = frame.lstrip("/"), stamp or self.node.now()
        with self.frames.tree(since=stamp - 2 * max_age) as tree:
            return pose_in_base(tree, self.arm, self.joints, prefix, frame, stamp, max_age)

    def pose_in_base(self, message: PoseStamped, node: ArmNode | None = None) -> Array:
        pose, header = from_pose(message.pose), message.header
        if self._is_base(header.frame_id):
            return pose
        return self.frame_in_base(header.frame_id, seconds(header.stamp), node) @ pose

    def _is_base(self, frame: str) -> bool:
        return not frame or frame == self.node.settings.frame_prefix + self.arm.base

    def solver(self, settings: Settings) -> IKSolver:
        return solver_from_settings(self.arm, settings)
