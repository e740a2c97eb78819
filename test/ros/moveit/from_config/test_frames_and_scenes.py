"""The virtual joint's frame, the tutorial's way to attach an object, colours and link padding."""

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from geometry_msgs.msg import TransformStamped
from moveit_msgs import msg, srv
from std_msgs.msg import ColorRGBA, Header
from support.moveit import Code, apply_scene, at_pose, box, get_scene, scene_diff
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box
from robotic_arm_ik.ros.conversions.messages import from_pose, to_transform
from robotic_arm_ik.ros.runtime.node import LATCHED

pytestmark = pytest.mark.compiled


def tip_in(rig, frame, **fields):
    request = srv.GetPositionFK.Request(
        header=Header(frame_id=frame), fk_link_names=[rig.arm.tip], **fields
    )
    (placed,) = rig.probe.call(srv.GetPositionFK, "compute_fk", request).pose_stamped
    assert placed.header.frame_id == (frame or "world")
    return from_pose(placed.pose)


def touched(rig, **fields):
    request = srv.GetStateValidity.Request(**fields)
    contacts = rig.probe.call(srv.GetStateValidity, "check_state_validity", request).contacts
    return {(contact.contact_body_1, contact.contact_body_2) for contact in contacts}


def drive_to(rig, pose):
    edge = TransformStamped(child_frame_id=rig.arm.robot.root, transform=to_transform(pose))
    edge.header.frame_id = "world"

    def has_arrived():
        edge.header.stamp = rig.probe.node.get_clock().now().to_msg()
        rig.probe.publisher(TFMessage, "/tf").publish(TFMessage(transforms=[edge]))
        return np.allclose(tip_in(rig, ""), pose @ rig.arm.fk(rig.home), atol=1e-5)

    rig.probe.wait(has_arrived)


def test_the_world_is_at_the_root_until_tf_says_otherwise(rig):
    tool, away = rig.arm.fk(rig.home), lie.pose((1, 2, 0), rpy=(0, 0, 0.5))
    assert tip_in(rig, "world") == pytest.approx(tool, abs=1e-5)
    assert apply_scene(rig.probe, scene_diff(box("crate", away @ tool, 0.15, "world")))
    assert not touched(rig)

    elsewhere = get_scene(rig.probe).robot_state
    elsewhere.multi_dof_joint_state.transforms = [to_transform(away)]
    assert touched(rig, robot_state=elsewhere)
    assert tip_in(rig, "", robot_state=elsewhere) == pytest.approx(away @ tool, abs=1e-5)

    drive_to(rig, away)
    rig.probe.wait(lambda: touched(rig))
    scene = get_scene(rig.probe)
    (crate,) = scene.world.collision_objects
    assert crate.header.frame_id == "world" and from_pose(crate.pose) == pytest.approx(away @ tool)
    assert scene.robot_state.multi_dof_joint_state.transforms[0].translation.y == pytest.approx(2)
    assert apply_scene(rig.probe, msg.PlanningScene())
    target = lie.pose((0, 0, 0.05)) @ tool
    assert rig.client.move(rig.names.arm, at_pose(away @ target, rig.arm.tip)).val == Code.SUCCESS
    assert rig.arm.fk(rig.probe.joints(rig.arm)) == pytest.approx(target, abs=1e-4)
    assert rig.probe.outcome(rig.probe.send_joints(rig.arm, rig.home)).success
    drive_to(rig, np.eye(4))


def test_the_tutorial_attaches_and_detaches_in_one_diff_each(rig):
    probe, palm = rig.probe, rig.names.palm
    item = box("box", lie.pose((0, 0, 0.11)), 0.075, palm)
    fingers = list(rig.empty.srdf.groups["hand"].links)
    held = msg.AttachedCollisionObject(link_name=palm, object=item, touch_links=fingers)
    remove = msg.CollisionObject(id="box", header=item.header, operation=item.REMOVE)
    red = msg.ObjectColor(id="box", color=ColorRGBA(r=1.0, a=0.5))
    markers = probe.listen(MarkerArray, "scene_markers", LATCHED)

    def places():
        scene = get_scene(probe)
        counts = map(
            len, (scene.world.collision_objects, scene.robot_state.attached_collision_objects)
        )
        return *counts, scene.object_colors

    assert apply_scene(probe, scene_diff(item, object_colors=[red]))
    assert places() == (1, 0, [red]) and touched(rig)
    probe.wait(lambda: markers and markers[-1].markers[-1].color == red.color)
    assert apply_scene(probe, scene_diff(remove, held=[held]))
    assert places() == (0, 1, [red]) and not touched(rig)
    assert not apply_scene(probe, scene_diff(remove))
    assert apply_scene(
        probe, scene_diff(item, held=[msg.AttachedCollisionObject(link_name=palm, object=remove)])
    )
    assert places() == (1, 0, [red])
    assert apply_scene(probe, scene_diff(remove))
    assert places() == (0, 0, [])
    red.color.g = float("nan")
    assert not apply_scene(probe, scene_diff(item, object_colors=[red]))


def test_padding_keeps_one_link_from_obstacles_and_from_nothing_else(rig):
    scene, pose = rig.empty.copy(), lie.pose((0.2, 0, 0)) @ rig.arm.fk(rig.home)
    scene.add("crate", Box((0.06, 0.06, 0.06)), pose)
    gaps = {c.first: c.distance for c in scene.contacts(rig.home, 1.0) if c.second == "crate"}
    palm, gap = rig.names.palm, gaps[rig.names.palm]

    def pad(padding, link=palm):
        entry = msg.LinkPadding(link_name=link, padding=padding)
        return apply_scene(rig.probe, scene_diff(link_padding=[entry]))

    assert apply_scene(rig.probe, scene_diff(box("crate", pose, frame="world")))
    assert pad(gap - 1e-3) and not touched(rig)
    assert pad(gap + 1e-3) and touched(rig) == {(palm, "crate")}
    assert not pad(float("nan")) and not pad(1.01)
    paddings = {each.link_name: each.padding for each in get_scene(rig.probe).link_padding}
    assert paddings.pop(palm) == gap + 1e-3 and set(paddings.values()) == {0.0}
    assert pad(0.0) and not touched(rig)
