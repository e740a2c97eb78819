import numpy as np
import pytest
from support.arms import BUNDLED, load, random_configurations
from support.meshed_arms import MESHED, PinocchioScene, meshed_scene
from support.scenes import gantry, joint, link, ring, scatter, urdf

from robotic_arm_ik import Arm
from robotic_arm_ik.base.jit import COMPILED
from robotic_arm_ik.collision import Box, Scene, Sphere, proximity
from robotic_arm_ik.collision.geometry.link_shapes import link_shapes
from robotic_arm_ik.lie.poses import pose
from robotic_arm_ik.model.parsers.urdf import parse_robot

BALL = '<sphere radius="0.1"/>'


def pairs(scene, q, margin=0.0):
    return {frozenset((contact.first, contact.second)) for contact in scene.contacts(q, margin)}


@pytest.mark.compiled
@pytest.mark.parametrize("name", MESHED)
def test_real_arms_get_pinocchios_verdicts_and_distances(name):
    scene, peer = meshed_scene(name), PinocchioScene(name)
    configurations = random_configurations(scene.arm, 2000)
    verdicts = [scene.in_collision(q) for q in configurations]
    assert verdicts == [peer.in_collision(peer.configuration(q)) for q in configurations]
    assert 20 < sum(verdicts) < 1000
    for q in configurations[:60]:
        expected = max(peer.distance(peer.configuration(q)), 0)
        assert max(scene.distance(q), 0) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("broad_phase", ["aabb", "obb", "spheres"])
def test_each_broad_phase_finds_what_trying_every_pair_finds(broad_phase):
    arm = load("cobot")
    scene = scatter(Scene(arm, broad_phase=broad_phase), 24 if COMPILED else 6, spread=0.6)
    scene.add("hoop", ring(0.3, 0.02, 8, 3), pose((0, 0.2, 0.6), rpy=(0.4, 0, 0)))
    shapes = link_shapes(arm.robot)[0]
    for q in random_configurations(arm, 5 if COMPILED else 1):
        poses = arm.robot.link_poses(dict(zip(arm.joint_names, q)))
        expected = {
            (name, item.name): min(
                proximity(shape, poses[name] @ origin, item.shape, item.pose).distance
                for shape, origin in parts
            )
            for name, parts in shapes.items()
            for item in scene.objects.values()
        }
        contacts = scene.contacts(q, 0.1)
        found = {(c.first, c.second): c.distance for c in contacts if c.second in scene.objects}
        assert found.keys() == {pair for pair, distance in expected.items() if distance <= 0.1}
        for pair, distance in found.items():
            assert max(distance, 0) == pytest.approx(max(expected[pair], 0), abs=1e-8)
        assert scene.distance(q) == pytest.approx(contacts[0].distance, abs=1e-8)
        assert scene.in_collision(q) == (contacts[0].distance <= 0)


def test_a_contact_has_names_points_normal_and_depth():
    scene = Scene(gantry())
    assert (scene.distance([0, 0, 0]), scene.nearest([0, 0, 0])) == (np.inf, None)
    scene.add("wall", Box((0.2, 1, 1)), pose((1, 0, 0)))
    (contact,) = scene.contacts([0.86, 0.1, 0.2])
    assert (contact.first, contact.second, contact.depth) == ("probe", "wall", pytest.approx(0.01))
    assert contact.first_point == pytest.approx([0.91, 0.1, 0.2])
    assert contact.second_point == pytest.approx([0.9, 0.1, 0.2])
    assert contact.normal == pytest.approx([1, 0, 0])
    assert scene.nearest([-2, 0, 0]).distance == pytest.approx(2.85)
    assert scene.in_collision([0.85, 0, 0])
    assert not scene.in_collision([0.85 - 1e-8, 0, 0])


def test_every_contact_is_listed_however_many():
    scene = Scene(gantry())
    for index in range(100):
        scene.add(str(index), Sphere(0.01), pose((index * 1e-4, 0, 0)))
    assert [contact.second for contact in scene.contacts([0, 0, 0])] == list(scene.objects)


def test_padding_grows_obstacles_and_not_the_gaps_between_links():
    scene = Scene(gantry(), padding=0.02)
    scene.add("ball", Sphere(0.1), pose((1, 0, 0)))
    assert scene.distance([0, 0, 0]) == pytest.approx(0.83)
    assert scene.in_collision([0.84, 0, 0])
    assert not Scene(load("cobot"), padding=0.5).in_collision(np.zeros(7))


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_arms_stand_free_on_a_floor(name):
    scene = Scene(load(name), padding=0.005)
    scene.set_floor(0.0)
    assert "base_link" in scene.objects["floor"].touch
    assert not scene.in_collision(scene.arm.home)
    below = next(q for q in random_configurations(scene.arm, 500) if scene.arm.fk(q)[2, 3] < -0.03)
    assert "floor" in [contact.second for contact in scene.contacts(below)]


def nested():
    """Three balls about one centre, and a fourth that slides away."""
    elements = [link(name, BALL) for name in "abcd"]
    elements += [joint("1", "revolute", "a", "b"), joint("2", "revolute", "b", "c")]
    return Arm(parse_robot(urdf(*elements, joint("3", "prismatic", "c", "d"))))


def test_without_an_srdf_neighbours_and_pairs_that_always_touch_are_skipped():
    assert pairs(Scene(nested()), [0, 0, 0]) == {frozenset("ad"), frozenset("bd")}


def test_with_an_srdf_neighbours_and_its_pairs_are_skipped():
    scene = Scene(nested(), '<robot><disable_collisions link1="d" link2="a"/></robot>')
    assert pairs(scene, [0, 0, 0]) == {frozenset("ac"), frozenset("bd")}


def test_any_pair_can_be_allowed_forced_and_restored():
    scene, q = Scene(nested()), [0, 0, 0]
    scene.allow("d", "a")
    assert pairs(scene, q) == {frozenset("bd")}
    scene.allow("d")
    scene.allow("c", "d", False)
    assert pairs(scene, q) == {frozenset("cd")}
    for names in (("d", None), ("a", "d"), ("c", "d")):
        scene.allow(*names, None)
    assert pairs(scene, q) == pairs(Scene(nested()), q)


def test_a_held_object_moves_with_its_link_and_may_touch_the_fingers():
    arm = load("desk_arm")
    scene, q = Scene(arm), arm.home
    scene.add("piece", Sphere(0.01), link="tool0")
    assert {c.first for c in scene.contacts(q)} == {"left_finger", "right_finger"}
    scene.set_joints({"gripper_joint": 0.018})
    assert not scene.in_collision(q)
    scene.set_joints({"gripper_joint": 0.0})
    scene.add("piece", Sphere(0.01), link="tool0", touch=["left_finger", "right_finger"])
    assert not scene.in_collision(q)
    scene.add("speck", Sphere(0.001), arm.fk(q))
    assert frozenset(("piece", "speck")) in pairs(scene, q)


def two_arms():
    elements = [link("world"), link("torso", BALL), joint("lift", "prismatic", "world", "torso")]
    for side, x in (("left", -0.5), ("right", 0.5)):
        elements += [link(f"{side}_arm"), link(side, BALL)]
        elements += [joint(f"{side}_1", "revolute", "torso", f"{side}_arm", "0 1 0", f"{x} 0 1")]
        elements += [joint(f"{side}_2", "prismatic", f"{side}_arm", side, "1 0 0")]
    return parse_robot(urdf(*elements))


def test_a_second_arm_is_where_it_was_measured():
    scene = Scene(Arm(two_arms(), "torso", "left"))
    assert scene.distance([0, 0]) == pytest.approx(0.8)
    before = scene.revision
    scene.set_joints({"left_2": 2.0, "right_2": 1e-5})
    assert scene.revision == before
    scene.set_joints({"right_2": -0.85})
    assert scene.revision > before
    assert pairs(scene, [0, 0]) == {frozenset(("left", "right"))}


def test_another_chain_sees_the_same_objects_from_its_own_base():
    robot = two_arms()
    whole = Scene(Arm(robot, "world", "left"))
    forearm = whole.for_arm(Arm(robot, "right_arm", "right"))
    whole.add("ball", Sphere(0.1), pose((0.5, 0, 0.6)))
    forearm.set_joints({"lift": 0.5, "right_1": np.pi / 2})
    nearest = forearm.nearest([0.6])
    assert (nearest.first, nearest.second) == ("right", "ball")
    assert nearest.distance == pytest.approx(0.1)
    assert nearest.second_point == pytest.approx([0.8, 0, 0])
    forearm.remove("ball")
    assert not whole.objects
    # The torso, above this chain's base, is at (0, 0, 0.5), and the hand at (0.5, 0, 0.5).
    forearm.allow("torso", "right", False)
    assert forearm.distance([1.0]) == pytest.approx(0.3)
