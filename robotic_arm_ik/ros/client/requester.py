"""Sends the nodes requests, and matches their statuses to them by stamp."""

import random
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.duration import Duration
from std_msgs.msg import Header

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.client.client_node import ClientNode
from robotic_arm_ik.ros.client.job import Job
from robotic_arm_ik.ros.runtime.node import RELIABLE, STATUS
from robotic_arm_ik.ros.runtime.status import read_status

_GONE = Outcome(
    State.FAILED,
    Status.NO_ANSWER,
    "the nodes ended or restarted during the move; the arm may still be moving",
)


class Requester:
    """Every job that it makes comes to an end, also if the nodes are silent or die."""

    def __init__(self, node: ClientNode, timeout: float, await_driver: Callable[[], None]) -> None:
        self._node, self._timeout, self._await_driver = node, timeout, await_driver
        self._jobs: WeakValueDictionary[tuple[int, int], Job] = WeakValueDictionary()
        self.cancels = node.create_publisher(Header, "cancel_program", RELIABLE)
        for topic in ("ik_status", "trajectory_status"):
            node.create_subscription(DiagnosticArray, topic, self._on_status, STATUS)

    def send_stamped(self, publisher: Any, message: Any, *status_topics: str) -> Outcome:
        """Sends a message that has a header, and waits for its final status."""

        def stamped(stamp: Time) -> Any:
            message.header.stamp = stamp
            return message

        return self.send([publisher], stamped, *status_topics).result()

    def send(
        self,
        publishers: list[Any],
        make: Callable[[Time], Any],
        *status_topics: str,
        reword: Callable[[str], str] = str,
    ) -> Job:
        """Once all publishers are heard, the first sends what `make` gives for a stamp."""
        node = self._node

        def is_connected() -> bool:
            answering = all(map(self._publishers, [*status_topics, "trajectory_status"]))
            return answering and all(map(self._is_heard_by_node, publishers))

        if not node.wait(is_connected, self._timeout):
            job = Job(node)
            job.take(self.no_answer(f"the node behind {publishers[0].topic_name}"))
            return job
        self._await_driver()
        # A simulated clock gives many requests the same time.
        offset = Duration(nanoseconds=random.SystemRandom().randrange(1, 100_000))
        stamp = (node.get_clock().now() + offset).to_msg()
        message = make(stamp)

        def cancel() -> None:
            node.require_open()
            self.cancels.publish(Header(stamp=stamp))

        job = Job(node, self._loss_watch(cancel), cancel, reword)
        self._jobs[stamp.sec, stamp.nanosec] = job
        publishers[0].publish(message)
        return job

    def no_answer(self, who: str) -> Outcome:
        return Outcome(
            State.FAILED,
            Status.NO_ANSWER,
            f"{who} did not answer in {self._timeout:g} s; are the nodes running, in this "
            "namespace and ROS_DOMAIN_ID?",
        )

    def _loss_watch(self, cancel: Callable[[], None]) -> Callable[[Job], Outcome | None]:
        asked, is_gone = self._publishers("trajectory_status"), False
        deadline = time.monotonic() + self._timeout

        def is_lost(job: Job) -> Outcome | None:
            nonlocal is_gone
            self._node.require_open()
            if is_gone:  # since the last look, which left time for a last status to arrive
                return _GONE
            if time.monotonic() > deadline and not any(map(_is_answer, job.statuses)):
                cancel()  # a program must not begin after its sender has given up
                return self.no_answer("the node, which drops a request for a newer one,")
            # A killed node stays in the graph for a while, beside the one that replaces it.
            present = self._publishers("trajectory_status")
            is_gone = not present or not present <= asked
            return None

        return is_lost

    def _publishers(self, topic: str) -> set[bytes]:
        """The identities of our nodes' publishers on a topic. A restarted node has new ones."""
        infos = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic))
        return {bytes(info.endpoint_gid) for info in infos if _is_ours(info)}

    def _is_heard_by_node(self, publisher: Any) -> bool:
        """A recorder or RViz may subscribe before the node is ready."""
        listeners = self._node.get_subscriptions_info_by_topic(publisher.topic_name)
        are_matched = publisher.get_subscription_count() >= len(listeners)
        return are_matched and any(map(_is_ours, listeners))

    def _on_status(self, message: DiagnosticArray) -> None:
        if job := self._jobs.get((message.header.stamp.sec, message.header.stamp.nanosec)):
            job.take(read_status(message))


def _is_ours(endpoint: Any) -> bool:
    return endpoint.node_name in ("ik_node", "trajectory_node")


def _is_answer(outcome: Outcome) -> bool:
    """ik_node's acceptance is only half of an answer."""
    return outcome.details["source"] != "target_pose"
