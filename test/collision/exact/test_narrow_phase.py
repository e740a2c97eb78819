from collections import Counter

import numpy as np
import pytest
from support.scenes import CUBE_CORNERS, CUBE_TRIANGLES, boxes_mesh, open_bin, ring
from support.shape_pairs import coal_gap, judge, random_pairs, random_pose

from robotic_arm_ik import InputError
from robotic_arm_ik.base.jit import COMPILED
from robotic_arm_ik.collision import (
    Box,
    Capsule,
    Compound,
    Cylinder,
    HalfSpace,
    Mesh,
    Sphere,
    proximity,
)
from robotic_arm_ik.lie.poses import pose

CUBE = Box((1, 1, 1))


@pytest.mark.parametrize(
    ("first", "second", "placed", "distance", "normal"),
    [
        (Sphere(1), Sphere(2), pose((0, 4, 0)), 1, (0, 1, 0)),
        (CUBE, Sphere(0.1), pose((0.4, 0, 0)), -0.2, (1, 0, 0)),
        (CUBE, CUBE, pose((1, 0.3, 0.2)), 0, (1, 0, 0)),
        (CUBE, CUBE, pose((2, 0, 0), rpy=(0, 0, np.pi / 4)), 1.5 - 0.5**0.5, (1, 0, 0)),
        (Cylinder(1, 2), Sphere(0), pose((4, 0, 5)), 5, (0.6, 0, 0.8)),
        (Capsule(0.5, 2), CUBE, pose((0, 0, -1.9)), -0.1, (0, 0, -1)),
        (Cylinder(1, 2), HalfSpace(), pose((5, 5, -0.75)), -0.25, (0, 0, -1)),
        (HalfSpace(), CUBE, pose((900, 0, 2)), 1.5, (0, 0, 1)),
        (
            Compound([(CUBE, pose()), (Sphere(1), pose((3, 0, 0)))]),
            CUBE,
            pose((5, 0, 0)),
            0.5,
            (1, 0, 0),
        ),
    ],
)
def test_worked_distances(first, second, placed, distance, normal):
    contact = proximity(first, pose(), second, placed)
    assert contact.distance == pytest.approx(distance, abs=1e-9)
    assert contact.normal == pytest.approx(normal, abs=1e-5)
    assert (contact.distance <= 0) == (distance <= 0)


def test_two_half_spaces_are_refused():
    with pytest.raises(InputError, match="half-spaces"):
        proximity(HalfSpace(), pose(), HalfSpace(), pose())


def test_convex_pairs_agree_with_coal():
    count = 4000 if COMPILED else 100
    verdicts = Counter(judge(*pair) for _, *pair in random_pairs(count, seed=0))
    assert set(verdicts) <= {"agrees", "coal errs"}
    assert verdicts["agrees"] > 0.97 * count


@pytest.mark.compiled
@pytest.mark.parametrize(
    "other", [ring(0.15, 0.02), Box((0.1, 0.3, 0.2)), Cylinder(0.1, 0.3), Capsule(0.05, 0.2)]
)
def test_concave_meshes_agree_with_coal_and_their_depth_frees_them(other):
    rng, hoop, touching = np.random.default_rng(1), ring(0.25, 0.03), 0
    for _ in range(150):
        here, there = random_pose(rng, 0.2), random_pose(rng, 0.2)
        contact = proximity(hoop, here, other, there)
        expected = coal_gap(hoop, here, other, there, convex=False)[0]
        assert max(contact.distance, 0) == pytest.approx(max(expected, 0), abs=1e-6)
        if contact.distance <= 0:
            touching += 1
            there[:3, 3] += (contact.depth + 2e-6) * contact.normal
            assert proximity(hoop, here, other, there).distance > 0
    assert 20 < touching < 130


@pytest.mark.parametrize(
    "gripper",
    [Box((0.1, 0.1, 0.1)), boxes_mesh(*(((0.04, 0.1, 0.1), (x, 0, 0)) for x in (-0.03, 0.03)))],
)
def test_a_gripper_reaches_into_a_bin_and_is_pushed_back_from_its_wall(gripper):
    assert proximity(open_bin(), pose(), gripper, pose((0, 0, 0.1))).distance == pytest.approx(0.05)
    contact = proximity(open_bin(), pose(), gripper, pose((0.153, 0, 0.1)))
    assert contact.depth == pytest.approx(0.003, abs=1e-6)
    assert contact.normal == pytest.approx([-1, 0, 0], abs=1e-3)
    assert contact.first_point[0] == pytest.approx(0.2, abs=1e-5)


def test_a_closed_mesh_is_solid_whichever_way_its_triangles_wind():
    shuffled = ring(1, 0.3).triangles.copy()
    shuffled[::3] = shuffled[::3, ::-1]
    for hoop in (ring(1, 0.3), Mesh(ring(1, 0.3).vertices, shuffled)):
        assert proximity(hoop, pose(), Sphere(0.01), pose((1, 0, 0))).depth > 0.25
        assert proximity(ring(0.1, 0.02, 4, 3), pose((0, 1, 0)), hoop, pose()).depth > 0.2
        assert proximity(hoop, pose(), Sphere(0.01), pose()).distance > 0.6


def test_overlapping_parts_are_solid_and_a_cavity_or_an_open_mesh_is_not():
    def distance(mesh):
        return proximity(mesh, pose(), Sphere(0.1), pose()).distance

    assert distance(boxes_mesh((1, (0.1, 0, 0)), (1, (0, 0.1, 0)))) < 0
    assert distance(boxes_mesh((2, 0), (-1, 0))) == pytest.approx(0.4)
    assert distance(Mesh(CUBE_CORNERS, CUBE_TRIANGLES[:-2])) == pytest.approx(0.4)


def test_a_flat_mesh_with_degenerate_triangles():
    sheet = Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0], [2, 0, 0]], [[0, 1, 2], [0, 1, 3], [2, 2, 2]])
    assert proximity(sheet, pose(), Sphere(0.1), pose((0.2, 0.2, 0.3))).distance == pytest.approx(
        0.2
    )
    assert proximity(sheet, pose(), CUBE, pose((0.2, 0.2, 0.4))).depth == pytest.approx(
        0.1, abs=1e-5
    )
