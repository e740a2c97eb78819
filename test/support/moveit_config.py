"""MoveIt config packages with the features of the tutorials' Panda, written into a folder."""

import os
import re
from pathlib import Path

import yaml

from support.scenes import joint, link, urdf

ROOT = Path(__file__).parents[2]
PROBLEMS = os.environ.get("ROBOTIC_ARM_IK_PLANNING_PROBLEMS")
JOINTS = [f"joint_{number}" for number in range(1, 8)]
READY = [0.0, 0.3, 0.0, 1.5, 0.0, 1.2, 0.0]


def beside_the_arm(name, place):
    """A bar that one joint swings, on a stand of its own."""
    bar = link(f"{name}_bar", '<box size="0.3 0.02 0.02"/>', "0.15 0 0")
    swing = joint(f"{name}_joint", "revolute", "base_link", f"{name}_bar", xyz=place)
    return bar + swing


# A second arm and a second hand, each of one joint.
OTHERS = {
    "swing": beside_the_arm("swing", "-2 0 0.5"),
    "clamp": beside_the_arm("clamp", "0 -2 0.5"),
}

_ARM = f'<xacro:include filename="{ROOT}/examples/cobot_with_gripper.urdf.xacro"/>'
_URDF = f'<robot name="cobot" xmlns:xacro="http://www.ros.org/wiki/xacro">{_ARM}{{}}</robot>'
SRDF = """<robot name="cobot">
  <virtual_joint name="virtual_joint" type="floating" parent_frame="world" child_link="base_link"/>
  <group name="arm"><chain base_link="base_link" tip_link="tool0"/></group>
  <group name="hand">
    <link name="hand"/><link name="left_finger"/><link name="right_finger"/>
    <joint name="gripper_joint"/><passive_joint name="right_finger_joint"/>
  </group>
  <group name="arm_hand"><group name="arm"/><group name="hand"/></group>
  <group name="swing"><joint name="swing_joint"/></group>
  <group name="clamp"><joint name="clamp_joint"/></group>
  <group_state group="hand" name="open">
    <joint name="gripper_joint" value="0.035"/><joint name="right_finger_joint" value="0.035"/>
  </group_state>
  <end_effector name="hand" group="hand" parent_group="arm" parent_link="tool0"/>
  <end_effector name="clamp" group="clamp" parent_link="base_link"/>
  <disable_collisions link1="left_finger" link2="right_finger"/>
  <disable_collisions link1="link_7" link2="hand"/>
  <disable_collisions link1="link_5" link2="link_7"/>
</robot>"""


def controllers(**by_name):
    """A moveit_controllers.yaml, from each controller's joints or its whole entry."""
    usual = {"type": "FollowJointTrajectory", "action_ns": "follow_joint_trajectory"}
    entries = {
        name: entry if isinstance(entry, dict) else {**usual, "joints": entry}
        for name, entry in by_name.items()
    }
    return {"moveit_simple_controller_manager": {"controller_names": list(entries), **entries}}


def write_package(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else yaml.safe_dump(content))
    return folder


def quick_limits(joints):
    rates = {"max_velocity": 3.0, "max_acceleration": 30.0}
    return {"joint_limits": {name: dict(rates) for name in joints}}


def cobot_package(parent):
    """The simulator serves its gripper as `gripper_cmd`, under no controller's name."""
    gripper = {"type": "GripperCommand", "action_ns": "", "joints": ["gripper_joint"]}
    cartesian = {"max_trans_vel": 1, "max_trans_acc": 2.25, "max_trans_dec": -5, "max_rot_vel": 1.5}
    files = {
        "package.xml": "<package><name>acme_cobot_moveit_config</name></package>",
        "config/cobot.urdf.xacro": _URDF.format("".join(OTHERS.values())),
        "config/cobot.srdf": SRDF,
        "config/joint_limits.yaml": quick_limits([*JOINTS, "swing_joint", "clamp_joint"]),
        "config/pilz_cartesian_limits.yaml": {"cartesian_limits": cartesian},
        "config/initial_positions.yaml": {"initial_positions": dict(zip(JOINTS, READY))},
        "config/kinematics.yaml": {"arm": {"kinematics_solver": "pick_ik/PickIkPlugin"}},
        "config/ompl_planning.yaml": {"planner_configs": {"Mine": {"range": 0.5}}},
        "config/moveit_controllers.yaml": controllers(
            arm_controller=JOINTS,
            swing_controller=["swing_joint"],
            clamp_controller=["clamp_joint"],
        ),
        "config/gripper_moveit_controllers.yaml": controllers(
            arm_controller=JOINTS, gripper_cmd=gripper
        ),
        **{f"{name}.urdf": urdf(link("base_link"), part) for name, part in OTHERS.items()},
    }
    return write_package(parent / "acme_cobot_moveit_config", files)


def panda_package(parent):
    """Around the Panda of the planning problems, whose SRDF is that of MoveIt's tutorials."""
    source, joints = Path(PROBLEMS, "panda"), [f"panda_joint{number}" for number in range(1, 8)]
    ready = dict(zip(joints, (0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785)))
    description = {"package": "panda_description", "relative_path": "panda.urdf"}
    # The problems fix the fingers. These slide, as in the tutorials.
    sliding = r'\1"prismatic"><limit lower="0" upper="0.04" velocity="0.2" effort="20"/>'
    text = re.sub(r'(finger_joint\d" type=)"fixed">', sliding, (source / "panda.urdf").read_text())
    write_package(
        parent, {"panda_description/panda.urdf": text.replace("0.065 0.0584", "0 0.0584")}
    )
    files = {
        ".setup_assistant": {"moveit_setup_assistant_config": {"URDF": description}},
        "config/panda.srdf": (source / "panda.srdf").read_text(),
        "config/joint_limits.yaml": quick_limits(joints),
        "config/initial_positions.yaml": {"initial_positions": ready},
        "config/moveit_controllers.yaml": controllers(panda_arm_controller=joints),
    }
    (parent / "panda_description" / "meshes").symlink_to(source / "meshes")
    return write_package(parent / "panda_moveit_config", files)
