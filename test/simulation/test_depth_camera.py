"""The simulated depth camera, against the exact distances and worked values."""

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box, Capsule, Cylinder, Mesh, PointCloud, Scene, Sphere
from robotic_arm_ik.simulation.depth_camera import FIELD_OF_VIEW, DepthCamera

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
HOME = dict(zip(ARM.joint_names, ARM.home))
DOWN = lie.pose((5, 0, 2), rpy=(np.pi, 0, 0))  # far from the arm


def test_a_floor_fills_the_view_and_a_box_hides_its_share_of_it():
    scene = Scene(ARM)
    scene.set_floor(0.0)
    scene.add("box", Box((0.5, 0.5, 1.0)), lie.pose((5, 0, 0.5)))
    points = DepthCamera(scene, 200, 100).render(DOWN, HOME)
    on_box = np.isclose(points[..., 2], 1.0)
    assert (on_box | np.isclose(points[..., 2], 2.0)).all()
    assert on_box.sum() == pytest.approx((50 / np.tan(FIELD_OF_VIEW / 2)) ** 2, rel=0.03)
    assert points[50, -1, 0] == pytest.approx(2 * np.tan(FIELD_OF_VIEW / 2), rel=0.01)
    assert points[-1, 100, 1] > 0


@pytest.mark.parametrize(
    "shape",
    [
        Sphere(0.3),
        Cylinder(0.2, 0.6),
        Capsule(0.15, 0.5),
        Mesh(0.6 * np.eye(4)[:, :3], [(0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)]),
        PointCloud(np.random.default_rng(0).uniform(-0.3, 0.3, (60, 3)), 0.1),
    ],
    ids=repr,
)
def test_each_point_is_on_the_near_side_of_the_shape(shape):
    scene = Scene(ARM)
    scene.add("shape", shape, lie.pose((5, 0, 0.5), rpy=(0.7, 0.4, 0.2)))
    points = DepthCamera(scene, 80, 60).render(DOWN, HOME).reshape(-1, 3)
    seen = points[np.isfinite(points[:, 0])]
    assert 50 < len(seen) < len(points) / 2

    def is_outside(share, padding):
        in_base = share * seen @ DOWN[:3, :3].T + DOWN[:3, 3]
        return scene.outside_robot(in_base, ARM.home, padding, objects=["shape"])

    assert not is_outside(1.0, 1e-5).any()
    assert is_outside(0.97, 0.0).mean() > 0.98  # a ray may graze a round shape


def test_it_sees_the_arm_and_what_that_holds_where_the_joints_put_them():
    scene, q = Scene(ARM), ARM.home + 0.4
    scene.add("part", Sphere(0.1), lie.pose((0, 0, 0.2)), link="tool0")
    above = lie.pose((0.3, 0, 2.5), rpy=(np.pi, 0, 0))
    points = DepthCamera(scene, 160, 120).render(above, dict(zip(ARM.joint_names, q)))
    points = points[np.isfinite(points[..., 0])] @ above[:3, :3].T + above[:3, 3]
    assert not scene.outside_robot(points, q, 1e-4).any()
    assert 20 < Scene(ARM).outside_robot(points, q, 1e-4).sum() < len(points) / 2
