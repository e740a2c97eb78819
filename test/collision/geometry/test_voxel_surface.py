"""Voxels as they are drawn."""

import numpy as np
import pytest
from support.octomaps import as_set

from robotic_arm_ik.collision import PointCloud
from robotic_arm_ik.collision.geometry import voxel_surface
from robotic_arm_ik.collision.geometry.voxel_surface import coarsened, voxel_triangles

CLOUD = PointCloud.from_voxels(np.random.default_rng(0).integers(-4, 4, (300, 3)), 0.1)


def test_the_faces_enclose_the_voxels_and_none_is_between_two():
    a, b, c = voxel_triangles(CLOUD).transpose(1, 0, 2)
    assert np.sum(np.cross(a, b) * c) / 6 == pytest.approx(len(CLOUD.voxels) * 0.1**3)
    assert len(voxel_triangles(PointCloud.from_voxels([(0, 0, 0), (0, -1, 0)]))) == 20
    assert voxel_triangles(PointCloud([])).shape == (0, 3, 3)


def test_a_large_cloud_is_shown_by_larger_cubes_that_cover_it(monkeypatch):
    assert coarsened(CLOUD) is CLOUD
    monkeypatch.setattr(voxel_surface, "MOST_CUBES_SHOWN", 50)
    shown = coarsened(CLOUD)
    assert shown.resolution == 0.4
    assert as_set(shown.voxels) == as_set(np.floor(CLOUD.centres / 0.4))
