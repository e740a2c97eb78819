"""A small blocking client for the nodes."""

import atexit
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from numpy.typing import ArrayLike
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from robotic_arm_ik.base.checks import as_array, as_number, as_pose, as_poses, as_positive
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.client.client_node import ClientNode
from robotic_arm_ik.ros.client.gripper import GripperClient, gentle_effort
from robotic_arm_ik.ros.client.rest_detector import RestDetector
from robotic_arm_ik.ros.client.servo_client import ServoClient
from robotic_arm_ik.ros.conversions.messages import seconds, to_pose
from robotic_arm_ik.ros.runtime.node import DISCOVERY_TIME, RELIABLE, SENSOR, STATUS
from robotic_arm_ik.ros.runtime.status import read_status

_GRAPH_CHECK_PERIOD = 0.2  # s between looks at whether the node that took a request is still there
_FIRST_STATE_TIMEOUT = DISCOVERY_TIME + 1.0  # s that a driver may take to be found
_LONGEST_BRAKING = 15.0  # s
_SETTINGS = (
    *("robot_description", "base_link", "tip_link"),
    *("gripper_joint", "gripper_effort", "max_joint_state_age", "open_loop"),
)


class ArmClient:
    """Commands running nodes. Each call but `jog` waits for its end. All return an `Outcome`.

    An outcome has `success`, `state`, `code` and `message`. If the nodes do not answer, or end or
    restart during a move, its code is `no_answer`. `stop` may be called from another thread. The
    client has a ROS context of its own, so it needs no `rclpy.init` and disturbs none.

        with ArmClient() as arm:
            print(arm.move_joints([0, 0.2, 0.2, 0, 1.0, 0]))

    Args:
        namespace: The namespace that the nodes were started in.
        timeout: The longest wait for the nodes, for a move to begin, and for the gripper, in s.
            A move itself may take longer.
        use_sim_time: Whether to stamp requests with the time on /clock, as the nodes then need.
        gripper_action: The name of the gripper's GripperCommand or ParallelGripperCommand action.

    Raises:
        InputError: From any call, for a bad argument or after `close`.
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
        self._node = node = ClientNode("arm_client", namespace, use_sim_time)
        self._heard: dict[tuple[int, int], list[Outcome]] = {}
        self._rest = RestDetector()
        for topic in ("ik_status", "trajectory_status"):
            node.create_subscription(DiagnosticArray, topic, self._on_status, STATUS)
        node.create_subscription(JointState, "joint_states", self._on_joint_state, SENSOR)
        self._pose = node.create_publisher(PoseStamped, "target_pose", RELIABLE)
        self._joints = node.create_publisher(JointState, "joint_target", RELIABLE)
        self._path = node.create_publisher(Path, "pose_waypoints", RELIABLE)
        self._stop, self._resume = (node.create_client(Trigger, n) for n in ("stop", "resume"))
        self._gripper = GripperClient(node, gripper_action)
        self._servo = ServoClient(node)
        node.start()
        atexit.register(self.close)

    def move_to(self, pose: ArrayLike, frame: str = "") -> Outcome:
        """Moves the tool to a pose, on a straight line in joint space.

        Args:
            pose: The tool's target, (4, 4), with its position in m.
            frame: The TF frame or link that the pose is given in. By default the arm's base.

        Returns:
            The final outcome of the move.
        """
        message = PoseStamped(pose=to_pose(as_pose(pose)))
        message.header.frame_id = frame
        return self._request(self._pose, message, "ik_status")

    def move_joints(self, positions: Mapping[str, float] | ArrayLike) -> Outcome:
        """Moves the joints to the given values.

        Args:
            positions: Values in rad or m, by joint name or as (dof,) in chain order.

        Returns:
            The final outcome of the move.
        """
        names = list(positions) if isinstance(positions, Mapping) else []
        values = list(positions.values()) if isinstance(positions, Mapping) else positions
        numbers = as_array(values, "positions", (None,)).tolist()
        return self._request(self._joints, JointState(name=names, position=numbers))

    def move_along(self, poses: ArrayLike, frame: str = "") -> Outcome:
        """Moves the tool from where it is through poses, by default on straight lines.

        Args:
            poses: The tool's waypoints, (n, 4, 4), with their positions in m.
            frame: The TF frame or link that the poses are given in. By default the arm's base.

        Returns:
            The final outcome of the move.
        """
        message = Path(poses=[PoseStamped(pose=to_pose(pose)) for pose in as_poses(poses)])
        message.header.frame_id = frame
        return self._request(self._path, message)

    def jog(self, twist: ArrayLike, frame: str = "") -> Outcome:
        """Sends the servo one twist, and does not wait. Repeat it at 20 Hz or more to keep moving.

        Args:
            twist: (ω, v) of shape (6,), in rad/s and m/s. The tool turns about its own origin.
            frame: The TF frame or link whose axes it is given in. By default the arm's base.

        Returns:
            The servo's latest status, which is about an earlier command. Its code is `no_answer`
            until nodes with `servo:=true` have been found.
        """
        checked = as_array(twist, "twist", (6,))
        self._node.wait(lambda: True, 0.0)  # raises if the client is closed
        return self._servo.send_twist(checked, frame)

    def grip(self, position: float, max_effort: float = 0.0) -> Outcome:
        """Moves the gripper's joint.

        Args:
            position: The joint's target, in m or rad.
            max_effort: The most that the joint may exert, in N or N·m. 0 means the parameter
                `gripper_effort` of trajectory_node: by default a fifth of the joint's limit.

        Returns:
            The outcome. Fingers that stop on an object succeed, with the code `stalled`.
        """
        position, effort = as_number(position, "position"), as_number(max_effort, "max_effort", 0.0)
        if not self._node.wait(self._gripper.is_ready, self._timeout):
            return self._no_answer("the gripper's action server")
        outcome = self._gripper.grip(position, effort or self._configured_effort(), self._timeout)
        return outcome or self._no_answer("the gripper")

    def stop(self) -> Outcome:
        """Brakes the arm, and waits for it to come to rest. Moves are refused until `resume`.

        Returns:
            Success only once joint states from after the call show the arm at rest. Otherwise the
            code is `not_stopped` or `no_answer`, and the arm may still be moving.
        """
        outcome = self._call(self._stop, Status.STOP, Status.NOT_STOPPED)
        return self._wait_for_rest() if outcome.success else outcome

    def resume(self) -> Outcome:
        """Lets the arm take moves again after `stop` or a fault.

        Returns:
            Success if the nodes take moves again.
        """
        return self._call(self._resume, Status.RESUME, Status.LATCHED)

    def close(self) -> None:
        """Ends the client, as leaving a `with` block does. A running move goes on."""
        atexit.unregister(self.close)
        self._node.close()

    def __enter__(self) -> "ArmClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(self, publisher: Any, message: Any, *status_topics: str) -> Outcome:
        node, clock = self._node, self._node.get_clock()

        def is_connected() -> bool:
            answering = all(map(self._publishers, [*status_topics, "trajectory_status"]))
            return answering and self._is_heard_by_node(publisher)

        if not node.wait(is_connected, self._timeout):
            return self._no_answer(f"the node behind {publisher.topic_name}")
        # If no driver shows up, the node's refusal will say what is missing.
        node.wait(lambda: self._rest.joint_names and clock.now().nanoseconds, _FIRST_STATE_TIMEOUT)
        # Answers are matched by stamp, and a simulated clock gives many requests the same time.
        offset = Duration(nanoseconds=random.SystemRandom().randrange(1, 100_000))
        stamp = message.header.stamp = (clock.now() + offset).to_msg()
        heard = self._heard[stamp.sec, stamp.nanosec] = []
        try:
            asked = self._publishers("trajectory_status")
            publisher.publish(message)
            lost = self._wait_for_end(heard, asked)
        finally:
            del self._heard[stamp.sec, stamp.nanosec]
        details = {key: value for outcome in heard for key, value in outcome.details.items()}
        return replace(lost or next(filter(_is_final, heard)), details=details)

    def _wait_for_end(self, heard: list[Outcome], asked: set[bytes]) -> Outcome | None:
        """Gives None once a final status is among `heard`, or an outcome on why none will come."""
        deadline, is_gone = time.monotonic() + self._timeout, False
        while not self._node.wait(lambda: any(map(_is_final, heard)), _GRAPH_CHECK_PERIOD):
            if is_gone:  # since the last look, which left time for a last status to arrive
                words = "the nodes ended or restarted during the move; the arm may still be moving"
                return Outcome(State.FAILED, Status.NO_ANSWER, words)
            if time.monotonic() > deadline and not any(map(_is_answer, heard)):
                return self._no_answer("the node, which drops a request for a newer one,")
            # A killed node stays in the graph for a while, beside the one that replaces it.
            present = self._publishers("trajectory_status")
            is_gone = not present or not present <= asked
        return None

    def _publishers(self, topic: str) -> set[bytes]:
        """The identities of our nodes' publishers on a topic. A restarted node has new ones."""
        infos = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic))
        return {bytes(info.endpoint_gid) for info in infos if _is_ours(info)}

    def _is_heard_by_node(self, publisher: Any) -> bool:
        """A recorder or RViz may subscribe before the node is ready."""
        listeners = self._node.get_subscriptions_info_by_topic(publisher.topic_name)
        are_matched = publisher.get_subscription_count() >= len(listeners)
        return are_matched and any(map(_is_ours, listeners))

    def _wait_for_rest(self) -> Outcome:
        self._rest = rest = RestDetector()  # earlier states do not count
        began, settings = time.monotonic(), self._settings()
        arm, max_age = self._arm(settings), settings.get("max_joint_state_age", 0.5)
        while True:
            now, names = time.monotonic(), arm.joint_names if arm else rest.joint_names
            unreported = rest.unreported(names or ["the arm"], now, max_age)
            if not (problems := unreported or rest.moving(names)):
                break
            if now - began > (_FIRST_STATE_TIMEOUT if unreported else _LONGEST_BRAKING):
                cause = "there is no fresh joint state for" if unreported else "it still moves"
                words = f"the arm was told to stop, but {cause} {', '.join(problems)}"
                return Outcome(State.FAILED, Status.NOT_STOPPED, words)
            self._node.wait(lambda: False, 0.01)
        seen = "the command stands still (open loop)" if settings.get("open_loop") else "at rest"
        return Outcome(State.SUCCEEDED, Status.STOPPED, f"{seen}; call resume to move again")

    def _configured_effort(self) -> float:
        settings = self._settings()
        if settings.get("gripper_effort"):
            return float(settings["gripper_effort"])  # it may have been set as an integer
        arm = self._arm(settings)
        return gentle_effort(arm, settings["gripper_joint"]) if arm else 0.0

    def _settings(self) -> dict[str, Any]:
        timeout = min(self._timeout, DISCOVERY_TIME)
        return self._node.read_parameters("trajectory_node", _SETTINGS, timeout)

    def _arm(self, settings: Mapping[str, Any]) -> Arm | None:
        """The chain that the nodes move, if they and their description can be found."""
        node = self._node
        own_text = settings.get("robot_description")
        if settings and node.wait(lambda: own_text or node.description, DISCOVERY_TIME):
            with suppress(InputError):
                robot = parse_robot(own_text or node.description)
                return Arm(robot, settings["base_link"], settings["tip_link"])
        return None

    def _call(self, service: Any, done: Status, failed: Status) -> Outcome:
        node, request = self._node, Trigger.Request()
        ready = node.wait(service.service_is_ready, self._timeout)
        response = node.call(lambda: service.call_async(request), self._timeout) if ready else None
        if response is None:
            return self._no_answer(f"the service {service.srv_name}")
        if not response.success:
            return Outcome(State.FAILED, failed, response.message)
        return Outcome(State.SUCCEEDED, done, response.message)

    def _no_answer(self, who: str) -> Outcome:
        return Outcome(
            State.FAILED,
            Status.NO_ANSWER,
            f"{who} did not answer in {self._timeout:g} s; are the nodes running, in this "
            "namespace and ROS_DOMAIN_ID?",
        )

    def _on_status(self, message: DiagnosticArray) -> None:
        heard = self._heard.get((message.header.stamp.sec, message.header.stamp.nanosec))
        if heard is not None:
            heard.append(read_status(message))

    def _on_joint_state(self, state: JointState) -> None:
        stamp = seconds(state.header.stamp)
        self._rest.update(state.name, state.position, stamp, time.monotonic())


def _is_ours(endpoint: Any) -> bool:
    return endpoint.node_name in ("ik_node", "trajectory_node")


def _is_final(outcome: Outcome) -> bool:
    return outcome.state != State.ACCEPTED


def _is_answer(outcome: Outcome) -> bool:
    """ik_node's acceptance is only half of an answer."""
    return _is_final(outcome) or outcome.details["source"] != "target_pose"
