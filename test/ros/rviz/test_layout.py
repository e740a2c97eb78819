"""The RViz layout and its place in the graph, which need no ROS."""

from xml.etree import ElementTree

import pytest
import yaml
from support.arms import ALL_NAMES, load

from robotic_arm_ik import Arm
from robotic_arm_ik.model.parsers.srdf import parse_srdf
from robotic_arm_ik.ros.bringup.graph import plan_graph
from robotic_arm_ik.ros.rviz.layout import write_layout, write_moveit_layout

# RViz ignores a misspelt key in silence. These are in its source, from Humble on.
COMMON = {"Class", "Name", "Enabled", "Value"}
PROPERTIES = {
    "Grid": {"Cell Size", "Plane Cell Count", "Alpha"},
    "InteractiveMarkers": {"Interactive Markers Namespace", "Show Descriptions"},
    "MarkerArray": {"Topic"},
    "Path": {"Topic", "Color", "Line Style", "Line Width"},
    "Pose": {"Topic", "Shape", "Axes Length", "Axes Radius"},
    "RobotModel": {"Description Source", "Description Topic", "Description File", "TF Prefix"},
    "TF": {"Marker Scale", "Show Axes", "Show Arrows", "Show Names"},
}


def layout(folder, arm, *names):
    manager = yaml.safe_load(write_layout(folder, arm, *names).read_text())["Visualization Manager"]
    return manager, {display["Name"]: display for display in manager["Displays"]}


@pytest.mark.parametrize("name", ALL_NAMES)
def test_it_follows_the_root_frame_and_the_namespace(name, tmp_path):
    arm = load(name)
    manager, displays = layout(tmp_path, arm, "cell/left/", "/cell/left")
    assert manager["Global Options"]["Fixed Frame"] == f"cell/left/{arm.robot.root}"
    assert displays["Robot"]["TF Prefix"] == "cell/left"
    assert displays["Planned path"]["Topic"]["Value"] == "/cell/left/planned_path"
    assert displays["Target handle"]["Interactive Markers Namespace"] == "/cell/left/target_marker"


def test_it_has_only_what_rviz_knows_and_starts_with_the_tool_that_drags(tmp_path):
    manager, displays = layout(tmp_path, load("cobot"), "", "/")
    for display in displays.values():
        kind = display["Class"].removeprefix("rviz_default_plugins/")
        assert display.keys() <= COMMON | PROPERTIES[kind]
    assert manager["Tools"][0]["Class"] == "rviz_default_plugins/Interact"
    assert displays["Robot"]["Description Topic"]["Value"] == "/robot_description"


def test_a_prefix_without_a_slash_goes_into_a_copy_of_the_description(tmp_path):
    arm = load("desk_arm")
    robot = layout(tmp_path, arm, "left_")[1]["Robot"]
    assert (robot["Description Source"], robot["TF Prefix"]) == ("File", "")
    copy = Arm.from_urdf(robot["Description File"], tip="left_tool0").robot
    assert list(copy.links) == [f"left_{link}" for link in arm.robot.links]


def test_a_relative_mesh_gets_a_url(tmp_path):
    (tmp_path / "part.stl").touch()
    visual = '<visual><geometry><mesh filename="part.stl"/></geometry></visual></link>'
    (tmp_path / "mine.urdf").write_text(load("cobot").robot.urdf.replace("</link>", visual, 1))
    robot = layout(tmp_path, Arm.from_urdf(tmp_path / "mine.urdf"))[1]["Robot"]
    (mesh,) = ElementTree.parse(robot["Description File"]).iter("mesh")
    assert mesh.get("filename") == f"file://{tmp_path.resolve()}/part.stl"


def test_dragging_is_live_only_on_a_simulated_arm_or_when_asked(tmp_path):
    def is_live(**arguments):
        graph = plan_graph({"rviz": "true", **arguments})
        assert "target_marker" in graph.executables
        return graph.parameters.get("live_drag", False)

    file = tmp_path / "real.yaml"
    file.write_text("trajectory_node: {ros__parameters: {controller: driver}}")
    assert is_live()
    assert not is_live(live_drag="false")
    assert not is_live(controller="driver")
    assert not is_live(output="positions")
    assert not is_live(params_file=str(file))
    assert is_live(controller="driver", live_drag="true")
    assert "target_marker" not in plan_graph({}).executables


@pytest.mark.parametrize(("kind", "frame"), [("floating", "world"), ("fixed", "base_link")])
def test_moveits_panel_is_in_the_planning_frame(kind, frame, tmp_path):
    arm = load("industrial_arm")
    text = f"""<robot name="arm"><group name="wrist"><joint name="joint_6"/></group>
      <group name="all"><chain base_link="base_link" tip_link="tool0"/></group>
      <virtual_joint name="v" type="{kind}" parent_frame="world" child_link="base_link"/></robot>"""
    path = write_moveit_layout(tmp_path, arm, parse_srdf(text, arm.robot), "/left")
    manager = yaml.safe_load(path.read_text())["Visualization Manager"]
    panel = manager["Displays"][-1]
    assert manager["Global Options"]["Fixed Frame"] == frame
    assert panel["Class"] == "moveit_rviz_plugin/MotionPlanning"
    assert panel["Planning Request"]["Planning Group"] == "all"
    assert panel["Planning Scene Topic"] == "/left/monitored_planning_scene"
    assert plan_graph({"rviz": "moveit"}).parameters["moveit"] == "true"
