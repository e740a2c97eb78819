"""Between MoveIt's octomaps and our point clouds."""

import hashlib
from collections import deque
from itertools import product

import numpy as np
from octomap_msgs.msg import OctomapWithPose

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.occupancy.map_objects import OCTOMAP, RECEIVED_OCTOMAP, warm_up_clouds
from robotic_arm_ik.collision.occupancy.octree_format import read_octree, write_octree
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.ros.conversions.messages import to_pose
from robotic_arm_ik.ros.moveit.scene.collision_objects import ReceivedOctomap, read_pose
from robotic_arm_ik.ros.moveit.scene.state import SceneState

_REMEMBERED = 4096  # octomaps that were given out
_ROUNDING = 1e-6  # voxels


class Octomaps:
    """MoveIt's scene has one octomap. Ours may have the cameras' map, a client's, and files'."""

    def __init__(self, has_cameras: bool) -> None:
        self._name = RECEIVED_OCTOMAP if has_cameras else OCTOMAP
        self._given: deque[bytes] = deque(maxlen=_REMEMBERED)

    def warm_up(self) -> None:
        """Compiles or loads the kernels, since a first octomap may come in mid-move."""
        read_octree(b"", is_binary=True)
        warm_up_clouds()

    def read(self, message: OctomapWithPose, frame_in_root: Array, state: SceneState) -> None:
        """Replaces the octomap that came last, unless this is our own, sent back."""
        tree = message.octomap
        if _digest(tree.data) in self._given:
            return
        try:
            voxels = read_octree(tree.data, tree.binary, tree.id)
            cloud = ReceivedOctomap.from_voxels(voxels, tree.resolution)
            pose = frame_in_root @ read_pose(message.origin)
            state.scene.add(self._name, cloud, pose, frame=state.robot.root)
        except InputError as error:
            raise InputError(f"the octomap: {error}") from None

    def remove(self, state: SceneState) -> None:
        if self._name in state.scene.objects:
            state.scene.remove(self._name)

    def write(self, message: OctomapWithPose, frame: str, state: SceneState) -> None:
        """Fills in all clouds as one binary octomap, on the grid of the coarsest."""
        clouds = {
            name: (voxels, item.shape.resolution, LinkFrame(item.frame, item.pose).pose(state))
            for name, item in state.scene.objects.items()
            if isinstance(item.shape, PointCloud)
            and not item.held
            and len(voxels := item.shape.voxels)
        }
        if not clouds:
            return
        _, resolution, origin = max(clouds.values(), key=lambda cloud: cloud[1])
        parts = [
            _covering(voxels, size / resolution, lie.inverse(origin) @ pose, resolution)
            for voxels, size, pose in clouds.values()
        ]
        tree, message.origin = message.octomap, to_pose(state.root_pose @ origin)
        message.header.frame_id = tree.header.frame_id = frame
        tree.binary, tree.id, tree.resolution = True, "OcTree", resolution
        tree.data.frombytes(write_octree(np.concatenate(parts)))
        # A client that edits a whole scene sends this back, and a copy would never be cleared.
        if clouds.keys() != {self._name} and _digest(tree.data) not in self._given:
            self._given.append(_digest(tree.data))


def _covering(voxels: IntArray, size: float, pose: Array, resolution: float) -> IntArray:
    """The cells of a grid that cover voxels of `size` cells, whose own grid is at `pose`."""
    centres = (voxels + 0.5) * size @ pose[:3, :3].T + pose[:3, 3] / resolution
    half = abs(pose[:3, :3]).sum(axis=1) * size / 2 - _ROUNDING
    low, high = (np.floor(centres + side).astype(np.int64) for side in (-half, half))
    spans = high - low
    offsets = product(*(range(widest + 1) for widest in spans.max(axis=0)))
    return np.concatenate([low[(spans >= step).all(axis=1)] + step for step in offsets])


def _digest(data: bytes) -> bytes:
    return hashlib.sha1(data).digest()
