"""Clouds as obstacles and held objects, against coal and against one box for each voxel."""

import gc
import pickle
import weakref
from itertools import pairwise

import numpy as np
import pytest
from support.arms import random_configurations
from support.cells import CoalJudge, along, blocked_problems, empty_scene, shelf
from support.clouds import as_boxes, as_cloud, surface_points
from support.meshed_arms import meshed_scene
from support.scenes import gantry, line, open_bin, ring, smooth_move
from support.shape_pairs import coal_shape, convex_mesh, random_pose

from robotic_arm_ik import InputError, Planner, lie
from robotic_arm_ik.collision import (
    Box,
    Capsule,
    Compound,
    Cylinder,
    HalfSpace,
    PointCloud,
    Scene,
    Sphere,
    proximity,
)
from robotic_arm_ik.collision.exact.sweep import as_curve
from robotic_arm_ik.collision.geometry.point_cloud import MAX_EXTENT, MAX_POINTS
from robotic_arm_ik.collision.geometry.voxel_tree import leaf_corners
from robotic_arm_ik.collision.robot_geometry import MAX_HELD_VOXELS
from robotic_arm_ik.collision.spheres import proof


def clutter(seed, spread=0.8, strays=60):
    """A tilted plate, an upright block and stray points."""
    rng = np.random.default_rng(seed)
    plate = surface_points(Box((0.5, 0.4, 0.0)), random_pose(rng, spread), 0.02)
    block = surface_points(Box((0.1, 0.2, 0.3)), lie.pose(rng.uniform(-spread, spread, 3)), 0.02)
    return np.concatenate([plate, block, rng.uniform(-spread, spread, (strays, 3))])


def with_each(bare, points, resolution, pose=None, **options):
    scenes = bare.copy(), bare.copy()
    for scene, kind in zip(scenes, (PointCloud, as_boxes)):
        scene.add("cloud", kind(points, resolution), pose, **options)
    return scenes


def test_each_point_occupies_its_voxel_of_a_grid_through_the_origin():
    points = [
        [0.0, 0.1, -0.1],
        [0.2, 0.0, -0.2],
        [0.25, -0.25, 1.1],
        [np.nan, 0, 0],
        [0, np.inf, 0],
    ]
    cloud = PointCloud(np.array(points, np.float32), 0.25)
    assert sorted(cloud.voxels.tolist()) == [[0, 0, -1], [1, -1, 4]]
    assert sorted(cloud.centres.tolist()) == [[0.125, 0.125, -0.125], [0.375, -0.125, 1.125]]
    assert PointCloud.from_voxels(cloud.voxels, 0.25).centres.tolist() == cloud.centres.tolist()
    assert pickle.loads(pickle.dumps(cloud)).centres.tolist() == cloud.centres.tolist()


@pytest.mark.parametrize("share", [0.02, 0.6, 0.97, 1.0])
def test_the_leaves_of_the_tree_hold_each_voxel_once_and_nothing_else(share):
    is_occupied = np.random.default_rng(0).random((13, 9, 18)) < share
    cloud = PointCloud.from_voxels(np.argwhere(is_occupied))
    covered, leaves = np.zeros(is_occupied.shape, int), leaf_corners(cloud._boxes)
    for low, high in zip(*(corner.astype(int) + cloud._corner for corner in leaves)):
        covered[tuple(map(slice, low, high))] += 1
    assert np.array_equal(covered, is_occupied)
    assert (len(leaves[0]) == 1) == (share == 1)


def test_distances_are_those_to_the_nearest_voxel_in_coal():
    coal, rng = pytest.importorskip("coal"), np.random.default_rng(1)
    points, side = clutter(0, 0.3, 20), 0.06
    cloud, cube, verdicts = PointCloud(points, side), coal.Box(side, side, side), []
    shapes = Box((0.1, 0.2, 0.05)), Sphere(0.07), Cylinder(0.05, 0.2), Capsule(0.02, 0.3)
    for shape in (*shapes, convex_mesh(rng)) * 6:
        here, there, theirs = random_pose(rng, 0.4), random_pose(rng, 0.1), coal_shape(shape)
        poses = [here, *(there @ at for _, at in as_boxes(points, side).parts)]
        placed, *cubes = (coal.Transform3s(at[:3, :3], at[:3, 3]) for at in poses)
        request = coal.DistanceRequest()
        least = min(
            coal.distance(theirs, placed, cube, at, request, coal.DistanceResult()) for at in cubes
        )
        contact = proximity(shape, here, cloud, there)
        verdicts.append(least > 0)
        if least > 0:
            assert contact.distance == pytest.approx(least, abs=2e-6)
            swapped = proximity(cloud, there, shape, here)
            assert swapped.distance == pytest.approx(least, abs=2e-6)
            assert proximity(Sphere(0), lie.pose(swapped.first_point), cloud, there).distance < 1e-6
        else:  # the move that the contact gives frees it from all voxels
            assert contact.distance <= least + 1e-5
            there[:3, 3] += (contact.depth + 1e-5) * contact.normal
            assert proximity(shape, here, as_boxes(points, side), there).distance > 0
    assert 5 < sum(verdicts) < len(verdicts) - 5


@pytest.mark.compiled
@pytest.mark.parametrize("name", ["cobot", "scara", "UR5 meshes", "Panda meshes"])
def test_a_scene_answers_as_with_a_box_for_each_voxel(name):
    bare = meshed_scene(name) if "meshes" in name else empty_scene(name)
    placed, base = lie.pose((0.1, 0, 0.5), rpy=(0.3, 0.2, 0.1)), bare.checked_links[:2]
    ours, boxes = with_each(bare, clutter(2, strays=40), 0.03, placed, touch=base)
    free = []
    for q in random_configurations(bare.arm, 80):
        assert ours.in_collision(q) == boxes.in_collision(q)
        found = [{(c.first, c.second) for c in each.contacts(q, 0.02)} for each in (ours, boxes)]
        assert found[0] == found[1]
        if not ours.in_collision(q):
            assert ours.distance(q) == pytest.approx(boxes.distance(q), abs=1e-7)
            free.append(q)
    blocked = 0
    for a, b in pairwise(free):
        move = smooth_move(a, a + 0.3 * (b - a))
        hits = ours.sweep(*move), proof.first_hit(ours.snapshot(), as_curve(*move, len(a)))
        expected = boxes.sweep(*move)
        assert [hit and hit.time for hit in hits] == [
            expected and pytest.approx(expected.time, abs=0.01)
        ] * 2
        blocked += bool(expected)
    assert 1 < blocked < len(free) - 3


def test_a_voxel_inside_a_closed_mesh_collides_and_one_in_its_hollow_does_not():
    far = [[2, 2, 2], [-2, -2, -2]]
    in_the_tube, in_the_hole = (PointCloud([[x, 0, 0], *far], 0.005) for x in (0.3, 0.0))
    assert proximity(ring(0.3, 0.05), np.eye(4), in_the_tube, np.eye(4)).distance < -0.04
    assert proximity(ring(0.3, 0.05), np.eye(4), in_the_hole, np.eye(4)).distance > 0.2
    assert proximity(in_the_hole, lie.pose((0, 0, 0.1)), open_bin(), np.eye(4)).distance == (
        pytest.approx(0.1)
    )


@pytest.mark.parametrize("padding", [0.0, 0.02])
def test_one_voxel_stops_a_fast_move_and_a_near_miss_passes(padding):
    scene = Scene(gantry(), padding=padding)
    scene.add("cloud", PointCloud([[0.001, 0.001, -0.001], [3, 3, 3], [-3, -3, -3]], 0.002))
    touching = 0.05 + padding
    for first_hit in scene.sweep, lambda *m: proof.first_hit(scene.snapshot(), as_curve(*m, 3)):
        assert first_hit(*line((-2, 0, touching + 1e-4), (2, 0, touching + 1e-4))) is None
        assert first_hit(*line((-2, 0, touching - 1e-4), (2, 0, touching - 1e-4)))
        hit = first_hit(*line((-2, 0, 0), (2, 0, 0)))
        assert hit.q[0] == pytest.approx(-touching, abs=1e-4) and hit.contact.second == "cloud"


def test_from_a_contact_the_arm_may_leave_but_neither_sink_nor_pass_another_wall():
    table = surface_points(Box((0.6, 0.6, 0)), lie.pose((0, 0, -0.01)), 0.02)
    wall = surface_points(Box((0, 0.6, 0.3)), lie.pose((0.21, 0, 0.15)), 0.02)
    scene, start = Scene(gantry()), (0, 0, 0.047)
    scene.add("cloud", PointCloud(np.concatenate([table, wall]), 0.02))
    contact = scene.nearest(start)
    assert [contact.depth, *contact.normal] == pytest.approx([0.003, 0, 0, -1], abs=1e-4)
    assert scene.sweep(*line(start, (0, 0, 0.2))) is None
    assert scene.sweep(*line(start, (0, 0, -0.2))).q[2] > 0.0468
    assert scene.sweep(*line(start, (0.5, 0, 0.047))).q[0] == pytest.approx(0.15, abs=1e-3)


@pytest.mark.compiled
def test_a_held_cloud_meets_other_clouds_and_the_floor():
    bare, rng = Scene(gantry()), np.random.default_rng(0)
    bare.add("seen", PointCloud(clutter(3, 0.4, 10), 0.05))
    bare.set_floor(-0.3)
    held = rng.normal(0, 0.05, (30, 3))
    ours, boxes = with_each(bare, held, 0.02, lie.pose((0, 0, -0.1), rpy=(1, 0, 1)), link="probe")
    places = rng.uniform(-0.4, 0.6, (60, 3))
    free = [q for q in places if not boxes.in_collision(q)]
    assert [q for q in places.tolist() if not ours.in_collision(q)] == np.array(free).tolist()
    assert 10 < len(free) < 50
    for a, b in pairwise(free):
        assert ours.distance(a) == pytest.approx(boxes.distance(a), abs=1e-7)
        hit = proof.first_hit(ours.snapshot(), as_curve(*line(a, b), 3))
        assert (hit is None) == (boxes.sweep(*line(a, b)) is None)
    assert ours.distance((2, 2, -0.4)) == pytest.approx(boxes.distance((2, 2, -0.4)))
    lowest = proximity(HalfSpace(), np.eye(4), PointCloud(held, 0.02), np.eye(4)).distance
    assert lowest == pytest.approx(np.floor(held[:, 2].min() / 0.02) * 0.02)


@pytest.mark.compiled
def test_the_planner_reaches_into_a_shelf_that_is_given_as_points():
    bare, solved = empty_scene("cobot"), 0
    judge = CoalJudge(bare.arm)
    for scene, start, goal in blocked_problems("cobot", shelf, 4):
        seen = as_cloud(scene, bare)
        if not (seen.in_collision(start) or seen.in_collision(goal)):
            plan = Planner(bare.arm, seen).plan(goal, start)
            assert len(plan.path) > 2 and judge.contacts(scene, along(plan.trajectory)) == 0
            solved += 1
    assert solved >= 2


def test_a_cloud_without_points_touches_nothing():
    scene, nothing = Scene(gantry()), PointCloud(np.full((5, 3), np.nan))
    scene.add("camera", nothing)
    assert scene.distance([0, 0, 0]) == np.inf and PointCloud([]).centres.shape == (0, 3)
    assert scene.sweep(*line((-1, 0, 0), (1, 0, 0))) is None
    parts = nothing, PointCloud([[0, 0, 0]], 0.1), PointCloud([[0, 0, 0]], 0.5)
    scene.add("all", Compound([(part, lie.pose((x, 0, 0))) for x, part in enumerate(parts)]))
    assert [scene.distance([x, 0, 0]) for x in (0, 1.2, 2.7)] == pytest.approx([0.95, 0.05, 0.15])
    with pytest.raises(InputError, match="without points cannot be held"):
        scene.attach("camera", "probe", [0, 0, 0])
    with pytest.raises(InputError, match="without points has no distance"):
        proximity(nothing, np.eye(4), Sphere(1), np.eye(4))


def test_a_new_cloud_copies_no_mesh_and_lets_go_of_the_old_ones():
    scene, clouds = Scene(gantry()), []
    scene.add("bin", open_bin(), lie.pose((0, 0, -2)))
    nodes = scene.snapshot().tables.meshes.nodes
    for frame in range(1, 30):
        scene.add("camera", cloud := PointCloud([[0.01 * frame + 0.101, 0, 0]]))
        clouds.append(weakref.ref(cloud))
        assert scene.distance([0, 0, 0]) == pytest.approx(0.01 * frame + 0.05)
        assert proof.first_hit(scene.snapshot(), as_curve(*line((0, 0, 0), (0, 1, 0)), 3)) is None
    gc.collect()
    assert sum(cloud() is not None for cloud in clouds) <= 5
    assert scene.snapshot().tables.meshes.nodes is nodes


@pytest.mark.compiled
def test_five_million_points_are_taken():
    points = np.random.default_rng(0).random((5_000_000, 3), np.float32)
    scene = Scene(gantry())
    scene.add("cube", PointCloud(points, 0.02))
    assert scene.distance([0.5, 0.5, 1.2]) == pytest.approx(0.15)


def test_the_widest_cloud_is_exact_at_its_far_end():
    scene = Scene(gantry())
    scene.add("ends", PointCloud.from_voxels([[1 - MAX_EXTENT] * 3, [0, 0, 0]]))
    assert scene.distance([0.2, 0, 0]) == pytest.approx(0.14)
    assert proof.first_hit(scene.snapshot(), as_curve(*line((0.0599, -1, 0), (0.0599, 1, 0)), 3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.broadcast_to(0.0, (MAX_POINTS + 1, 3)),), "over the limit of 10000000"),
        (([[0, 0, 0], [0, MAX_EXTENT / 8, 0]], 0.125), "over the limit of 65000 voxels"),
        (([[0, 0, 0], [0, 650.005, 0]],), "650.01 m across"),
        (([[1e300, 0, 0]],), "beyond the limit of 10000 m"),
        ((np.zeros((4, 2)),), r"shape \(N, 3\), not \(4, 2\)"),
        (([["a", "b", "c"]],), "real numbers"),
        (([[0, 0, 0]], 0), "resolution must be between"),
        (([[0, 0, 0]], np.nan), "must be finite"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        PointCloud(*arguments)


@pytest.mark.compiled
def test_a_held_cloud_has_a_limit():
    scene, row = Scene(gantry()), np.outer(np.arange(MAX_HELD_VOXELS + 1), [1, 0, 0])
    scene.add("rod", PointCloud.from_voxels(row[1:]), link="probe")
    with pytest.raises(InputError, match="the limit is 40000 voxels"):
        scene.add("rod", PointCloud.from_voxels(row), link="probe")
