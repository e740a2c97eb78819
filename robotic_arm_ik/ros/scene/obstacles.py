"""The scene on ROS: built from parameters, edited by markers, and shown as markers."""

import threading
from collections.abc import Callable, Sequence

from rclpy.qos import QoSProfile
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.resources import data_folder
from robotic_arm_ik.collision.contact import Contact
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import SceneFile
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.ros.conversions.markers import contact_markers, from_marker, scene_markers
from robotic_arm_ik.ros.conversions.messages import from_pose, seconds, xyzw
from robotic_arm_ik.ros.runtime.node import LATCHED, ArmNode, Settings
from robotic_arm_ik.ros.runtime.process import Worker

OBSTACLES = QoSProfile(depth=100)


def read_scene_file(settings: Settings) -> SceneFile | None:
    name = settings["scene"]
    if not name:
        return None
    bundled = data_folder("config") / f"{name}.yaml"
    return SceneFile(bundled if name.isidentifier() and bundled.is_file() else name)


def build_scene(arm: Arm, srdf: Srdf | None, settings: Settings, earlier: Scene | None) -> Scene:
    """With the objects of an earlier description's scene, which must not be lost."""
    scene = Scene(arm, srdf, settings["padding"], missing_meshes="skip")
    if file := read_scene_file(settings):
        file.apply(scene)
    if len(settings["floor_height"]) > 1:
        raise InputError("floor_height must be one number")
    for height in settings["floor_height"]:
        scene.set_floor(height)
    links = arm.robot.links
    for name, item in earlier.objects.items() if earlier else ():
        if earlier and name not in scene.objects:
            touch = item.touch & links.keys()
            if item.held and item.frame in links:
                scene.add(name, item.shape, item.pose, link=item.frame, touch=touch)
            else:
                scene.add(name, item.shape, earlier.pose_of(name), touch=touch)
    scene.warm_up()
    return scene


class MarkerObstacles:
    """Each marker is an obstacle named `namespace/id`, where it was at its stamp, until deleted."""

    def __init__(self, pose_in_base: Callable[[str, float], Array]) -> None:
        self._pose_in_base = pose_in_base
        self._names: set[str] = set()

    def apply(self, message: MarkerArray, scene: Scene) -> None:
        """All of the message, or on an error none of it."""
        names = set(self._names)
        with scene.transaction():
            for marker in message.markers:
                name = f"{marker.ns}/{marker.id}"
                try:
                    self._apply(marker, name, names, scene)
                except ValueError as error:
                    raise InputError(f"marker {name}: {error}; the scene is unchanged") from None
        self._names = names

    def _apply(self, marker: Marker, name: str, names: set[str], scene: Scene) -> None:
        if marker.action == Marker.ADD:
            if not any(xyzw(marker.pose.orientation)):  # RViz reads this as no rotation
                marker.pose.orientation.w = 1.0
            frame = self._pose_in_base(marker.header.frame_id, seconds(marker.header.stamp))
            scene.add(name, from_marker(marker), frame @ from_pose(marker.pose))
            names.add(name)
        elif marker.action in (Marker.DELETE, Marker.DELETEALL):
            gone = names & {name} if marker.action == Marker.DELETE else set(names)
            names -= gone
            for present in gone & scene.objects.keys():
                scene.remove(present)
        else:
            raise InputError(f"action {marker.action} is not ADD, DELETE or DELETEALL")


class SceneDisplay:
    def __init__(self, node: ArmNode) -> None:
        self._prefix = node.settings["frame_prefix"]
        self._scene = node.create_publisher(MarkerArray, "scene_markers", LATCHED)
        self._contacts = node.create_publisher(MarkerArray, "contact_markers", LATCHED)
        self._shows_contacts = False
        self._worker = Worker(node)
        self._lock = threading.Lock()

    def show_scene(self, scene: Scene) -> None:
        self._worker.put(lambda: self._scene.publish(scene_markers(scene, self._prefix)))

    def show_contacts(self, contacts: Sequence[Contact], base: str) -> None:
        with self._lock:
            if contacts or self._shows_contacts:
                self._shows_contacts = bool(contacts)
                self._contacts.publish(contact_markers(contacts, self._prefix + base))
