"""The objects of the nodes' scene, as the simulator learns of them from `scene_markers`."""

from collections import defaultdict

import numpy as np
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.shapes import Box, Compound, Shape
from robotic_arm_ik.ros.conversions.marker_cdr import MarkerData, read_markers
from robotic_arm_ik.ros.conversions.markers import draw, marker_poses, marker_shape
from robotic_arm_ik.ros.runtime.node import LATCHED, ArmNode
from robotic_arm_ik.ros.scene import meshes
from robotic_arm_ik.simulation.arm import SimulatedArm
from robotic_arm_ik.simulation.fingers import Objects

# These keep the work within a few of the simulator's cycles.
_MOST_SHAPES = 50
_MOST_TRIANGLES = 2000  # beyond this, a mesh counts as its bounding box

_SOLIDS = (Marker.CUBE, Marker.SPHERE, Marker.CYLINDER, Marker.TRIANGLE_LIST)
_SAME_PLACE = 0.002  # m


class ShownObjects:
    """Keeps the newest message, and reads it only when the fingers move."""

    def __init__(self, node: ArmNode) -> None:
        self._prefix = node.settings.frame_prefix
        self._message, self._read = draw([]), b""
        self._objects: Objects = {}
        self._read_at = np.zeros(3)
        meshes.warm_up()
        node.create_subscription(MarkerArray, "scene_markers", self._keep, LATCHED, raw=True)

    def near_tool(self, sim: SimulatedArm) -> Objects:
        tool = sim.arm.fk(sim.q)[:3, 3]
        if self._message is not self._read or abs(tool - self._read_at).max() > _SAME_PLACE:
            self._read, self._read_at = self._message, tool
            self._objects = self._nearest(sim, tool)
        return self._objects

    def _keep(self, message: bytes) -> None:
        self._message = message

    def _nearest(self, sim: SimulatedArm, tool: Array) -> Objects:
        arm = sim.arm
        links = arm.robot.link_poses({**sim.off_chain, **dict(zip(arm.joint_names, sim.q))})
        root_in_base = lie.inverse(links[arm.base])
        frames = {self._prefix + link: root_in_base @ pose for link, pose in links.items()}
        markers = [m for m in read_markers(self._read) if m.type in _SOLIDS and m.frame in frames]
        poses = np.array([frames[m.frame] for m in markers]).reshape(-1, 4, 4)
        poses = poses @ marker_poses(markers)
        parts = defaultdict(list)
        for index in np.linalg.norm(poses[:, :3, 3] - tool, axis=1).argsort()[:_MOST_SHAPES]:
            parts[markers[index].ns].append(_part(markers[index], poses[index]))
        return {name: (Compound(shapes), np.eye(4)) for name, shapes in parts.items()}


def _part(marker: MarkerData, pose: Array) -> tuple[Shape, Array]:
    if len(marker.points) <= 3 * _MOST_TRIANGLES:
        return marker_shape(marker), pose
    low, high = marker.points.min(axis=0), marker.points.max(axis=0)
    return Box(np.maximum(high - low, 1e-6)), pose @ lie.pose((low + high) / 2)
