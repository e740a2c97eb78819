"""Sends the nodes targets without waiting for them, as a view must, and hears what comes of it."""

from collections import deque
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.conversions.messages import seconds, to_pose
from robotic_arm_ik.ros.runtime.node import RELIABLE, STATUS
from robotic_arm_ik.ros.runtime.status import read_status

_STAMPS_KEPT = 200
_HALTS = (State.STOPPED, State.FAILED)


class AsyncClient:
    """`on_outcome` hears of our newest answered request, and of any stop or failure.

    `on_moved_by_others` is called when a move that we did not ask for has ended.
    """

    def __init__(
        self,
        node: Node,
        on_outcome: Callable[[Outcome], None],
        on_moved_by_others: Callable[[], None] = lambda: None,
    ) -> None:
        self._node, self._on_outcome, self._on_others = node, on_outcome, on_moved_by_others
        self._stamps: deque[float] = deque(maxlen=_STAMPS_KEPT)
        self._newest_answered = 0.0
        self._pose = node.create_publisher(PoseStamped, "target_pose", RELIABLE)
        self._joints = node.create_publisher(JointState, "joint_target", RELIABLE)
        self._stop, self._resume = (node.create_client(Trigger, n) for n in ("stop", "resume"))
        node.create_subscription(DiagnosticArray, "ik_status", self._on_ik_status, STATUS)
        node.create_subscription(DiagnosticArray, "trajectory_status", self._on_status, STATUS)

    @property
    def is_connected(self) -> bool:
        """trajectory_node offers `stop` once it is ready."""
        return bool(self._stop.service_is_ready())

    @property
    def is_waiting(self) -> bool:
        """Whether our last request has no answer yet, so that outcomes are of earlier ones."""
        return bool(self._stamps) and self._stamps[-1] > self._newest_answered

    def send_pose(self, pose: Array, frame: str) -> None:
        message = PoseStamped(pose=to_pose(pose))
        message.header.frame_id = frame
        self._send(self._pose, message)

    def send_joints(self, names: list[str], q: Array) -> None:
        self._send(self._joints, JointState(name=names, position=q.tolist()))

    def stop(self) -> None:
        self._call(self._stop, State.STOPPED, Status.STOPPED)

    def resume(self) -> None:
        self._call(self._resume, State.SUCCEEDED, Status.RESUME)

    def _send(self, publisher: Any, message: Any) -> None:
        if self._check_connected():
            message.header.stamp = self._node.get_clock().now().to_msg()
            self._stamps.append(stamp := seconds(message.header.stamp))
            self._newest_answered = min(self._newest_answered, stamp)  # a clock can jump back
            publisher.publish(message)

    def _call(self, service: Any, state: State, code: Status) -> None:
        if self._check_connected():
            service.call_async(Trigger.Request()).add_done_callback(
                lambda answer: self._on_outcome(Outcome(state, code, answer.result().message))
            )

    def _check_connected(self) -> bool:
        connected = self.is_connected
        if not connected:
            self._on_outcome(
                Outcome(State.REFUSED, Status.NO_ANSWER, "trajectory_node is not ready")
            )
        return connected

    def _on_status(self, message: DiagnosticArray) -> None:
        outcome, stamp = read_status(message), seconds(message.header.stamp)
        is_ours, was_halted = stamp in self._stamps.copy(), outcome.state in _HALTS
        if is_ours and stamp >= self._newest_answered:
            self._newest_answered = stamp
            self._on_outcome(outcome)
        elif was_halted:
            self._on_outcome(outcome)
        if not is_ours and (was_halted or outcome.success):
            self._on_others()

    def _on_ik_status(self, message: DiagnosticArray) -> None:
        """IK's acceptance is half an answer, and may come after the other half."""
        if read_status(message).state is not State.ACCEPTED:
            self._on_status(message)
