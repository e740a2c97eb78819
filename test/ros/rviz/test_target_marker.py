"""`rviz:=true` on real nodes. RViz cannot be installed everywhere, so a script stands in for it."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Pose, PoseStamped
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from support.arms import PinocchioArm, load
from support.graph import Probe, Processes
from support.rviz import Feedback, MarkerClient
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik import IKSolver, lie
from robotic_arm_ik.ros.conversions.messages import xyz, xyzw
from robotic_arm_ik.ros.runtime.node import LATCHED

ARM = load("industrial_arm")
NAMESPACE = f"seen_{os.getpid()}"
FRAME = f"{NAMESPACE}/base_link"

# The message type that each class of display subscribes to.
TYPES = {
    "rviz_default_plugins/MarkerArray": "visualization_msgs/msg/MarkerArray",
    "rviz_default_plugins/Path": "nav_msgs/msg/Path",
    "rviz_default_plugins/Pose": "geometry_msgs/msg/PoseStamped",
    "rviz_default_plugins/RobotModel": "std_msgs/msg/String",
}


def fake_rviz(folder, patch, then="exec sleep 600"):
    """Puts it on the PATH, and gives the file that gets its process id and arguments."""
    script = folder / "rviz2"
    script.write_text(f'#!/bin/sh\necho "$$ $*" > "$0.part"\nmv "$0.part" "$0.call"\n{then}\n')
    script.chmod(0o755)
    patch.setenv("PATH", str(folder), prepend=os.pathsep)
    return folder / "rviz2.call"


def layout_of(call):
    words = call.read_text().split()
    return yaml.safe_load(Path(words[words.index("-d") + 1]).read_text())["Visualization Manager"]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        call = fake_rviz(tmp_path_factory.mktemp("bin"), patch)
        with Processes() as processes, Probe(NAMESPACE) as probe:
            processes.start_graph(rviz="true", namespace=NAMESPACE, scene="loose_objects")
            processes.wait_ready()
            probe.until_connected(ARM)
            probe.wait(call.exists)
            yield probe, MarkerClient(probe), call
    with pytest.raises(ProcessLookupError):  # RViz ends with the nodes
        os.kill(int(call.read_text().split()[0]), 0)


def tool(probe):
    return ARM.fk(probe.joints(ARM))


def arrive(probe, target):
    probe.wait(lambda: np.allclose(tool(probe), target, atol=1e-4) and probe.at_rest(ARM))


def test_all_that_the_layout_names_is_published_with_that_type_and_qos(graph):
    probe, _, call = graph
    layout, checked = layout_of(call), set()
    for display in layout["Displays"]:
        for key in display.keys() & {"Topic", "Description Topic"}:
            topic = display[key]
            assert topic["Value"].startswith(f"/{NAMESPACE}/")
            (publisher,) = probe.wait(
                lambda topic=topic: [
                    info
                    for info in probe.node.get_publishers_info_by_topic(topic["Value"])
                    if info.node_name != "probe"
                ]
            )
            assert publisher.topic_type == TYPES[display["Class"]]
            qos, words = publisher.qos_profile, topic["Durability Policy"]
            assert qos.durability == DurabilityPolicy[words.upper().replace(" ", "_")]
            assert qos.reliability == ReliabilityPolicy[topic["Reliability Policy"].upper()]
            checked.add(topic["Value"].rpartition("/")[2])
        if served := display.get("Interactive Markers Namespace"):
            assert served == f"/{NAMESPACE}/target_marker"
    assert checked >= {"robot_description", "planned_path", "scene_markers", "contact_markers"}
    frames = probe.listen(TFMessage, "/tf")
    root = layout["Global Options"]["Fixed Frame"]
    probe.wait(lambda: frames and root in [t.header.frame_id for t in frames[-1].transforms])
    assert f"__ns:=/{NAMESPACE}" in call.read_text()


def test_the_marker_is_on_the_tool_and_has_six_degrees_of_freedom(graph):
    probe, client, _ = graph
    marker = client.marker
    assert marker.header == Header(frame_id=FRAME)  # the zero stamp locks it to that frame
    np.testing.assert_allclose(client.pose, tool(probe), atol=1e-5)
    assert len({control.name for control in marker.controls}) == len(marker.controls)
    for mode in (marker.controls[0].MOVE_AXIS, marker.controls[0].ROTATE_AXIS):
        turns = [xyzw(c.orientation) for c in marker.controls if c.interaction_mode == mode]
        np.testing.assert_allclose(Rotation.from_quat(turns).apply([1, 0, 0]), np.eye(3), atol=1e-9)


def test_the_arm_follows_a_drag_and_the_marker_shows_what_is_out_of_reach(graph):
    probe, client, _ = graph
    near = lie.pose((-0.1, 0.1, -0.1)) @ tool(probe)
    client.drag(near)
    arrive(probe, near)
    assert not client.is_red
    client.drag(lie.pose((2, 0, 0)) @ near)
    probe.wait(lambda: client.is_red and "out of reach" in client.marker.description)
    assert client.marker.description.isascii()
    arrive(probe, near)
    client.drag(nearer := lie.pose((0, -0.05, 0)) @ near)
    probe.wait(lambda: not client.is_red)
    arrive(probe, nearer)


def test_the_marker_goes_where_others_send_the_arm(graph):
    probe, client, _ = graph
    assert probe.outcome(probe.send_joints(ARM, ARM.home)).success
    probe.wait(lambda: np.allclose(client.pose, ARM.fk(ARM.home), atol=0.02))


def test_the_handle_says_when_a_target_changes_the_branch(graph):
    probe, client, _ = graph
    home = ARM.fk(ARM.home)
    client.drag(aside := lie.pose((0, 0.1, 0)) @ home)
    arrive(probe, aside)
    assert probe.outcome(probe.send_joints(ARM, ARM.home)).success
    probe.wait(lambda: np.allclose(client.pose, home, atol=0.02))
    client.drag(low := lie.pose((0, 0, -0.3)) @ home)
    arrive(probe, low)
    assert "elbow_down" in IKSolver(ARM).branch(probe.joints(ARM))
    assert "changes the branch, to elbow down" in " ".join(client.marker.description.split())
    client.drag(near := lie.pose((0, 0, 0.1)) @ low)
    probe.wait(lambda: "branch" not in client.marker.description)
    arrive(probe, near)


def test_bad_feedback_sends_no_target(graph):
    probe, client, _ = graph
    start, targets = client.pose, probe.listen(PoseStamped, "target_pose")
    moved, count = lie.pose((0, 0, -0.05)) @ start, len(targets)
    client.send(Feedback.POSE_UPDATE, start)  # a click
    client.send(Feedback.POSE_UPDATE, moved, client_id="/a_second_rviz")
    client.send(Feedback.POSE_UPDATE, moved, marker_name="another")
    client.send(Feedback.POSE_UPDATE, moved, header=Header(frame_id="elsewhere"))
    client.send(Feedback.MENU_SELECT, moved, menu_entry_id=99)
    for part, value in ("position", np.nan), ("orientation", 5.0):
        broken = Pose()
        getattr(broken, part).x = value
        client.send(Feedback.POSE_UPDATE, broken)
    client.drag(moved)
    arrive(probe, moved)
    assert len(targets) == count + 1


def test_the_arrows_show_the_twists(processes, probe, namespace):
    processes.start("target_marker", namespace=namespace)
    processes.wait_ready()
    q, q_dot = ARM.home, np.array([0.5, -0.3, 0.2, 0.4, 0.6, -0.2])
    state = JointState(name=ARM.joint_names, position=q.tolist(), velocity=q_dot.tolist())
    states = probe.publisher(JointState, "joint_states", listeners=2)
    heard = probe.listen(MarkerArray, "twist_markers", LATCHED)
    probe.wait(lambda: states.publish(state) or (heard and heard[-1].markers[0].points))
    ends = {(m.ns, m.id): np.array([xyz(p) for p in m.points]) for m in heard[-1].markers}
    peer = PinocchioArm(ARM)
    pose, body = peer.fk(q), peer.body_jacobian(q) @ q_dot
    point, spin, velocity = pose[:3, 3], pose[:3, :3] @ body[:3], pose[:3, :3] @ body[3:]
    np.testing.assert_allclose(ends["tool", 1], [point, point + velocity / 2], atol=1e-9)
    at_origin = velocity - np.cross(spin, point)
    np.testing.assert_allclose(ends["spatial", 1], [[0, 0, 0], at_origin / 2], atol=1e-9)
    for name in ("tool", "spatial"):
        assert np.ptp((ends[name, 0][1] - ends[name, 0][0]) / spin) < 1e-9
    probe.wait(lambda: all(arrow.action == Marker.DELETE for arrow in heard[-1].markers))


def test_a_real_arm_only_previews_until_a_click_or_live_mode(
    processes, probe, namespace, tmp_path, monkeypatch
):
    call = fake_rviz(tmp_path, monkeypatch, then="exit 0")
    processes.start("sim_arm", controller="driver", namespace=namespace)
    ours = processes.start_graph(
        controller="driver", namespace=namespace, rviz="true", speed_scale=1.0
    )
    urdf = ARM.robot.urdf.replace('"base_link"', '"pedestal"')
    probe.publisher(String, "robot_description", LATCHED, 0).publish(String(data=urdf))
    processes.wait_ready()
    probe.until_connected(ARM)
    probe.wait(lambda: "RViz was closed" in processes.log(ours["target_marker"]))
    assert layout_of(call)["Global Options"]["Fixed Frame"] == "pedestal"

    client, start = MarkerClient(probe), tool(probe)
    previews = probe.listen(MarkerArray, "preview_markers", LATCHED)
    client.drag(first := lie.pose((-0.1, 0, -0.1)) @ start)
    probe.wait(lambda: previews and previews[-1].markers[0].points)
    np.testing.assert_allclose(xyz(previews[-1].markers[0].points[-1]), first[:3, 3], atol=1e-5)
    client.drag(lie.pose((2, 0, 0)) @ start)
    probe.wait(lambda: client.is_red)
    client.drag(first)
    probe.spin(0.5)
    arrive(probe, start)
    client.click("move")
    arrive(probe, first)

    client.drag(second := lie.pose((0, 0.05, 0)) @ first)
    client.select("Live drag")
    probe.wait(lambda: any(e.title == "[x] Live drag" for e in client.marker.menu_entries))
    client.drag(second)  # a touch is no drag
    probe.spin(0.5)
    arrive(probe, first)
    client.drag(third := lie.pose((0, 0.05, 0)) @ second)
    arrive(probe, third)
    client.select("Stop")
    probe.wait(lambda: client.is_red)
    client.drag(first)
    probe.wait(lambda: "resume" in client.marker.description)
    arrive(probe, third)


def test_without_rviz_the_node_says_so_and_goes_on(processes, probe, namespace, monkeypatch):
    monkeypatch.setenv("PATH", "")
    node = processes.start("target_marker", namespace=namespace, rviz="true")
    processes.wait_ready()
    probe.wait(lambda: "rviz2 is not installed" in processes.log(node))
    layout = Path(re.search(r"layout for \w+ is (\S+)", processes.log(node))[1])
    assert layout.exists()
    assert node.poll() is None
    node.terminate()
    assert node.wait() == 0
    assert not layout.exists()
