"""Listens to TF."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage

from robotic_arm_ik.ros.conversions.messages import seconds, xyz, xyzw
from robotic_arm_ik.ros.runtime.node import read_clock
from robotic_arm_ik.ros.scene.frame_tree import FrameTree, TransformSample

_MOVING = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_UNREAD_MESSAGES = 2000
_GLANCED = 200  # messages


class FrameListener:
    """Keeps /tf as bytes until a frame is asked for: most targets never need it."""

    def __init__(self, node: Node, group: CallbackGroup | None = None) -> None:
        self._tree, self._clock = FrameTree(), node.get_clock()
        self._last_received = 0.0
        self._unread: deque[tuple[float, bytes]] = deque(maxlen=_UNREAD_MESSAGES)
        self._was_reset = False
        self._lock = threading.Lock()  # for readers; the callbacks never wait for it
        node.create_subscription(
            TFMessage, "/tf", self._on_moving, _MOVING, raw=True, callback_group=group
        )
        node.create_subscription(
            TFMessage, "/tf_static", self._on_static, _STATIC, callback_group=group
        )

    @contextmanager
    def tree(self, since: float = 0.0) -> Iterator[FrameTree]:
        """With all that was received from that time on."""
        with self._lock:
            if self._was_reset:
                self._was_reset = False
                self._tree.forget_moving()
            recent, unread = [], self._unread
            while unread and unread[-1][0] >= since:
                recent.append(unread.pop()[1])
            for message in reversed(recent):
                self._add(deserialize_message(message, TFMessage), static=False)
            yield self._tree

    def mentions(self, frames: Iterable[str]) -> bool:
        """Whether any of these frames may be in the newest messages, without reading those."""
        names, unread = [frame.encode() + b"\0" for frame in frames], list(self._unread)
        return any(name in message for _, message in unread[-_GLANCED:] for name in names)

    def _on_moving(self, message: bytes) -> None:
        now = read_clock(self._clock)
        if now < self._last_received - 1.0:  # the clock was reset
            self._unread, self._was_reset = deque(maxlen=_UNREAD_MESSAGES), True
        self._last_received = now
        self._unread.append((now, message))

    def _on_static(self, message: TFMessage) -> None:
        self._add(message, static=True)

    def _add(self, message: TFMessage, static: bool) -> None:
        for edge in message.transforms:
            sample = TransformSample(
                seconds(edge.header.stamp),
                edge.header.frame_id.lstrip("/"),
                xyz(edge.transform.translation),
                xyzw(edge.transform.rotation),
            )
            self._tree.add(edge.child_frame_id.lstrip("/"), sample, static)
