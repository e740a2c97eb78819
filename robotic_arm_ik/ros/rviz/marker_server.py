"""Serves one interactive marker to RViz, by the protocol of the package interactive_markers.

A client fetches the marker by a service, then follows numbered updates, and starts again if it
misses a number. A zero stamp locks the marker to its frame, and feedback then comes in that frame.
"""

import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile
from visualization_msgs.msg import (
    InteractiveMarker,
    InteractiveMarkerFeedback,
    InteractiveMarkerPose,
    InteractiveMarkerUpdate,
)
from visualization_msgs.srv import GetInteractiveMarkers

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.ros.conversions.messages import from_pose, to_pose

_QOS = QoSProfile(depth=100)  # reliable and volatile, as RViz's client is
_GRIP = 1.0  # s for which a client that has just spoken keeps the marker to itself


class MarkerServer:
    """`on_feedback` gets the feedback and its pose, checked, in the marker's frame."""

    def __init__(
        self,
        node: Node,
        namespace: str,
        on_feedback: Callable[[InteractiveMarkerFeedback, Array], None],
    ) -> None:
        self._node, self._on_feedback = node, on_feedback
        self._marker: InteractiveMarker | None = None
        self._sequence = 0
        self._holder, self._held_until = "", 0.0
        self._updates = node.create_publisher(InteractiveMarkerUpdate, f"{namespace}/update", _QOS)
        node.create_subscription(
            InteractiveMarkerFeedback, f"{namespace}/feedback", self._receive_feedback, _QOS
        )
        node.create_service(
            GetInteractiveMarkers, f"{namespace}/get_interactive_markers", self._get
        )

    def show(self, marker: InteractiveMarker) -> None:
        self._marker = marker
        self._publish(markers=[marker])

    def move(self, pose: Array) -> None:
        """Unlike `show`, this does not make RViz rebuild the handle under the pointer."""
        if (marker := self._marker) is not None:
            marker.pose = to_pose(pose)
            moved = InteractiveMarkerPose(header=marker.header, pose=marker.pose, name=marker.name)
            self._publish(poses=[moved])

    def erase(self) -> None:
        marker, self._marker = self._marker, None
        if marker is not None:
            self._publish(erases=[marker.name])

    def _publish(self, **changes: object) -> None:
        self._sequence += 1
        self._updates.publish(
            InteractiveMarkerUpdate(
                server_id=self._node.get_fully_qualified_name(),
                seq_num=self._sequence,
                type=InteractiveMarkerUpdate.UPDATE,
                **changes,
            )
        )

    def _get(
        self, _: GetInteractiveMarkers.Request, response: GetInteractiveMarkers.Response
    ) -> GetInteractiveMarkers.Response:
        response.sequence_number = self._sequence
        response.markers = [] if self._marker is None else [self._marker]
        return response

    def _receive_feedback(self, feedback: InteractiveMarkerFeedback) -> None:
        marker, now = self._marker, time.monotonic()
        if marker is None or feedback.marker_name != marker.name:
            return
        if feedback.client_id != self._holder and now < self._held_until:
            return
        try:
            if feedback.header.frame_id not in ("", marker.header.frame_id):
                raise InputError(
                    f"it is in {feedback.header.frame_id}, not {marker.header.frame_id}"
                )
            pose = from_pose(feedback.pose)
        except InputError as error:
            self._node.get_logger().warning(f"feedback ignored: {error}", throttle_duration_sec=1.0)
            return
        self._holder, self._held_until = feedback.client_id, now + _GRIP
        self._on_feedback(feedback, pose)
