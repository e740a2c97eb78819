"""The maps among a scene's objects."""

from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.solids import solids_of
from robotic_arm_ik.collision.state import SceneObject

OCTOMAP = "<octomap>"  # the map's name in the scene, as in MoveIt's collision matrix
RECEIVED_OCTOMAP = "<received octomap>"  # one from a message, where cameras have the other name


def warm_up_clouds() -> None:
    """Compile or load what a cloud needs to become an obstacle, and to be drawn."""
    solids_of(PointCloud.from_voxels(PointCloud([(0, 0, 0)]).voxels))


def is_map(item: SceneObject) -> bool:
    """Whether an object is a cloud that stands in the world, which MoveIt calls an octomap."""
    return isinstance(item.shape, PointCloud) and not item.held
