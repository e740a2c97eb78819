"""What `moveit_config` takes from packages of each layout that makers use. It needs no ROS."""

from pathlib import Path

import pytest
from support.moveit_config import JOINTS, READY, SRDF, cobot_package, controllers, write_package

from robotic_arm_ik import InputError
from robotic_arm_ik.ros.bringup.graph import plan_graph
from robotic_arm_ik.ros.bringup.moveit_config.cartesian_limits import read_cartesian_limits
from robotic_arm_ik.ros.bringup.moveit_config.controllers import read_controllers


@pytest.fixture
def package(tmp_path):
    return cobot_package(tmp_path)


def graph_of(package, **arguments):
    return plan_graph({"moveit_config": str(package), **arguments})


def test_it_takes_every_file_and_says_so(package, monkeypatch):
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(package.parent))
    graph, config = graph_of(package.name), package / "config"
    expected = {
        "moveit": "true",
        "urdf": str(config / "cobot.urdf.xacro"),
        "srdf": str(config / "cobot.srdf"),
        "joint_limits": str(config / "joint_limits.yaml"),
        "cartesian_limits": str(config / "pilz_cartesian_limits.yaml"),
        "moveit_controllers": [
            str(config / f"{x}moveit_controllers.yaml") for x in ("", "gripper_")
        ],
        "controller": "arm_controller",
        "base_link": "base_link",
        "tip_link": "tool0",
    }
    for name, value in expected.items():
        assert graph.parameters[name] == value
        assert f"moveit_config: took {name}:={value}" in graph.notes
    assert "sim_arm" not in graph.executables and graph.parameters["publish_tf"] is False
    assert read_cartesian_limits(expected["cartesian_limits"]) == (1, 2.25, 5, 1.5)


def test_arguments_and_a_parameter_file_come_first(package):
    write_package(
        package, {"own.yaml": {"/**": {"ros__parameters": {"joint_limits": "mine.yaml"}}}}
    )
    graph = graph_of(package, controller="swing_controller", params_file=str(package / "own.yaml"))
    assert graph.parameters["tip_link"] == "swing_bar" and "joint_limits" not in graph.parameters
    assert graph.from_file["trajectory_node"]["joint_limits"] == "mine.yaml"
    assert graph_of(package, tip_link="swing_bar").parameters["controller"] == "swing_controller"
    assert "controller" not in graph_of(package, output="positions").parameters


def test_another_file_cannot_take_the_arm_from_the_builders_choice(package):
    larger = controllers(in_gazebo=[*JOINTS, "gripper_joint"])
    write_package(package, {"config/gazebo_controllers.yaml": larger})
    assert graph_of(package).parameters["controller"] == "arm_controller"


def test_only_simulate_starts_a_simulator(package):
    graph = graph_of(package, simulate="true", namespace="left")
    assert "sim_arm" in graph.executables and graph.parameters["initial_positions"] == READY
    assert not graph.parameters.keys() & {"controller", "moveit_controllers", "frame_prefix"}
    with pytest.raises(InputError, match="takes no controller"):
        graph_of(package, simulate="true", controller="arm_controller")
    for path in package.glob("config/*controllers.yaml"):
        path.unlink()
    with pytest.raises(InputError, match="simulate:=true"):
        graph_of(package)


def test_the_setup_assistants_file_names_another_package_and_its_arguments(package):
    (package / "config" / "cobot.urdf.xacro").rename(package / "moved.xacro")
    urdf = {"package": package.name, "relative_path": "moved.xacro", "xacro_args": "a:=1 b:=2"}
    write_package(package, {".setup_assistant": {"moveit_setup_assistant_config": {"urdf": urdf}}})
    taken = graph_of(package, xacro_args="b:=3").parameters
    assert (Path(taken["urdf"]).name, taken["xacro_args"]) == ("moved.xacro", "a:=1 b:=3")


def test_a_package_of_several_robots_whose_urdf_is_on_the_topic(tmp_path):
    bare = controllers(r2=[f"$(var prefix){name}" for name in JOINTS]).popitem()[1]
    srdf = SRDF.replace('"cobot"', '"$(arg name)" xmlns:xacro="http://www.ros.org/wiki/xacro"')
    files = {f"config/{name}/kinematics.yaml": "{}" for name in ("r1", "r2")}
    files |= {"config/r2/controllers.yaml": bare, "srdf/acme.srdf.xacro": srdf}
    package = write_package(tmp_path / "acme_moveit_config", files)
    with pytest.raises(InputError, match="r1, r2; choose one"):
        graph_of(package)
    taken = graph_of(package / "r2").parameters
    assert "urdf" not in taken and (taken["controller"], taken["tip_link"]) == ("r2", "tool0")
    assert read_controllers(taken["moveit_controllers"])[0].joints == tuple(JOINTS)


def test_ros2_controls_file_counts_where_moveit_lists_no_controller(package):
    kind = {"type": "joint_trajectory_controller/JointTrajectoryController"}
    running = {"controller_manager": {"jtc": kind}, "jtc": {"joints": JOINTS}}
    files = {
        "config/ros2_controllers.yaml": {k: {"ros__parameters": v} for k, v in running.items()}
    }
    assert graph_of(write_package(package, files)).parameters["controller"] == "arm_controller"
    for path in package.glob("config/*moveit_controllers.yaml"):
        path.write_text(
            "moveit_controller_manager: moveit_ros_control_interface/Ros2ControlManager"
        )
    assert graph_of(package).parameters["controller"] == "jtc"


def test_point_clouds_are_taken_and_depth_images_noted(package):
    sensors = {
        "sensors": ["near", "far", "depth"],
        "near": {"point_cloud_topic": "/near", "max_range": 1.0, "padding_offset": 0.1},
        "far": {"point_cloud_topic": "/far", "max_range": 5.0},
        "depth": {"image_topic": "/depth"},
    }
    graph = graph_of(write_package(package, {"config/sensors_3d.yaml": sensors}))
    names = "point_cloud_topics", "point_cloud_max_range", "point_cloud_padding"
    assert [graph.parameters[name] for name in names] == [["/near", "/far"], 5.0, 0.1]
    assert any("depth_image_proc" in note for note in graph.notes)
    assert "point_cloud_topics" not in graph_of(package, simulate="true").parameters


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (
            "moveit_controllers.yaml",
            controllers(arm=["toe"]),
            "moves toe, which cobot does not have",
        ),
        (
            "moveit_controllers.yaml",
            controllers(arm={"type": "Follow", "joints": JOINTS}),
            "FollowJointTrajectory",
        ),
        ("moveit_controllers.yaml", {"controller_names": ["arm"]}, "no entry of its own"),
        ("moveit_controllers.yaml", {"controller_names": ["arm"] * 101}, "limit of 100"),
        ("pilz_cartesian_limits.yaml", {"cartesian_limits": {"max_trans_vel": 0}}, "above 0"),
    ],
)
def test_a_bad_file_is_named_before_anything_starts(package, name, content, words):
    (package / "config" / "gripper_moveit_controllers.yaml").unlink()
    with pytest.raises(InputError, match=words):
        graph_of(write_package(package, {f"config/{name}": content}))
