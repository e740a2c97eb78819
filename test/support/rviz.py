"""RViz's side of the interactive marker protocol, with the rules by which its client gives up."""

import numpy as np
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback
from visualization_msgs.msg import InteractiveMarkerUpdate
from visualization_msgs.srv import GetInteractiveMarkers

from robotic_arm_ik.ros.conversions.messages import from_pose, to_pose


class MarkerClient:
    def __init__(self, probe, namespace="target_marker"):
        self._probe, self._namespace = probe, namespace
        self._updates = probe.listen(InteractiveMarkerUpdate, f"{namespace}/update", 100)
        self._feedback = probe.publisher(Feedback, f"{namespace}/feedback", 100)
        probe.wait(lambda: self.fetch().markers)
        probe.wait(self._hears_updates)
        first = self.fetch()
        self._sequence, (self._marker,) = first.sequence_number, first.markers

    def _hears_updates(self):
        """Updates are lost until the server has discovered us."""
        (self._marker,) = self.fetch().markers
        self.select("Back to the tool")
        self._probe.spin(0.2)
        return self._updates

    def fetch(self):
        service = f"{self._namespace}/get_interactive_markers"
        return self._probe.call(GetInteractiveMarkers, service, GetInteractiveMarkers.Request())

    @property
    def marker(self):
        for update in self._updates:
            if update.seq_num > self._sequence:
                assert (update.type, update.seq_num) == (update.UPDATE, self._sequence + 1)
                self._sequence = update.seq_num
                self._marker = update.markers[0] if update.markers else self._marker
                for moved in update.poses:
                    assert (moved.name, moved.header) == (self._marker.name, self._marker.header)
                    self._marker.pose = moved.pose
        return self._marker

    @property
    def pose(self):
        return from_pose(self.marker.pose)

    @property
    def is_red(self):
        color = self.marker.controls[0].markers[0].color
        return color.r > color.g

    def send(self, event, pose=None, **fields):
        marker = self._marker
        message = Feedback(header=marker.header, marker_name=marker.name, client_id="/rviz")
        message.event_type = event
        message.pose = to_pose(pose) if isinstance(pose, np.ndarray) else pose or marker.pose
        for name, value in fields.items():
            setattr(message, name, value)
        self._feedback.publish(message)

    def drag(self, pose):
        """RViz reports the pose before each press and release too."""
        start = self.pose
        self.send(Feedback.POSE_UPDATE, start)
        self.send(Feedback.MOUSE_DOWN, start)
        for event in (Feedback.POSE_UPDATE, Feedback.POSE_UPDATE, Feedback.MOUSE_UP):
            self.send(event, pose)
        self._probe.wait(lambda: np.allclose(self.pose, pose, atol=2e-5))

    def click(self, control):
        assert control in [c.name for c in self.marker.controls if c.interaction_mode == c.BUTTON]
        self.send(Feedback.BUTTON_CLICK, control_name=control)

    def select(self, title):
        (entry,) = [entry for entry in self._marker.menu_entries if entry.title.endswith(title)]
        assert entry.command_type == entry.FEEDBACK
        self.send(Feedback.MENU_SELECT, menu_entry_id=entry.id)
