"""The servo among voxels. Coal says whether it touched the solids that they were measured on."""

import numpy as np
import pytest
from support.cells import CoalJudge, empty_scene
from support.clouds import as_cloud, surface_points
from support.meshed_arms import meshed_scene
from support.scenes import gantry
from support.servoing import PANDA_READY, Run, in_a_shelf, random_twists, repeat

from robotic_arm_ik import Limits, Servo, lie
from robotic_arm_ik.collision import Box, PointCloud, Scene

pytestmark = pytest.mark.compiled


def placed(scene, q):
    servo = Servo(scene.arm, scene, Limits(velocity=2, acceleration=10))
    servo.reset(q)
    return servo


def test_one_voxel_stops_the_arm_until_the_camera_no_longer_sees_it():
    scene, onward = Scene(gantry()), [1.5, 0, 0]
    scene.add("camera", PointCloud([[0.601, 0.001, 0.001], [-2, -2, -2], [2, 2, 2]], 0.004))
    servo = placed(scene, [0, 0.002, 0.002])
    run = repeat(servo, servo.by_joints, onward, 1.5)
    assert run.q[-1, 0] == pytest.approx(0.545, abs=1e-3)
    assert run.statuses[-1].bodies == ("probe", "camera")
    scene.add("camera", PointCloud([]))
    assert repeat(servo, servo.by_joints, onward, 0.3).q_dot[-1] == pytest.approx(onward)


def test_a_flat_part_slides_along_a_table_without_chatter_while_frames_arrive():
    scene, fingers = meshed_scene("Panda meshes"), ("panda_leftfinger", "panda_rightfinger")
    scene.add(
        "part", Box((0.12, 0.12, 0.08)), lie.pose((0, 0, 0.16)), link="panda_hand", touch=fingers
    )
    table = surface_points(Box((0.6, 1.0, 0)), lie.pose((0.55, 0, 0.245)), 0.008)
    servo, steps = placed(scene, PANDA_READY), []
    for step, twist in enumerate(
        [[0, 0, 0, 0.02, -0.05, -0.3]] * 500 + [[0, 0, 0, 0, 0.15, -0.3]] * 400
    ):
        if step % 13 == 0:
            scene.add("camera", PointCloud(table))
        steps.append(servo.by_twist(twist))
    run = Run.of(servo, steps)
    assert run.twists[-200:] == pytest.approx(np.tile([0, 0, 0, 0, 0.15, 0], (200, 1)), abs=0.012)
    assert 0.003 < scene.distance(run.q[-1]) < 0.008 and run.reversals(0.1) < 6


def test_it_rests_in_a_corner_of_one_cloud():
    scene = Scene(gantry('<box size="0.1 0.1 0.1"/>'))
    scene.add("room", PointCloud(surface_points(Box((0.41, 0.41, 0.41)), np.eye(4), 0.008)))
    servo = placed(scene, [0, 0.03, 0.1])
    run = repeat(servo, servo.by_twist, [0, 0, 0, 0.2, 0.2, -0.2], 3.0)
    assert run.q[-1] == pytest.approx([0.145, 0.145, -0.145], abs=0.003)
    assert abs(run.q_dot[-200:]).max() < 1e-3


@pytest.mark.parametrize("name", ["five joints", "scara"])
def test_random_twists_in_a_shelf_of_points_touch_neither_voxels_nor_boards(name):
    bare = empty_scene(name)
    padded = Scene(bare.arm, padding=0.03)  # so that the start is clear of the voxels too
    shelf = in_a_shelf(padded, bare.arm.home)
    servo = placed(as_cloud(shelf, bare), bare.arm.home)
    pushes = np.repeat([[0, 0, 0, 0, 0, -1], [0, 0, 0, 1, 1, 0], [0, 0, 0, -1, 0, 1]], 200, axis=0)
    run = Run.of(servo, [servo.by_twist(twist) for twist in (*pushes, *random_twists(600, 1))])
    assert not any(map(servo.scene.in_collision, run.q))
    assert CoalJudge(bare.arm).contacts(shelf, run.q) == run.broken_limits() == 0
    assert any("cloud" in status.bodies for status in run.statuses)
