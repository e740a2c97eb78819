"""Takes the clouds of `point_cloud_topics` into the scene, and notices a camera that is silent."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.occupancy.camera_map import CameraMap
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.joint_states import describe_age
from robotic_arm_ik.ros.camera.clear_service import serve_clear_octomap
from robotic_arm_ik.ros.camera.joint_history import JointHistory
from robotic_arm_ik.ros.camera.receiver import Cloud, next_cloud
from robotic_arm_ik.ros.conversions.joint_state_cdr import MeasuredJoints
from robotic_arm_ik.ros.runtime.helper_process import HelperProcess
from robotic_arm_ik.ros.runtime.node import DISCOVERY_TIME
from robotic_arm_ik.ros.runtime.process import SpinThread
from robotic_arm_ik.ros.scene.workcell import Workcell

_JOINTS_WAIT = 0.25  # s for the joint state that follows a cloud's stamp
_POLL = 0.002  # s
_RESTART_PAUSE = 1.0  # s


class DepthCameras:
    """One thread fetches and locates a cloud, and waits while the scene's thread takes it in.

    Only then does it fetch the next, which is the newest. So clouds never queue.
    """

    def __init__(self, cell: Workcell) -> None:
        self._cell, self._node, settings = cell, cell.node, cell.node.settings
        ranges = settings.point_cloud_min_range, settings.point_cloud_max_range
        self._map = CameraMap(
            settings.octomap_resolution,
            ranges,
            settings.point_cloud_padding,
            settings.point_cloud_region,
        )
        names = map(self._node.resolve_topic_name, settings.point_cloud_topics)
        self._topics = tuple(dict.fromkeys(names))
        self._stamps: dict[str, float] = {}  # by topic: of the newest cloud that counts
        self._problems: dict[str, str] = {}  # by topic: why the one after it does not
        self._receiver = HelperProcess("receives the clouds")
        self._insertion: Callable[[Scene], None] | None = None
        self._history: JointHistory | None = None
        cell.sensor_problem, cell.on_build = self.problem, self._update_scene

    def load(self) -> None:
        """For each new description."""
        cell, is_first = self._cell, self._history is None
        self._map.warm_up(cell.scene)
        with cell.updater.building:
            self._history = JointHistory(cell.arm.robot)
            self._update_scene()
        if is_first:
            cell.on_joint_state = self._on_joint_state
            serve_clear_octomap(cell)
            self._node.threads.append(SpinThread(self._node, "clouds", self._take, lambda: None))

    def await_clouds(self) -> None:
        """Waits a little, so that a camera that is found late costs no first target."""
        deadline = time.monotonic() + DISCOVERY_TIME
        while self.problem() and time.monotonic() < deadline:
            time.sleep(0.01)
        if problem := self.problem():
            self._node.get_logger().warning(f"moves are refused for now: {problem}")

    def problem(self) -> str:
        """Says why the map cannot be trusted, or gives "". It never waits."""
        now, limit = self._node.now(), self._node.settings.point_cloud_timeout
        for topic in self._topics:
            age = abs(now - self._stamps.get(topic, math.inf))
            if age <= limit:
                continue
            if problem := self._problems.get(topic):
                return f"the clouds of the camera on {topic} cannot be used: {problem}"
            if age == math.inf:
                return f"the camera on {topic} is silent: no cloud has come yet"
            return (
                f"the camera on {topic} is silent: its last cloud is {age:.2f} s old, "
                f"and point_cloud_timeout is {limit:g} s"
            )
        return ""

    def _on_joint_state(self, state: MeasuredJoints) -> None:
        assert self._history is not None
        self._history.add(state.names, state.positions, state.stamp or self._node.now())

    def _take(self) -> None:
        try:
            cloud = self._receiver.call(next_cloud, self._node.get_namespace(), self._topics)
        except InputError as error:
            self._node.get_logger().error(str(error))
            time.sleep(_RESTART_PAUSE)
            return
        if cloud is None:
            return
        cloud = cloud._replace(stamp=cloud.stamp or self._node.now())
        try:
            self._insertion = partial(self._insert, cloud, *self._locate(cloud))
        except InputError as error:
            self._refuse(cloud, error)
            return
        done = threading.Event()
        self._cell.updater.put(None, None, then=done.set)
        done.wait()

    def _locate(self, cloud: Cloud) -> tuple[Mapping[str, float], Array, Array]:
        """The joints, the camera and the map's frame at the cloud's stamp, in the root link."""
        cell, settings, now, stamp = self._cell, self._node.settings, self._node.now(), cloud.stamp
        if cloud.problem or not cloud.frame:
            raise InputError(cloud.problem or "its frame_id is empty")
        if abs(now - stamp) > settings.point_cloud_timeout:
            raise InputError(describe_age(stamp, now, settings.point_cloud_timeout))
        positions = self._joints_at(stamp)
        frames, world = cell.robot_frames(math.inf), settings.octomap_frame
        if world or not frames.fixed_link(cloud.frame):  # otherwise /tf need not be read
            frames = cell.robot_frames(stamp)
        robot, frame = frames.arm.robot, frames.named(cloud.frame)
        link = frames.link_above(frame)  # TF lags, so the robot's own joints come from the history
        camera = robot.link_poses(positions)[link] @ frames.pose(frame, frames.prefix + link, stamp)
        root = frames.prefix + robot.root
        return positions, camera, frames.pose(frames.named(world or root), root, stamp)

    def _joints_at(self, stamp: float) -> dict[str, float]:
        history, chain = self._history, self._cell.arm.joint_names
        assert history is not None
        deadline = time.monotonic() + _JOINTS_WAIT
        while not history.has_reached(stamp, chain) and time.monotonic() < deadline:
            time.sleep(_POLL)
        return history.at(stamp, chain, self._node.settings.max_joint_state_age)

    def _update_scene(self) -> None:
        """Part of each build of the scene, so that a new object is never among its own voxels."""
        insertion, self._insertion, cell = self._insertion, None, self._cell
        if self._history is not None:
            self._map.update(cell.scene, cell.joints.positions())
        if insertion is not None:
            insertion(cell.scene)

    def _insert(
        self,
        cloud: Cloud,
        positions: Mapping[str, float],
        camera: Array,
        world: Array,
        scene: Scene,
    ) -> None:
        try:
            self._map.insert(scene, cloud.points, camera, positions, world)
        except InputError as error:
            self._refuse(cloud, error)
        else:
            # A late cloud is no sign of silence. The greater stamp would outlast a clock's reset.
            now, stamps = self._node.now(), (cloud.stamp, self._stamps.get(cloud.topic, math.inf))
            self._stamps[cloud.topic] = min(stamps, key=lambda stamp: abs(now - stamp))
            self._problems[cloud.topic] = ""

    def _refuse(self, cloud: Cloud, error: InputError) -> None:
        self._problems[cloud.topic] = str(error)
        if problem := self.problem():  # one lost cloud is not worth a warning
            self._node.get_logger().warning(problem, throttle_duration_sec=5.0)
