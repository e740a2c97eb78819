"""Outcomes as DiagnosticArray messages."""

import math
import threading
import time

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.joint_states import describe_age
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.ros.conversions.messages import seconds
from robotic_arm_ik.ros.runtime.node import STATUS, ArmNode

_ERRORS = (State.REFUSED, State.FAILED)
_LOG_PERIOD = 0.5  # s between errors in the log


class StatusPublisher:
    """Publishes outcomes on one topic, and logs those that are errors."""

    def __init__(self, node: ArmNode, topic: str) -> None:
        self.unchecked_links = ""
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, topic, STATUS)
        self._message = DiagnosticArray(status=[DiagnosticStatus(name=node.get_name())])
        self._values: dict[str, KeyValue] = {}  # reused: building messages is slow in Python
        self._lock = threading.Lock()
        self._logged_at = -math.inf

    def publish(self, outcome: Outcome, source: str, stamp: Time) -> None:
        is_error = outcome.state in _ERRORS and outcome.code != Status.PREEMPTED
        if self._publisher.get_subscription_count():
            self._send(outcome, source, stamp, is_error)
        # rclpy's own throttle first looks up its caller on disk, which takes longer than solving.
        if is_error and time.monotonic() - self._logged_at > _LOG_PERIOD:
            self._logged_at = time.monotonic()
            self._node.get_logger().error(f"{source} {outcome}")

    def _send(self, outcome: Outcome, source: str, stamp: Time, is_error: bool) -> None:
        words = outcome.message
        details = {"state": outcome.state.value, "code": str(outcome.code), "source": source}
        details.update(outcome.details)
        if self.unchecked_links:
            details["unchecked_links"] = self.unchecked_links
            words += f" (unchecked for collisions, meshes not read: {self.unchecked_links})"
        with self._lock:
            self._message.header.stamp = stamp
            status = self._message.status[0]
            status.level = DiagnosticStatus.ERROR if is_error else DiagnosticStatus.OK
            status.message = words
            status.values[:] = [self._value(key, value) for key, value in details.items()]
            self._publisher.publish(self._message)

    def _value(self, key: str, value: str) -> KeyValue:
        if key not in self._values:
            self._values[key] = KeyValue(key=key)
        self._values[key].value = value
        return self._values[key]


def read_status(message: DiagnosticArray) -> Outcome:
    """The outcome that a status message holds."""
    (status,) = message.status
    values = {value.key: value.value for value in status.values}
    return Outcome(State(values.pop("state")), values.pop("code"), status.message, details=values)


def request_stamp(node: ArmNode, stamp: Time) -> Time:
    """The stamp for the answers to a request: its own, or the present time if that is zero."""
    return stamp if stamp.sec or stamp.nanosec else node.get_clock().now().to_msg()


def require_fresh(node: ArmNode, stamp: Time, now: float) -> None:
    """Refuses a request whose stamp is further from `now` than `max_target_age`."""
    max_age = node.settings.max_target_age
    if abs(now - seconds(stamp)) > max_age:
        age = describe_age(seconds(stamp), now, max_age)
        raise RefusalError(Status.STALE_TARGET, f"the target is stale: {age}")
