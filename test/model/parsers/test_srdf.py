import re

import pytest
from support.arms import load
from support.meshed_arms import files

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.model.parsers.srdf import load_srdf, parse_srdf
from robotic_arm_ik.model.parsers.urdf import load_robot

SRDF = """<robot name="desk_arm">
  <group name="arm"><chain base_link="base_link" tip_link="tool0"/></group>
  <group name="listed"><joint name="mount"/><joint name="shoulder"/><joint name="base_yaw"/></group>
  <group name="gripper"><link name="left_finger"/><link name="right_finger"/></group>
  <group name="all"><group name="arm"/><group name="gripper"/></group>
  <group name="gapped"><joint name="base_yaw"/><joint name="wrist"/></group>
  <group_state name="up" group="arm"><joint name="elbow" value="1e-1"/></group_state>
  <virtual_joint name="mount" type="fixed" parent_frame="world" child_link="base_link"/>
  <disable_collisions link1="hand" link2="base_link" reason="Never"/>
  <disable_default_collisions link="left_finger"/>
  <enable_collisions link1="left_finger" link2="base_link"/>
</robot>"""


@pytest.fixture
def robot():
    return load("desk_arm").robot


def test_groups_by_chain_joints_links_and_subgroups(robot):
    srdf = parse_srdf(SRDF, robot)
    arm, listed, gripper, everything, gapped = srdf.groups.values()
    assert arm.joints == ("base_yaw", "shoulder", "elbow", "wrist")
    assert (arm.chain, arm.states) == (("base_link", "tool0"), {"up": {"elbow": 0.1}})
    assert listed.joints == ("base_yaw", "shoulder")
    assert listed.chain == ("base_link", robot.joints["shoulder"].child)
    assert gripper.joints == ("gripper_joint",)
    assert everything.joints == (*arm.joints, "gripper_joint")
    assert gapped.chain is None
    assert srdf.notes == ()


def test_disabled_and_enabled_pairs(robot):
    disables = parse_srdf(SRDF, robot).disables
    assert disables("base_link", "hand")
    assert disables("right_finger", "left_finger")
    assert not disables("base_link", "left_finger")
    assert not disables("base_link", "right_finger")


def test_a_link_that_the_robot_lacks_is_noted(robot):
    srdf = parse_srdf(SRDF.replace('link1="hand"', 'link1="camera"'), robot, "a.srdf")
    assert srdf.notes == ("a.srdf:9: the robot has no link 'camera'",)
    assert not srdf.disabled_pairs


@pytest.mark.parametrize(
    ("right", "odd", "words"),
    [
        ('<group name="arm"/>', '<group name="arms"/>', ":5: unknown group 'arms'"),
        (' group="arm"', "", ":7: unknown group"),
        ("</robot>", "<rotor_params/></robot>", ":12: <rotor_params> is not SRDF"),
    ],
)
def test_what_moveit_passes_over_is_noted(robot, right, odd, words):
    (note,) = parse_srdf(SRDF.replace(right, odd), robot).notes
    assert words in note


def test_xacro_is_expanded_from_a_file_and_never_from_text(robot, tmp_path):
    text = SRDF.replace('name="desk_arm"', 'xmlns:xacro="http://www.ros.org/wiki/xacro"')
    text = text.replace("1e-1", "${$(arg bend) / 2}")
    (tmp_path / "a.srdf").write_bytes(text.encode("utf-16"))
    srdf = load_srdf(tmp_path / "a.srdf", robot, {"bend": 3})
    assert srdf.groups["arm"].states["up"] == {"elbow": 1.5}
    with pytest.raises(FileError, match="xacro"):
        parse_srdf(text, robot)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("<disable_collisions", "<disable_colisions", ":9: .*did you mean <disable_collisions>"),
        ('link1="hand"', 'link="hand"', ":9: .*link1"),
        ('link1="hand"', 'link1="hnad"', ":9: .*did you mean 'hand'"),
        ("<chain", "<chian", ":2: .*did you mean <chain>"),
        ("<chain", '<passive_joint name="wrist"/><chain', ":2: <passive_joint> is ignored"),
        ("</robot>", '<passive_joint name="wrist"/></robot>', ":12: 'wrist' is passive"),
        ('<group name="arm"/>', '<group name="all"/>', ":5: .*contains itself"),
        ('name="gapped"', 'name="arm"', ":6: .*also at a.srdf:2"),
        ('name="gapped"', "", ":6: .*no name="),
        ("1e-1", "0,1", ":7: .*decimal points.*state is ignored"),
        ("1e-1", "90", ":7: .*looks like degrees"),
        ('type="fixed"', 'type="planar"', ":3: the virtual joint 'mount' is not moved"),
        ("</robot>", '<link name="a"/></robot>', ":12: <link> is not SRDF"),
        ("</robot>", "<xacro:hand/></robot>", ":12: <xacro:hand> is not SRDF"),
        ("</robot>", "</robot></robot>", ":12: the rest of the file"),
    ],
)
def test_a_fault_that_srdfdom_survives_is_noted_with_its_line(robot, right, wrong, words):
    srdf = parse_srdf(SRDF.replace(right, wrong), robot, "a.srdf")
    (note,) = srdf.notes
    assert re.match(f"a.srdf{words}", note)
    assert srdf.groups["gripper"].joints == ("gripper_joint",)


def test_a_state_with_a_bad_value_is_left_out_whole(robot):
    text = SRDF.replace('value="1e-1"/>', 'value="1"/><joint name="wrist" value="x"/>')
    assert parse_srdf(text, robot).groups["arm"].states == {}


def test_a_chain_may_lead_up_from_its_base(robot):
    text = SRDF.replace(
        'base_link="base_link" tip_link="tool0"', 'base_link="hand" tip_link="base_link"'
    )
    assert parse_srdf(text, robot).groups["arm"].joints == (
        "base_yaw",
        "shoulder",
        "elbow",
        "wrist",
    )


def test_a_urdf_is_no_srdf(robot):
    with pytest.raises(FileError, match=r"a\.srdf:\d+: not an SRDF"):
        parse_srdf(robot.urdf, robot, "a.srdf")


def test_a_real_srdf():
    urdf, srdf = files("Panda meshes")
    groups = load_srdf(srdf, load_robot(urdf)).groups
    assert groups["arm"].joints == tuple(f"panda_joint{n}" for n in range(1, 8))
    assert groups["arm"].chain[0] == "panda_link0"
