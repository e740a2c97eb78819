"""Receives and unpacks the clouds. This runs in a `HelperProcess`, with a node of its own.

rclpy holds the GIL while it takes a message, and a cloud has megabytes. Here that holds up nothing
else, and the arm's feedback does not share a DDS participant with the clouds.
"""

import atexit
import os
import socket
import time
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import PointCloud2

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.resources import data_folder
from robotic_arm_ik.collision.occupancy.range_image import Points
from robotic_arm_ik.ros.conversions.messages import seconds
from robotic_arm_ik.ros.conversions.point_clouds import from_cloud

_LONGEST_WAIT = 0.2  # s
_MATCH_PERIOD = 0.5  # s between looks at the publishers
_CLOUD_BYTES = 4_000_000  # 640 × 480 points, closely packed
_PROFILE_VARIABLES = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"


class Cloud(NamedTuple):
    """One camera's points, or why its message cannot be read."""

    topic: str
    frame: str
    stamp: float
    points: Points
    problem: str = ""


def next_cloud(namespace: str, topics: tuple[str, ...]) -> Cloud | None:
    """The newest cloud of the next topic that has one, or None after a short wait.

    DDS keeps one message for each topic, so clouds that nobody asks for are dropped.
    """
    return _receiver(namespace, topics).take()


class _Receiver:
    def __init__(self, namespace: str, topics: tuple[str, ...]) -> None:
        _choose_transport()
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(
            "point_cloud_receiver", namespace=namespace, start_parameter_services=False
        )
        self._subscriptions: dict[str, Any] = dict.fromkeys(topics)
        self._next_match = 0.0
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._cloud: Cloud | None = None
        atexit.register(self._close)

    def take(self) -> Cloud | None:
        if time.monotonic() > self._next_match:
            self._next_match = time.monotonic() + _MATCH_PERIOD
            for topic in self._subscriptions:
                self._match(topic)
        self._executor.spin_once(_LONGEST_WAIT)
        cloud, self._cloud = self._cloud, None
        return cloud

    def _match(self, topic: str) -> None:
        """Subscribes reliably where the driver allows it, since one lost packet loses a cloud."""
        node, earlier = self._node, self._subscriptions[topic]
        offered = {p.qos_profile.reliability for p in node.get_publishers_info_by_topic(topic)}
        is_reliable = offered == {ReliabilityPolicy.RELIABLE}
        wanted = ReliabilityPolicy.RELIABLE if is_reliable else ReliabilityPolicy.BEST_EFFORT
        if earlier is None or earlier.qos_profile.reliability != wanted:
            if earlier is not None:
                node.destroy_subscription(earlier)
            newest, unpack = QoSProfile(depth=1, reliability=wanted), partial(self._unpack, topic)
            self._subscriptions[topic] = node.create_subscription(
                PointCloud2, topic, unpack, newest
            )

    def _unpack(self, topic: str, message: PointCloud2) -> None:
        header = topic, message.header.frame_id.lstrip("/"), seconds(message.header.stamp)
        try:
            self._cloud = Cloud(*header, from_cloud(message))
        except InputError as error:
            self._cloud = Cloud(*header, np.empty((0, 3), np.float32), str(error))

    def _close(self) -> None:
        self._executor.shutdown(timeout_sec=0)
        self._node.destroy_node()
        rclpy.shutdown()


_receiver = cache(_Receiver)


def _choose_transport() -> None:
    """Has Fast DDS send the clouds by UDP, if they come from this machine and a socket holds one.

    A driver's shared memory has room for 512 kB by default, so most best-effort clouds overwrite
    their own beginning.
    """
    is_local = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    if is_local and not any(map(os.environ.get, ("ROS_STATIC_PEERS", *_PROFILE_VARIABLES))):
        with socket.socket(type=socket.SOCK_DGRAM) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _CLOUD_BYTES)
            if trial.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) >= _CLOUD_BYTES:
                os.environ[_PROFILE_VARIABLES[0]] = str(
                    data_folder("config") / "cloud_receiver.xml"
                )
