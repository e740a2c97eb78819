import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import InputError
from robotic_arm_ik.base.resources import data_folder
from robotic_arm_ik.collision import Box, Cylinder, RigidBody, Scene, SceneFile, Sphere, collide
from robotic_arm_ik.collision.scene_file import LooseObject
from robotic_arm_ik.lie.poses import pose
from robotic_arm_ik.simulation.loose_objects import LooseObjects

STILL = np.zeros(6)


def world(*objects, scene=None):
    return LooseObjects(scene or Scene(load("industrial_arm")), objects)


def heights(loose, seconds, dt=0.005):
    record = []
    for _ in range(round(seconds / dt)):
        loose.step(dt, STILL, STILL)
        record.append(loose.poses[0][2, 3])
    return np.array(record)


def test_a_ball_falls_on_a_parabola():
    loose = world(LooseObject("ball", Sphere(0.05), pose((2, 0, 1)), velocity=(1, 0, 0)))
    loose.step(0.3, STILL, STILL)
    assert loose.poses[0][:3, 3] == pytest.approx([2.3, 0, 1 - 9.81 * 0.3**2 / 2])


@pytest.mark.compiled
@pytest.mark.parametrize("restitution", [0.0, 0.5, 0.9])
@pytest.mark.parametrize("shape", [Sphere(0.05), Box((0.1, 0.1, 0.1))])
def test_a_bounce_keeps_the_square_of_restitution_of_the_height(shape, restitution):
    loose = world(LooseObject("it", shape, pose((2, 0, 0.55)), restitution=restitution))
    record = heights(loose, 0.75) - 0.05
    assert record.min() > -1e-3
    assert record[66:].max() == pytest.approx(0.5 * restitution**2, abs=5e-3)


@pytest.mark.compiled
def test_a_tumbling_box_comes_to_rest_flat_on_a_table():
    scene = Scene(load("industrial_arm"))
    scene.add("table", Box((2, 2, 0.3)), pose((3, 0, 0.15)))
    start = pose((3, 0, 0.6), rpy=(0.5, 0.3, 0))
    loose = world(LooseObject("cube", Box((0.1, 0.1, 0.1)), start), scene=scene)
    assert heights(loose, 3)[-1] == pytest.approx(0.35, abs=1e-3)
    assert loose.at_rest
    assert abs(loose.poses[0][2, :3]).max() == pytest.approx(1, abs=1e-4)
    assert list(scene.objects) == ["table"]


def test_two_balls_exchange_the_rigid_body_impulse():
    smooth = {"restitution": 0.5, "friction": 0.0}
    loose = world(
        LooseObject("heavy", Sphere(0.05), pose((2, 0, 3)), 2, velocity=(3, 0, 0), **smooth),
        LooseObject("light", Sphere(0.05), pose((2.2, 0, 3)), 1, **smooth),
    )
    loose.step(0.1, STILL, STILL)
    after = collide(RigidBody(2, velocity=(3, 0, 0)), RigidBody(1), (0, 0, 0), (1, 0, 0), 0.5)
    expected = [after.first.velocity[0], after.second.velocity[0]]
    assert [twist[3] for twist in loose.twists] == pytest.approx(expected, rel=1e-3)


@pytest.mark.compiled
def test_a_fast_ball_does_not_pass_through_a_thin_wall():
    scene = Scene(load("industrial_arm"))
    scene.add("wall", Box((0.001, 2, 2)), pose((3, 0, 1)))
    loose = world(
        LooseObject("shot", Sphere(0.005), pose((2, 0, 1)), velocity=(80, 0, 0)), scene=scene
    )
    loose.step(0.02, STILL, STILL)
    assert loose.twists[0][3] == pytest.approx(-40, rel=0.01)


@pytest.mark.compiled
def test_the_shipped_scene_settles_and_the_arm_knocks_its_objects_away():
    arm, file = load("industrial_arm"), SceneFile(data_folder("config") / "loose_objects.yaml")
    scene = Scene(arm)
    file.apply(scene)
    assert not scene.in_collision(arm.home)
    loose = LooseObjects(scene, file.loose_objects)
    q = np.array([-0.8, 1.15, 0.25, 0, 0.17, 0])
    assert 0 < arm.fk(q)[2, 3] < 0.08
    loose.step(4, q, STILL)
    assert loose.at_rest
    before, q_dot = np.array(loose.poses)[:, :3, 3], np.array([1.5, 0, 0, 0, 0, 0])
    for _ in range(100):
        q = q + 0.01 * q_dot
        loose.step(0.01, q, q_dot)
    moved = np.array(loose.poses)[:, :3, 3] - before
    assert np.linalg.norm(moved, axis=1).min() > 0.05
    assert max(np.linalg.norm(twist[3:]) for twist in loose.twists) < 3


@pytest.mark.parametrize(
    "bad",
    [
        {"restitution": 1.1},
        {"mass": 0},
        {"velocity": (np.nan, 0, 0)},
        {"shape": Cylinder(1, 1)},
        {"shape": Sphere(0)},
    ],
)
def test_bad_objects_are_refused(bad):
    with pytest.raises(InputError):
        LooseObject(**{"name": "it", "shape": Sphere(0.1), "pose": pose(), **bad})


def test_a_bad_step_changes_nothing():
    loose = world(LooseObject("ball", Sphere(0.05), pose((2, 0, 1))))
    for step in ((-1, STILL, STILL), (0.1, STILL * np.nan, STILL), (0.1, STILL, STILL[1:])):
        with pytest.raises(InputError):
            loose.step(*step)
    assert loose.poses[0][2, 3] == 1
