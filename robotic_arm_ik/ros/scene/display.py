"""Shows the scene and its contacts as markers."""

import threading
import time
from collections.abc import Mapping, Sequence

from visualization_msgs.msg import MarkerArray

from robotic_arm_ik import lie
from robotic_arm_ik.collision.exact.contact import Contact
from robotic_arm_ik.collision.geometry.shapes import Sphere
from robotic_arm_ik.collision.occupancy.map_objects import is_map
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.ros.conversions.markers import CONTACT, HELD, OBSTACLE, Color, Drawing, draw
from robotic_arm_ik.ros.runtime.node import LATCHED, ArmNode
from robotic_arm_ik.ros.runtime.process import Worker

_SHORTEST_PERIOD = 0.1  # s between messages on scene_markers
_MAP_PERIOD = 0.5  # s, the same where only a map has changed: a camera's does with each cloud
_POLL = 0.02  # s
_CONTACT_DOT = Sphere(0.015)


class SceneDisplay:
    """Publishes `scene_markers` and `contact_markers`."""

    def __init__(self, node: ArmNode) -> None:
        self._prefix = node.settings.frame_prefix
        self._scene = node.create_publisher(MarkerArray, "scene_markers", LATCHED)
        self._contacts = node.create_publisher(MarkerArray, "contact_markers", LATCHED)
        self.colors: Mapping[str, Color] = {}  # by object, in place of the usual ones
        self._shows_contacts = False
        self._shown: Mapping[str, SceneObject] = {}
        self._shown_at = 0.0
        self._worker = Worker(node)
        self._lock = threading.Lock()

    def show_scene(self, scene: Scene) -> None:
        self._newest = scene
        self._worker.put(self._publish)

    def _publish(self) -> None:
        scene = self._newest
        objects = scene.objects
        changed = (item for name, item in objects.items() if self._shown.get(name) is not item)
        is_early = time.monotonic() < self._shown_at + _MAP_PERIOD
        if is_early and objects.keys() == self._shown.keys() and {*map(is_map, changed)} == {True}:
            time.sleep(_POLL)
            self._worker.put(self._publish)
            return
        self._shown, self._shown_at = objects, time.monotonic()
        drawings = (
            Drawing(
                name,
                item.parts,
                self._prefix + item.frame,
                self.colors.get(name, HELD if item.held else OBSTACLE),
            )
            for name, item in objects.items()
        )
        self._scene.publish(draw(drawings, clear_in=self._prefix + scene.arm.base))
        time.sleep(_SHORTEST_PERIOD)

    def show_contacts(self, contacts: Sequence[Contact], base: str) -> None:
        with self._lock:
            if contacts or self._shows_contacts:
                self._shows_contacts, frame = bool(contacts), self._prefix + base
                dots = (
                    Drawing(
                        f"{contact.first} / {contact.second}",
                        [(_CONTACT_DOT, lie.pose(contact.point))],
                        frame,
                        CONTACT,
                    )
                    for contact in contacts
                )
                self._contacts.publish(draw(dots, clear_in=frame))
