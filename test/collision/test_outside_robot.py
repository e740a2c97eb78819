"""The filter that keeps a camera from seeing the robot."""

import numpy as np
import pytest
from support.arms import random_configurations
from support.cells import empty_scene
from support.meshed_arms import meshed_scene
from support.scenes import gantry, joint, link, ring, urdf

from robotic_arm_ik import Arm, InputError, lie
from robotic_arm_ik.collision import Box, PointCloud, Scene, Sphere
from robotic_arm_ik.model.parsers.urdf import parse_robot


@pytest.mark.parametrize("padding", [0.0, 0.003, 0.02, 0.1])
def test_the_mask_is_exact_for_links_held_objects_and_named_obstacles(padding):
    scene, q = Scene(gantry()), np.array([0.1, -0.05, 0.02])
    scene.add("held", Box((0.1, 0.04, 0.06)), lie.pose((-0.1, 0, 0)), link="probe")
    scene.add("ball", Sphere(0.08), lie.pose((-0.1, 0.1, 0)))
    scene.set_floor(-0.15)
    points = np.random.default_rng(0).uniform(-0.2, 0.2, (1500, 3))
    to_box = np.linalg.norm((abs(points - q + (0.1, 0, 0)) - (0.05, 0.02, 0.03)).clip(0), axis=1)
    kept = (np.linalg.norm(points - q, axis=1) > 0.05 + padding) & (to_box > padding)
    assert np.array_equal(scene.outside_robot(points, q, padding), kept)
    kept &= np.linalg.norm(points - (-0.1, 0.1, 0), axis=1) > 0.08 + padding
    assert np.array_equal(scene.outside_robot(points, q, padding, objects="ball"), kept)
    kept &= points[:, 2] > padding - 0.15
    assert np.array_equal(scene.outside_robot(points, q, padding, objects=scene.objects), kept)


@pytest.mark.compiled
@pytest.mark.parametrize("name", ["cobot", "UR5 meshes", "Panda meshes"])
def test_a_point_is_dropped_where_a_ball_of_the_padding_would_touch(name):
    scene = meshed_scene(name) if "meshes" in name else empty_scene(name).copy()
    scene.add("ring", ring(0.1, 0.04), lie.pose((0, 0, 0.2)), link=scene.arm.tip)
    rng, q = np.random.default_rng(0), random_configurations(scene.arm, 1)[0]
    links = scene.arm.robot.link_poses(dict(zip(scene.arm.joint_names, q)))
    base = lie.inverse(links[scene.arm.base])
    places = [(base @ links[name])[:3, 3] for name in scene.checked_links]
    places = rng.choice([*places, scene.pose_of("ring", q)[:3, 3]], 30) + rng.normal(
        0, 0.05, (30, 3)
    )
    points = places.repeat(12, axis=0) + rng.normal(0, 0.01, (360, 3))
    probed, expected = scene.copy(), []
    for point in points:
        probed.add("ball", Sphere(0.02), lie.pose(point))
        snapshot = probed.snapshot()
        expected.append(all("ball" not in snapshot.bodies(*p) for p in snapshot.within(q, 0.0)))
    assert scene.outside_robot(points, q).tolist() == expected
    assert 50 < sum(expected) < 310


def test_the_joints_off_the_chain_count_as_measured():
    elements = link("base"), link("hand"), link("finger", '<sphere radius="0.01"/>')
    joints = (
        joint("z", "prismatic", "base", "hand"),
        joint("x", "prismatic", "hand", "finger", "1 0 0"),
    )
    scene = Scene(Arm(parse_robot(urdf(*elements, *joints)), tip="hand"))
    points = [[0, 0, 1], [0.3, 0, 1]]
    assert scene.outside_robot(points, [1]).tolist() == [False, True]
    scene.set_joints({"x": 0.3})
    assert scene.outside_robot(points, [1]).tolist() == [True, False]


def test_points_that_a_camera_could_not_measure_are_left_for_the_cloud_to_drop():
    scene = Scene(gantry())
    scene.add("known", PointCloud([[1, 1, 1]]))
    points = np.array([[0, 0, 0], [np.nan, 0, 0], [0, 0, np.inf], [1e30, 0, 0], [1, 1, 1]], "f4")
    mask = scene.outside_robot(points, [0, 0, 0], objects=["known"])
    assert mask.tolist() == [False, True, True, True, False]
    assert scene.outside_robot([], [0, 0, 0]).shape == (0,)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"points": [0, 0, 0]}, r"shape \(N, 3\)"),
        ({"q": [0, np.nan, 0]}, "finite"),
        ({"padding": -1}, "padding"),
        ({"objects": ["cup"]}, "cup"),
    ],
)
def test_bad_input_is_refused(changed, message):
    with pytest.raises(InputError, match=message):
        Scene(gantry()).outside_robot(**{"points": [[0, 0, 0]], "q": [0, 0, 0], **changed})
