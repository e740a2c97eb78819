"""trajectory_node: joint targets, waypoints and programs in, checked motion out."""

import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from nav_msgs.msg import Path
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.submission import MAX_WAITING_REQUESTS, RequestQueue, reroute, submit
from robotic_arm_ik.planning.goals.pose_goal import require_orientations
from robotic_arm_ik.planning.joint_path import joint_order
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for
from robotic_arm_ik.planning.plan import Plan, with_note
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.conversions.messages import check_point_count, from_trajectory
from robotic_arm_ik.ros.nodes.execution_server import ExecutionServer
from robotic_arm_ik.ros.nodes.program_server import ProgramServer
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.description import describe
from robotic_arm_ik.ros.runtime.from_settings import limits_from_settings, payload_from_settings
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.runtime.process import Worker, run
from robotic_arm_ik.ros.runtime.status import StatusPublisher, request_stamp, require_fresh
from robotic_arm_ik.ros.scene.move_reporter import MoveReporter
from robotic_arm_ik.ros.scene.workcell import Workcell
from robotic_arm_ik.trajectory.profiles import PROFILES
from robotic_arm_ik.trajectory.trajectory import Trajectory

# s between trajectories to a controller: it must report on one before we can splice the next.
_CONTROLLER_PAUSE = 0.025
_MIN_MOVE_DURATION = 0.15  # s; a quick arm would otherwise stop at each step of a stream
_MIN_BLEND_DURATION = 0.3  # s; on a busy computer, a controller's next blend can be 0.15 s away
_TRY_DETOURS = "to go around obstacles, set the parameter detours to true"
_REQUESTS = QoSProfile(depth=MAX_WAITING_REQUESTS)


class TrajectoryNode(ArmNode):
    """Reads requests in one thread, plans them in another, and hands them to the executor."""

    def __init__(self) -> None:
        super().__init__("trajectory_node")
        self._status = StatusPublisher(self, "trajectory_status")
        self.cell = Workcell(self, self._status)
        self.reporter = MoveReporter(self.cell, self._status)
        self.cell.on_load.append(self._on_load)
        self._execution = ExecutionServer(self, self.cell, self.reporter.alert)
        self._waiting = RequestQueue()
        self._requests = CallbackThread(self, "requests")
        self._planning, self._loading = Worker(self), Worker(self)
        self._servo = None
        if self.settings.servo:  # only then are its kernels loaded
            from robotic_arm_ik.ros.nodes.servo_server import ServoServer

            self._servo = ServoServer(self, self.cell)
        self._cameras = None
        if self.settings.point_cloud_topics:
            from robotic_arm_ik.ros.camera.depth_cameras import DepthCameras

            self._cameras = DepthCameras(self.cell)

    def _on_load(self) -> None:
        planner = self._planner(self.settings)
        planner.warm_up()
        if self._cameras:
            self._cameras.load()
        if self.settings.detours:
            self.cell.search.load(planner)
        self._execution.load(planner)
        self._execution.executor.on_blocked = lambda: self._planning.put(self._plan_waiting)
        self._load_servo(self.settings)
        self._status.unchecked_links = self.cell.unchecked_links
        if not self.ready:
            self.cell.await_clock_and_joints()
            if self._cameras:
                self._cameras.await_clouds()
            self._listen(JointState, "joint_target", self._read_target)
            self._listen(JointTrajectory, "joint_waypoints", self._read_waypoints)
            self._listen(Path, "pose_waypoints", self._read_poses)
            self._programs = ProgramServer(self.cell, self.reporter, self._requests)
            self._requests.start()
        speed = self.settings.speed_scale
        self.announce_ready(f"{describe(self.cell.arm)}; speed scale {speed:g}")

    def apply(self, settings: Settings) -> None:
        planner = self._planner(settings)
        PROFILES[planner.profile].warm_up(self._loading.put)  # `stop` is served meanwhile
        self._execution.configure(planner, settings)
        if settings.detours:
            self.cell.search.load(planner)
        self._load_servo(settings)

    def _load_servo(self, settings: Settings) -> None:
        if self._servo is not None:
            self._servo.load(
                self._execution.executor, limits_from_settings(self.cell.arm, settings)
            )

    def wind_down(self) -> None:
        self._execution.wind_down()

    def _planner(self, settings: Settings) -> Planner:
        planner = Planner(
            self.cell.arm,
            self.cell.checked_scene,
            limits=limits_from_settings(self.cell.arm, settings),
            profile=settings.profile,
            speed_scale=settings.speed_scale,
            solver=self.cell.solver(settings),
            check_torque=settings.check_torque,
            payload=payload_from_settings(settings),
        )
        return planner._in_scene(self.cell.scene)  # for its payloads, if check_collisions is off

    def _listen(self, message_type: Any, topic: str, read: Callable[[Any], Request]) -> None:
        def on_message(message: Any) -> None:
            stamp = request_stamp(self, message.header.stamp)
            try:
                request = read(message)
                require_fresh(self, stamp, self.now())
            except (RefusalError, ValueError) as error:
                self.reporter.report(refusal_for(error), topic, stamp)
            else:
                request.report = partial(self._report_on, request, topic, stamp)
                request.stop_epoch = self._execution.executor.stop_epoch
                request.on_reroute = partial(self.reporter.show_path, stamp=stamp)
                self.cell.last_request = stamp
                self._waiting.put(request)
                self._planning.put(self._plan_waiting)

        self.create_subscription(
            message_type, topic, on_message, _REQUESTS, callback_group=self._requests
        )

    def _read_target(self, message: JointState) -> Request:
        chain = self.cell.arm.joint_names
        names = message.name or chain
        order = joint_order(names, chain, others=True)
        goal = as_array(message.position, "position", (len(names),))[order]
        detours = self.settings.detours

        def plan(planner: Planner, start: Array | Trajectory) -> Plan:
            is_blend = isinstance(start, Trajectory) and self._execution.stream is None
            shortest = _MIN_BLEND_DURATION if is_blend else _MIN_MOVE_DURATION
            direct = planner.to_joints(goal, start, min_duration=shortest)
            if detours or direct.status is not Status.COLLISION or planner.scene is None:
                return direct
            return direct if planner.scene.in_collision(goal) else with_note(direct, _TRY_DETOURS)

        def search(planner: Planner, start: Array | Trajectory, cancel: threading.Event) -> Plan:
            self.cell.search.wait(cancel)
            return planner.plan(goal, start, cancel=cancel)

        return Request(plan, goal=goal, search=search if detours else None)

    def _read_waypoints(self, message: JointTrajectory) -> Request:
        def plan(planner: Planner, start: Array | Trajectory) -> Plan:
            points = from_trajectory(message).points(planner.arm.joint_names)
            times = points.times if points.times.any() else None
            return planner.through(points.positions, start=start, times=times)

        return Request(plan)

    def _read_poses(self, message: Path) -> Request:
        check_point_count(message.poses)
        settings = self.settings
        poses: list[Array] = []

        def plan(planner: Planner, start: Array | Trajectory) -> Plan:
            for waypoint in message.poses[len(poses) :]:  # once, even if planned again
                if not waypoint.header.frame_id:
                    waypoint.header = message.header
                poses.append(self.cell.pose_in_base(waypoint))
            speed = settings.tool_speed or None
            found = planner.along(poses, start=start, path=settings.path, speed=speed)
            require_orientations(found, planner.solver, poses, settings.max_orientation_error)
            return found

        return Request(plan)

    def _plan_waiting(self) -> None:
        request = self._waiting.serve(lambda request: submit(self._execution.executor, request))
        executor = self._execution.executor
        if request is not None or executor.blockage:
            self._pause()
        if executor.blockage:
            reroute(executor, self._waiting.has_waiting)
            self._pause()

    def _pause(self) -> None:
        if self._execution.stream is None:
            time.sleep(_CONTROLLER_PAUSE)

    def _report_on(self, request: Request, source: str, stamp: Time, outcome: Outcome) -> None:
        self.reporter.report(outcome, source, stamp)
        if outcome.state is State.ACCEPTED and request.trajectory is not None:
            self.reporter.show_path(request.trajectory, stamp)


def _make_nodes() -> list[ArmNode]:
    node = TrajectoryNode()
    if node.settings.moveit != "false":
        raise InputError("moveit needs the bridge in the same process; run arm_nodes")
    node.cell.start()
    return [node]


def main() -> int:
    return run(_make_nodes)


if __name__ == "__main__":
    sys.exit(main())
