"""A point cloud as it is drawn: few enough cubes, or only the faces that can be seen."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud

MOST_CUBES_SHOWN = 40_000

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])  # as two triangles


def coarsened(cloud: PointCloud) -> PointCloud:
    """The cloud, with its voxels doubled in size until there are few enough to show."""
    while len(voxels := cloud.voxels) > MOST_CUBES_SHOWN and cloud.resolution <= 5.0:
        cloud = PointCloud.from_voxels(voxels >> 1, 2 * cloud.resolution)
    return cloud


def voxel_triangles(cloud: PointCloud) -> Array:
    """The (n, 3, 3) corners of the faces that no other voxel covers, wound to face outward."""
    voxels, faces = cloud.voxels, []
    strides = np.array([1, 1 << 20, 1 << 40])
    keys = (voxels - voxels[:1]) @ strides
    for axis in range(3):
        for is_upper in (False, True):
            is_bare = ~np.isin(keys + (1 if is_upper else -1) * strides[axis], keys)
            square = _SQUARE if is_upper else _SQUARE[::-1]
            corners = np.roll(np.column_stack([np.full(6, is_upper), square]), axis, axis=1)
            faces.append(voxels[is_bare, None] + corners)
    return np.concatenate(faces).reshape(-1, 3, 3) * cloud.resolution
