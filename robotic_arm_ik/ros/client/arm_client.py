"""A small blocking client for the nodes."""

import atexit
import itertools
import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import rclpy
from action_msgs.msg import GoalStatus
from control_msgs.action import GripperCommand
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from numpy.typing import ArrayLike
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from robotic_arm_ik.base.checks import as_array, as_number, as_pose, as_poses, as_positive
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.conversions.messages import to_pose
from robotic_arm_ik.ros.runtime.node import RELIABLE, SENSOR, STATUS
from robotic_arm_ik.ros.runtime.status import read_status

_POLL = 0.002  # s

_numbers = itertools.count()


class ArmClient:
    """Each call waits for its end and returns an Outcome: `.success .state .code .message`.

    `timeout` bounds the wait for the nodes and for a move to begin, not the move. `stop` may be
    called from another thread. The client has a ROS context of its own, so it needs no
    `rclpy.init` and disturbs none.
    """

    def __init__(
        self,
        namespace: str = "",
        *,
        timeout: float = 30.0,
        use_sim_time: bool = False,
        gripper_action: str = "gripper_cmd",
    ) -> None:
        self._timeout = as_positive(timeout, "timeout")
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = node = rclpy.create_node(
            f"arm_client_{os.getpid()}_{next(_numbers)}",
            context=self._context,
            namespace=namespace,
            start_parameter_services=False,
            parameter_overrides=[Parameter("use_sim_time", value=use_sim_time)],
        )
        self._heard: dict[tuple[int, int], list[Outcome]] = {}
        self._positions: dict[str, float] = {}
        for topic in ("ik_status", "trajectory_status"):
            node.create_subscription(DiagnosticArray, topic, self._on_status, STATUS)
        node.create_subscription(JointState, "joint_states", self._on_joint_state, SENSOR)
        self._pose = node.create_publisher(PoseStamped, "target_pose", RELIABLE)
        self._joints = node.create_publisher(JointState, "joint_target", RELIABLE)
        self._path = node.create_publisher(Path, "pose_waypoints", RELIABLE)
        self._stop, self._resume = (node.create_client(Trigger, n) for n in ("stop", "resume"))
        self._gripper = ActionClient(node, GripperCommand, gripper_action)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(node)
        self._open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def move_to(self, pose: ArrayLike, frame: str = "") -> Outcome:
        """To a 4×4 pose, in a TF frame or by default in the arm's base."""
        message = PoseStamped(pose=to_pose(as_pose(pose)))
        message.header.frame_id = frame
        return self._request(self._pose, message, "ik_status")

    def move_joints(self, positions: Mapping[str, float] | ArrayLike) -> Outcome:
        """To joint values by name, or to a value for each joint in chain order."""
        names = list(positions) if isinstance(positions, Mapping) else []
        values = list(positions.values()) if isinstance(positions, Mapping) else positions
        numbers = as_array(values, "positions", (None,)).tolist()
        return self._request(self._joints, JointState(name=names, position=numbers))

    def move_along(self, poses: ArrayLike, frame: str = "") -> Outcome:
        """From where the tool is, through 4×4 poses, on straight lines."""
        message = Path(poses=[PoseStamped(pose=to_pose(pose)) for pose in as_poses(poses)])
        message.header.frame_id = frame
        return self._request(self._path, message)

    def grip(self, position: float, max_effort: float = 0.0) -> Outcome:
        """Moves the gripper's joint. Fingers that stop on an object succeed, as `stalled`."""
        goal = GripperCommand.Goal()
        goal.command.position = as_number(position, "position")
        goal.command.max_effort = as_number(max_effort, "max_effort", 0.0)
        if not self._wait(self._gripper.server_is_ready):
            return self._silence("the gripper's action server")
        handle = self._answer(lambda: self._gripper.send_goal_async(goal))
        if handle is not None and not handle.accepted:
            return Outcome(State.REFUSED, "gripper_rejected", "the gripper rejected the goal")
        answer = handle and self._answer(handle.get_result_async)
        if answer is None:
            return self._silence("the gripper")
        result, words = answer.result, f"the gripper is at {answer.result.position:.4g}"
        if result.stalled or answer.status == GoalStatus.STATUS_SUCCEEDED:
            return Outcome(State.SUCCEEDED, "stalled" if result.stalled else "solved", words)
        return Outcome(State.FAILED, "gripper_aborted", words)

    def stop(self) -> Outcome:
        """Brakes to rest. Every move is then refused until `resume`."""
        outcome = self._call(self._stop)
        for _ in range(50 if outcome.success else 0):
            before = dict(self._positions)
            self._wait(lambda: False, 0.15)
            if all(abs(self._positions[name] - before[name]) < 2e-3 for name in before):
                return Outcome(State.SUCCEEDED, "stopped", "at rest; call resume to move again")
        return outcome

    def resume(self) -> Outcome:
        return self._call(self._resume)

    def close(self) -> None:
        if self._open:
            self._open = False
            atexit.unregister(self.close)
            self._executor.create_task(lambda: None)
            self._thread.join()
            self._executor.shutdown()
            self._node.destroy_node()
            self._context.shutdown()

    def __enter__(self) -> "ArmClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(self, publisher: Any, message: Any, *status_topics: str) -> Outcome:
        node, topics = self._node, [*status_topics, "trajectory_status"]
        if not self._wait(lambda: self._heard_by_node(publisher) and self._published(topics)):
            return self._silence(f"the node behind {publisher.topic_name}")
        # If no driver shows up, the node's refusal will say what is missing.
        self._wait(lambda: self._positions and node.get_clock().now().nanoseconds, 5.0)
        stamp = message.header.stamp = node.get_clock().now().to_msg()
        heard = self._heard[stamp.sec, stamp.nanosec] = []
        try:
            publisher.publish(message)
            if not self._wait(lambda: any(map(_is_answer, heard))):
                return self._silence("the node, which drops targets in a flood,")
            self._wait(lambda: any(map(_is_final, heard)) or not self._published(topics), math.inf)
        finally:
            self._heard.pop((stamp.sec, stamp.nanosec), None)
        details = {key: value for outcome in heard for key, value in outcome.details.items()}
        lost = Outcome(State.FAILED, "no_answer", "the node ended during the move")
        return replace(next(filter(_is_final, heard), lost), details=details)

    def _heard_by_node(self, publisher: Any) -> bool:
        """A recorder or RViz may subscribe before the node is ready."""
        listeners = self._node.get_subscriptions_info_by_topic(publisher.topic_name)
        ours = any(info.node_name in ("ik_node", "trajectory_node") for info in listeners)
        return ours and publisher.get_subscription_count() >= len(listeners)

    def _published(self, topics: Iterable[str]) -> bool:
        return all(self._node.count_publishers(self._node.resolve_topic_name(t)) for t in topics)

    def _call(self, service: Any) -> Outcome:
        ready = self._wait(service.service_is_ready)
        response = self._answer(lambda: service.call_async(Trigger.Request())) if ready else None
        if response is None:
            return self._silence(f"the service {service.srv_name}")
        return Outcome(State.SUCCEEDED, service.srv_name, response.message)

    def _answer(self, send: Callable[[], Any]) -> Any:
        # Sent from the spinning thread: from another, an answer can overtake its request.
        futures: list[Any] = []
        self._executor.create_task(lambda: futures.append(send()))
        return futures[0].result() if self._wait(lambda: futures and futures[0].done()) else None

    def _wait(self, condition: Callable[[], object], timeout: float | None = None) -> bool:
        deadline = time.monotonic() + (timeout or self._timeout)
        while self._open and not condition():
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL)
        if not self._open:
            raise InputError("the client is closed")
        return True

    def _spin(self) -> None:
        """In a thread of its own, where Ctrl-C cannot strike: `stop` must work after one."""
        while self._open:
            try:
                self._executor.spin_once()
            except Exception as error:  # such as a status that is not ours
                self._node.get_logger().warning(f"ignored: {error!r}", throttle_duration_sec=1.0)

    def _silence(self, who: str) -> Outcome:
        return Outcome(
            State.FAILED,
            "no_answer",
            f"{who} did not answer in {self._timeout:g} s; are the nodes running, in this "
            "namespace and ROS_DOMAIN_ID?",
        )

    def _on_status(self, message: DiagnosticArray) -> None:
        heard = self._heard.get((message.header.stamp.sec, message.header.stamp.nanosec))
        if heard is not None:
            heard.append(read_status(message))

    def _on_joint_state(self, state: JointState) -> None:
        self._positions.update(zip(state.name, state.position))


def _is_final(outcome: Outcome) -> bool:
    return outcome.state != State.ACCEPTED


def _is_answer(outcome: Outcome) -> bool:
    """IK's acceptance is only half of one."""
    return _is_final(outcome) or outcome.details["source"] != "target_pose"
