"""The servo among bodies. Coal says whether anything touched."""

import numpy as np
import pytest
from support.cells import ARMS, CoalJudge, empty_scene
from support.meshed_arms import files, meshed_scene
from support.scenes import gantry, open_bin
from support.servoing import PANDA_READY, Run, in_a_shelf, random_twists, repeat

from robotic_arm_ik import Limits, Servo, lie
from robotic_arm_ik.collision import Box, Scene, Sphere

BRISK = Limits(velocity=2, acceleration=10)
with_and_without_jerk = pytest.mark.parametrize("limits", [BRISK, BRISK.replace(jerk=150)])


def placed(scene, q, limits=BRISK):
    servo = Servo(scene.arm, scene, limits)
    servo.reset(q)
    return servo


def panda_at_a_table(limits=BRISK, holds=None):
    scene = meshed_scene("Panda meshes")
    scene.add("table", Box((0.6, 1.6, 0.1)), lie.pose((0.55, 0, 0.2)))
    if holds:
        fingers = "panda_leftfinger", "panda_rightfinger"
        scene.add("part", holds, lie.pose((0, 0, 0.16)), link="panda_hand", touch=fingers)
    return placed(scene, PANDA_READY, limits)


@with_and_without_jerk
@pytest.mark.parametrize("holds", [None, Box((0.12, 0.12, 0.08))], ids=["fingers", "a flat part"])
@pytest.mark.compiled
def test_it_slides_along_a_table_without_chatter_and_backs_away(limits, holds):
    servo = panda_at_a_table(limits, holds)
    landing = repeat(servo, servo.by_twist, [0, 0, 0, 0.02, -0.05, -0.3], 2.5)
    run = repeat(servo, servo.by_twist, [0, 0, 0, 0, 0.15, -0.3], 2.0)
    assert run.twists[-200:] == pytest.approx(np.tile([0, 0, 0, 0, 0.15, 0], (200, 1)), abs=0.012)
    assert 0.003 < servo.scene.distance(run.q[-1]) < 0.008
    assert landing.reversals(0.1) + run.reversals(0.1) < 6
    assert run.statuses[-1].code == "collision"
    assert run.statuses[-1].bodies[1] == "table" and "table" in str(run.statuses[-1])
    assert (run.statuses[-1].bodies[0] == "part") == bool(holds)
    up = repeat(servo, servo.by_twist, [0, 0, 0, 0, 0, 0.2], 0.4)
    assert up.twists[-1, 5] == pytest.approx(0.2, abs=1e-3) and not up.statuses[-1]


@pytest.mark.compiled
def test_a_pose_under_the_table_is_followed_on_top_of_it():
    servo = panda_at_a_table()
    target = lie.pose((0.15, 0.1, -0.3)) @ servo.arm.fk(PANDA_READY)
    run = repeat(servo, servo.to_pose, target, 3.0)
    assert run.positions[-1, :2] == pytest.approx(target[:2, 3], abs=0.005)
    assert abs(run.q_dot[-50:]).max() < 0.01 and run.reversals(0.1) < 10


@pytest.mark.parametrize("probe", ['<sphere radius="0.05"/>', '<box size="0.1 0.1 0.1"/>'])
@pytest.mark.compiled
def test_it_rests_in_the_corner_of_one_concave_mesh(probe):
    scene = Scene(gantry(probe))
    scene.add("bin", open_bin())
    servo = placed(scene, [0, 0.03, 0.2])
    run = repeat(servo, servo.by_twist, [0, 0, 0, 0.2, 0.2, -0.2], 3.0)
    assert run.q[-1] == pytest.approx([0.145, 0.145, 0.055], abs=0.003)
    assert abs(run.q_dot[-200:]).max() < 1e-3


@pytest.mark.compiled
def test_a_thin_wall_stops_the_fastest_arm():
    scene = Scene(gantry('<sphere radius="0.001"/>'))
    scene.add("foil", Box((0.0001, 9, 9)), lie.pose((2, 0, 0)))
    servo = placed(scene, [-2.5, 0, 0], Limits(velocity=50, acceleration=100))
    run = repeat(servo, servo.by_joints, [50, 0, 0], 2.0)
    assert 1.99 < run.q[:, 0].max() < 1.999 and run.q_dot.max() > 10


@pytest.mark.parametrize("depth", [-0.002, 0.0, 0.01])
def test_from_a_contact_it_stays_or_leaves_but_goes_no_deeper(depth):
    scene = Scene(gantry())
    scene.add("table", Box((2, 2, 0.2)), lie.pose((0, 0, depth - 0.15)))
    servo = placed(scene, np.zeros(3))
    assert abs(repeat(servo, servo.by_twist, np.zeros(6), 0.1).q).max() == 0
    assert repeat(servo, servo.by_twist, [0, 0, 0, 0, 0, -1], 0.5).q[:, 2].min() > -1e-9
    assert repeat(servo, servo.by_twist, [0, 0, 0, 0, 0, 0.2], 0.5).q[-1, 2] > 0.09


def test_it_stays_in_a_body_that_came_too_late_until_the_command_is_released():
    scene = Scene(gantry())
    servo, onward = placed(scene, np.zeros(3), Limits(velocity=1, acceleration=2)), [1, 0, 0]
    place = repeat(servo, servo.by_joints, onward, 0.6).q[-1]
    scene.add("ball", Sphere(0.05), lie.pose(place + np.array([0.22, 0, 0])))
    struck = repeat(servo, servo.by_joints, onward, 1.0).q[-1]
    assert struck[0] - place[0] == pytest.approx(0.25, abs=0.01) and scene.in_collision(struck)
    servo.halt()
    assert not scene.in_collision(repeat(servo, servo.by_joints, onward, 0.5).q[-1])


def test_an_obstacle_counts_from_the_step_after_it_is_added_until_it_is_removed():
    scene = Scene(gantry())
    servo, onward = placed(scene, np.zeros(3)), [0.5, 0, 0]
    repeat(servo, servo.by_joints, onward, 0.2)
    scene.add("ball", Sphere(0.1), lie.pose((0.4, 0, 0)))
    assert repeat(servo, servo.by_joints, onward, 1.5).q[-1, 0] == pytest.approx(0.245, abs=1e-3)
    scene.remove("ball")
    assert repeat(servo, servo.by_joints, onward, 0.2).q_dot[-1] == pytest.approx(onward)


@pytest.mark.compiled
def test_the_arm_keeps_clear_of_itself():
    scene = meshed_scene("Panda meshes")
    servo = placed(scene, PANDA_READY)
    run = repeat(servo, servo.by_joints, [0, 1, 0, -1, 0, -0.3, 0], 3.0)
    assert "collision" in run.codes
    assert CoalJudge(scene.arm, files("Panda meshes")[1]).contacts(scene, run.q[::3]) == 0


@with_and_without_jerk
@pytest.mark.parametrize("name", [*ARMS, "Panda meshes"])
@pytest.mark.compiled
def test_random_twists_in_a_shelf_touch_nothing(name, limits):
    is_meshed = name not in ARMS
    bare = meshed_scene(name) if is_meshed else empty_scene(name)
    start = PANDA_READY if is_meshed else bare.arm.home
    servo = placed(in_a_shelf(bare, start), start, limits)
    pushes = np.repeat([[0, 0, 0, 0, 0, -1], [0, 0, 0, 1, 1, 0], [0, 0, 0, -1, 0, 1]], 200, axis=0)
    steps = [servo.by_twist(twist) for twist in pushes]
    run = Run.of(servo, steps + [servo.by_twist(twist) for twist in random_twists(1000, 1)])
    judge = CoalJudge(bare.arm, files(name)[1] if is_meshed else None)
    assert judge.contacts(servo.scene, run.q) == run.broken_limits() == 0
    assert "collision" in run.codes
