"""The surfaces of shapes as triangles, for the depth camera."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.shapes import Box, Capsule, Cylinder, Shape, Sphere
from robotic_arm_ik.collision.geometry.voxel_surface import voxel_triangles

_SIDES = 48  # around a round shape, which is then too thin by at most 0.5% of its radius
_FLOOR_SIDE = 200.0  # m


def triangles_of(shape: Shape) -> Array:
    """Return the (n, 3, 3) corners of a simple shape's triangles, in its own frame."""
    if isinstance(shape, Mesh):
        return shape.vertices[shape.triangles]
    if isinstance(shape, PointCloud):
        return voxel_triangles(shape)
    if isinstance(shape, Cylinder):
        radii, heights = np.array([0, 1, 1, 0]), np.array([-0.5, -0.5, 0.5, 0.5])
        return _turned(shape.radius * radii, shape.length * heights)
    if isinstance(shape, Sphere | Capsule):
        angles = np.linspace(0, np.pi / 2, _SIDES // 4 + 1)
        radii, heights = shape.radius * np.cos(angles), shape.radius * np.sin(angles)
        heights += shape.length / 2 if isinstance(shape, Capsule) else 0.0
        return _turned(np.r_[radii[::-1], radii], np.r_[-heights[::-1], heights])
    cube = voxel_triangles(PointCloud.from_voxels([(0, 0, 0)], 1.0)) - 0.5
    if isinstance(shape, Box):
        return cube * shape.size
    return cube[(cube[..., 2] > 0).all(axis=1)] * (_FLOOR_SIDE, _FLOOR_SIDE, 0.0)


def _turned(radii: Array, heights: Array) -> Array:
    """The surface that a line through these points sweeps as it turns about z."""
    angles = np.linspace(0, 2 * np.pi, _SIDES + 1)
    rings = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles)), heights[:, None]
    grid = np.stack(np.broadcast_arrays(*rings), axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
