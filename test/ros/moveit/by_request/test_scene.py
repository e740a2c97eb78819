"""Edits of the planning scene, and reading it back."""

import math

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import msg
from shape_msgs.msg import Mesh, MeshTriangle, Plane, SolidPrimitive
from std_srvs.srv import Empty
from support.moveit import (
    apply_scene,
    box,
    get_scene,
    octomap_diff,
    scene_diff,
)
from support.moveit_requests import ARM, HOME, TURN, fk, ik, names_in, validity
from support.octomaps import new_tree, occupied_voxels, read_tree

from robotic_arm_ik import lie
from robotic_arm_ik.ros.conversions.messages import from_pose, to_pose

pytestmark = pytest.mark.compiled


def test_a_scene_is_changed_whole_or_not_at_all(probe):
    away = lie.pose((2, 0, 1))
    assert apply_scene(probe, scene_diff(box("kept", away)))
    octomap = scene_diff(box("new", away))
    octomap.world.octomap.octomap.data = [1, 2]
    prism = box("prism", away)
    prism.primitives[0].type = SolidPrimitive.PRISM
    for bad in (
        octomap,
        scene_diff(box("new", away), prism),
        scene_diff(box("new", away), box("lost", away, frame="moon")),
        scene_diff(box("new", away), box("nan", away, size=math.nan)),
        scene_diff(box("new", away), box("link_1", away)),
        scene_diff(box("new", away), link_scale=[msg.LinkScale(link_name="link_1", scale=2.0)]),
        scene_diff(box("lost", away, frame="moon"), is_diff=False),
    ):
        assert not apply_scene(probe, bad)
        assert names_in(probe) == {"floor", "kept"}

    world = msg.PlanningSceneWorld(collision_objects=[box("only", away)])
    probe.publisher(msg.PlanningSceneWorld, "planning_scene_world").publish(world)
    probe.wait(lambda: names_in(probe) == {"floor", "only"})
    everything = msg.CollisionObject(operation=msg.CollisionObject.REMOVE)
    probe.publisher(msg.PlanningScene, "planning_scene").publish(scene_diff(everything))
    probe.wait(lambda: names_in(probe) == {"floor"})


def test_shapes_subframes_and_a_round_trip(probe):
    tool, turned = ARM.fk(HOME), HOME + 0.6 * TURN
    corners = [to_pose(lie.pose(0.1 * row)).position for row in np.vstack([np.eye(3), -np.ones(3)])]
    faces = [MeshTriangle(vertex_indices=f) for f in ([0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0])]
    rock = msg.CollisionObject(
        id="rock", pose=to_pose(ARM.fk(turned)), meshes=[Mesh(vertices=corners, triangles=faces)]
    )
    ceiling = msg.CollisionObject(id="ceiling", planes=[Plane(coef=[0.0, 0.0, 2.0, -2.4])])
    point = lie.pose((0, 0, 0.1))
    pen = box(
        "pen", np.eye(4), 0.02, "tool0", subframe_names=["nib"], subframe_poses=[to_pose(point)]
    )
    held = msg.AttachedCollisionObject(link_name="tool0", object=pen, touch_links=["link_6"])
    assert apply_scene(probe, scene_diff(rock, ceiling, held=[held]))
    upright = np.array([0, 0, -np.pi / 2, 0, 0, 0])

    for _ in range(2):
        assert validity(probe, HOME).valid
        assert "rock" in {c.contact_body_2 for c in validity(probe, turned).contacts}
        assert "ceiling" in {c.contact_body_2 for c in validity(probe, upright).contacts}
        assert fk(probe, ["pen/nib"])[1][0] == pytest.approx(tool @ point, abs=1e-5)
        assert ik(probe, ARM.fk(HOME + 0.1) @ point, ik_link_name="pen/nib")[1] == pytest.approx(
            HOME + 0.1, abs=1e-4
        )
        assert apply_scene(probe, get_scene(probe))

    more = box("rock", tool, operation=msg.CollisionObject.APPEND)
    assert apply_scene(probe, scene_diff(more))
    assert not validity(probe, HOME).valid and not validity(probe, turned).valid
    matrix = get_scene(probe).allowed_collision_matrix
    row = matrix.entry_values[matrix.entry_names.index("base_link")].enabled
    assert row[matrix.entry_names.index("link_3")] and not row[matrix.entry_names.index("link_4")]


@pytest.mark.parametrize("binary", [False, True])
def test_an_octomap_is_solid_is_given_back_and_is_cleared(probe, binary):
    spot = ARM.fk(HOME + TURN)
    points = np.random.default_rng(0).uniform(-0.05, 0.05, (200, 3))
    assert apply_scene(probe, octomap_diff(points, 0.02, binary, spot))
    assert apply_scene(probe, scene_diff())
    assert "<octomap>" in probe.outcome(probe.send_joints(ARM, HOME + TURN)).message
    world = get_scene(probe).world
    assert [item.id for item in world.collision_objects] == ["floor"]
    assert from_pose(world.octomap.origin) == pytest.approx(spot)
    given = read_tree(world.octomap.octomap.data, world.octomap.octomap.resolution)
    assert occupied_voxels(given) == occupied_voxels(new_tree(0.02, points))
    probe.call(Empty, "clear_octomap", Empty.Request())
    assert not get_scene(probe).world.octomap.octomap.data
    assert probe.outcome(probe.send_joints(ARM, HOME + TURN)).success
