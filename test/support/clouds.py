"""Points on the surfaces of shapes, and the voxels of points as separate boxes."""

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box, Compound, PointCloud


def _steps(length, spacing):
    return np.linspace(-length / 2, length / 2, int(length / spacing) + 2)


def _grid(*axes):
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def surface_points(shape, pose, spacing):
    """Points all over a Box or a Cylinder at a pose, at most `spacing` apart in rows."""
    if isinstance(shape, Box):
        sides = [_steps(side, spacing) for side in shape.size]
        faces = [_grid(*sides[:i], sides[i][[0, -1]], *sides[i + 1 :]) for i in range(3)]
        points = np.concatenate(faces)
    else:
        angles = _steps(2 * np.pi, spacing / shape.radius)
        heights, radii = _steps(shape.length, spacing), _steps(shape.radius, spacing)
        walls = _grid(radii[-1:], angles, heights), _grid(radii, angles, heights[[0, -1]])
        radius, angle, z = (np.concatenate(walls) + np.array([shape.radius / 2, 0, 0])).T
        points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])
    return points @ pose[:3, :3].T + pose[:3, 3]


def as_cloud(scene, empty, resolution=0.01):
    """A copy of `empty` with the scene's boxes and cylinders as one cloud."""
    points = [surface_points(o.shape, o.pose, resolution / 2) for o in scene.objects.values()]
    seen = empty.copy()
    seen.add("cloud", PointCloud(np.concatenate(points), resolution))
    return seen


def as_boxes(points, resolution):
    """The shape that a cloud of these points must be equal to."""
    voxels, cube = np.unique(np.floor(points / resolution), axis=0), Box([resolution] * 3)
    return Compound([(cube, lie.pose((voxel + 0.5) * resolution)) for voxel in voxels])
