"""The vector checker and its proof, against the exact sweep."""

from itertools import pairwise

import pytest
from support.arms import random_configurations
from support.cells import empty_scene
from support.scenes import gantry, line, open_bin, ring, scatter, smooth_move

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box, Capsule, Cylinder, HalfSpace, Mesh, Scene, Sphere
from robotic_arm_ik.collision.exact.sweep import as_curve
from robotic_arm_ik.collision.spheres import proof


def unproved(scene, move):
    return list(proof._unproved_spans(scene.snapshot(), as_curve(*move, scene.arm.dof)))


def cluttered(name):
    scene = scatter(empty_scene(name).copy(), 20, spread=0.9, size=0.08)
    scene.set_floor(-0.1)
    scene.add("ring", ring(0.25, 0.02), lie.pose((0.5, 0.2, 0.7), rpy=(1, 0.4, 0)))
    scene.add("rod", Capsule(0.01, 0.1), lie.pose((0, 0, 0.12)), link=scene.arm.tip)
    return scene


@pytest.mark.compiled
@pytest.mark.parametrize("name", ["cobot", "industrial_arm", "rail", "scara"])
def test_the_proof_finds_what_the_exact_sweep_finds_and_seldom_needs_it(name):
    scene = cluttered(name)
    free = [q for q in random_configurations(scene.arm, 250) if not scene.in_collision(q)]
    blocked = by_spheres = 0
    for a, b in pairwise(free):
        move = smooth_move(a, a + 0.4 * (b - a))
        ours = proof.first_hit(scene.snapshot(), as_curve(*move, scene.arm.dof))
        exact = scene.sweep(*move)
        assert (ours is None) == (exact is None)
        if exact:
            assert ours.time == pytest.approx(exact.time, abs=0.01)
        blocked, by_spheres = blocked + bool(exact), by_spheres + (not unproved(scene, move))
    assert blocked > 5 and by_spheres > 0.8 * (len(free) - 1 - blocked) > 5


TRIANGLE = Mesh([[0, 0, 0], [0.1, 0.05, -0.3], [-0.1, 0.05, -0.3]], [[0, 1, 2]])
# Each with the height at which its top is at z = 0.
BELOW = {
    "box": (Box((0.0, 0.2, 0.2)), -0.1),
    "sphere": (Sphere(0.1), -0.1),
    "cylinder": (Cylinder(0.1, 0.2), -0.1),
    "capsule": (Capsule(0.1, 0.2), -0.2),
    "plane": (HalfSpace(), 0.0),
    "concave mesh": (open_bin(), -0.3),
    "a mesh's corner": (TRIANGLE, 0.0),
}


@pytest.mark.parametrize("name", BELOW)
def test_spheres_prove_a_near_miss_and_not_a_graze_of_the_padding(name):
    scene, (shape, height) = Scene(gantry(), padding=0.02), BELOW[name]
    scene.add("below", shape, lie.pose((0, 0, height)))
    touching = 0.05 + 0.02
    assert not unproved(scene, line((-0.3, 0, touching + 0.008), (0.3, 0, touching + 0.008)))
    assert unproved(scene, line((-0.3, 0, touching - 1e-5), (0.3, 0, touching - 1e-5)))


def test_what_may_touch_is_left_out():
    scene, move = Scene(gantry()), line((-0.3, 0, 0), (0.3, 0, 0))
    scene.add("cloth", Box((0.01, 1, 1)), touch=["probe"])
    assert not unproved(scene, move)
    scene.allow("cloth", "probe", False)
    ((start, end),) = unproved(scene, move)
    assert 0.3 < start < 0.5 - 0.055 / 0.6 and 0.5 + 0.055 / 0.6 < end < 0.7


def test_rounding_far_from_the_origin_hides_no_contact():
    scene = Scene(gantry())
    scene.add("wall", Box((9999.9, 9999.9, 9999.9)), lie.pose((0, 0, -9999.9 / 2 - 0.05 + 1e-5)))
    assert unproved(scene, line((-0.3, 0, 0), (0.3, 0, 0)))
