"""Beside move_group, and not in its place. A small node of ours stands in for move_group."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import msg, srv
from std_msgs.msg import String
from support.arms import load
from support.graph import ROOT, Probe, Processes
from support.moveit import (
    Code,
    StandIn,
    box,
    curve,
    ik_request,
    octomap_diff,
    path,
    scene_diff,
    spinning,
)

from robotic_arm_ik import InputError, Planner
from robotic_arm_ik.collision import Box, Scene
from robotic_arm_ik.ros.conversions.messages import to_time
from robotic_arm_ik.ros.moveit.paths import retime, to_message
from robotic_arm_ik.ros.runtime.node import LATCHED
from robotic_arm_ik.trajectory.limit_check import first_violation

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
HOME, NAMES, TURN = ARM.home, ARM.joint_names, np.eye(6)[0]
CRATE = ARM.fk(HOME - 0.4 * TURN)
LIFT = np.array([0, -0.4, 0, 0, 0, 0])
DETOUR = [HOME, HOME + LIFT, HOME + LIFT - 0.8 * TURN, HOME - 0.8 * TURN]
SRDF = """<robot name="industrial_arm">
  <group name="manipulator"><chain base_link="base_link" tip_link="tool0"/></group>
</robot>"""


@pytest.fixture(scope="module")
def graph():
    """As on a real arm: the description and joint states are another's, and so is the SRDF."""
    namespace = f"beside_{os.getpid()}"

    def move_group(node):
        semantics = node.create_publisher(String, "robot_description_semantic", LATCHED)
        semantics.publish(String(data=SRDF))
        return StandIn(node, scene_diff(box("crate", CRATE), is_diff=False))

    with Processes() as processes, Probe(namespace) as probe:
        processes.start("sim_arm", namespace=namespace)
        processes.start(
            "arm_nodes",
            namespace=namespace,
            urdf="industrial_arm",
            moveit="beside",
            output="move_group",
            speed_scale=1,
            max_acceleration=20,
        )
        with spinning(namespace, "move_group", move_group) as stand_in:
            processes.wait_ready()
            probe.wait(lambda: ik(probe, CRATE) == Code.NO_IK_SOLUTION)
            probe.wait(stand_in.controller.server_is_ready)
            probe.until_connected(ARM)
            yield SimpleNamespace(probe=probe, stand_in=stand_in, namespace=namespace)


def ik(probe, pose):
    request = ik_request(pose, "manipulator", avoid_collisions=True)
    return probe.call(srv.GetPositionIK, "moveit_bridge/compute_ik", request).error_code.val


def test_it_leaves_move_groups_names_alone(graph):
    node, namespace = graph.probe.node, f"/{graph.namespace}"
    offered = node.get_service_names_and_types_by_node("moveit_bridge", namespace)
    ours = {name for name, (kind,) in offered if kind.startswith("moveit_msgs")}
    assert ours == {f"{namespace}/moveit_bridge/compute_{kind}" for kind in ("ik", "fk")}
    request = srv.GetPositionFK.Request(fk_link_names=["tool0"])
    assert graph.probe.call(srv.GetPositionFK, "moveit_bridge/compute_fk", request).pose_stamped


def test_it_follows_the_scene_or_stands_still(graph):
    probe, stand_in, spot = graph.probe, graph.stand_in, ARM.fk(HOME + TURN)
    assert probe.outcome(probe.send_pose(CRATE)).code == "collision"
    stand_in.diffs.publish(scene_diff(box("tin", spot)))
    probe.wait(lambda: ik(probe, spot) == Code.NO_IK_SOLUTION)
    stand_in.diffs.publish(scene_diff(box("tin", spot, operation=msg.CollisionObject.REMOVE)))
    probe.wait(lambda: ik(probe, spot) == Code.SUCCESS)

    stand_in.scene.world.octomap.octomap.data = [1]
    stand_in.diffs.publish(stand_in.scene)
    probe.wait(lambda: ik(probe, spot) == Code.COLLISION_CHECKING_UNAVAILABLE)
    outcome = probe.outcome(probe.send_joints(ARM, HOME + 0.1))
    assert outcome.code == "no_scene" and "octomap" in outcome.message
    stand_in.scene.world.octomap.octomap.data = []
    probe.wait(lambda: ik(probe, spot) == Code.SUCCESS)


@pytest.mark.parametrize("binary", [False, True])
def test_move_groups_octomap_is_an_obstacle(graph, binary):
    probe, stand_in, spot = graph.probe, graph.stand_in, ARM.fk(HOME + TURN)
    stand_in.diffs.publish(octomap_diff([(0.0, 0.0, 0.0)], 0.03, binary, spot))
    probe.wait(lambda: ik(probe, spot) == Code.NO_IK_SOLUTION)
    assert "<octomap>" in probe.outcome(probe.send_joints(ARM, HOME + TURN)).message
    assert ik(probe, ARM.fk(HOME + 0.5 * TURN)) == Code.SUCCESS
    stand_in.diffs.publish(stand_in.scene)
    probe.wait(lambda: ik(probe, spot) == Code.SUCCESS)


def test_moves_go_to_move_group_from_rest_only(graph):
    probe, stand_in = graph.probe, graph.stand_in
    count, goal = len(stand_in.goals), HOME + 0.5 * TURN
    assert probe.outcome(probe.send_pose(ARM.fk(goal))).success
    assert probe.joints(ARM) == pytest.approx(goal, abs=0.01)
    assert curve(ARM, stand_in.goals[-1])(0.0) == pytest.approx(HOME, abs=1e-4)

    probe.wait(lambda: probe.at_rest(ARM, 0.1))
    assert not probe.set_parameters("trajectory_node", speed_scale=0.2)
    stamp = probe.send_joints(ARM, goal + 1.5 * TURN)
    probe.wait(lambda: probe.joints(ARM)[0] > goal[0] + 0.005)
    assert probe.outcome(probe.send_joints(ARM, HOME)).code == "arm_moving"
    probe.trigger("stop")
    assert probe.outcome(stamp).state == "stopped"
    probe.wait(lambda: probe.at_rest(ARM))
    assert probe.joints(ARM)[0] < goal[0] + 1.2 and len(stand_in.goals) == count + 2
    assert not probe.set_parameters("trajectory_node", speed_scale=1.0)
    probe.trigger("resume")

    stand_in.fails = True
    assert probe.outcome(probe.send_joints(ARM, HOME)).code == "controller_aborted"
    stand_in.fails = False
    probe.trigger("resume")
    assert probe.outcome(probe.send_joints(ARM, HOME)).success
    assert probe.joints(ARM) == pytest.approx(HOME, abs=0.01)


def test_paths_are_retimed_over_topics(graph):
    probe = graph.probe
    answers = probe.listen(msg.RobotTrajectory, "moveit_bridge/trajectory")
    paths = probe.publisher(msg.RobotTrajectory, "moveit_bridge/path")
    probe.wait(lambda: probe.publishers_of("moveit_bridge/trajectory"))
    probe.wait(lambda: paths.publish(path(NAMES, DETOUR)) or probe.spin(0.2) or answers)
    move = curve(ARM, answers[0])
    assert move(move.duration) == pytest.approx(DETOUR[-1])
    assert first_violation(move, ARM.limits.replace(acceleration=20)) is None

    blocked = path(NAMES, DETOUR[::3])
    blocked.joint_trajectory.header.stamp = stamp = to_time(7.0)
    paths.publish(blocked)
    assert "crate" in probe.outcome(stamp).message


def test_paths_are_retimed_by_the_library():
    scene = Scene(ARM)
    scene.add("crate", Box((0.06, 0.06, 0.06)), CRATE)
    planner, backwards = Planner(ARM, scene), np.array(DETOUR)[:, ::-1]
    plan = retime(planner, path(NAMES[::-1], backwards))
    move = curve(ARM, to_message(planner, plan.trajectory))
    assert move([0, move.duration]) == pytest.approx(np.array(DETOUR[::3]))
    assert first_violation(move, ARM.limits) is None
    assert not any(map(scene.in_collision, move(np.linspace(0, move.duration, 300))))
    assert retime(planner, path(NAMES, DETOUR[::3]).joint_trajectory).status == "collision"
    with pytest.raises(InputError, match="joint_6"):
        retime(planner, path(NAMES[:5], np.array(DETOUR)[:, :5]))


def test_it_will_not_take_the_place_of_a_running_move_group(processes, namespace):
    with spinning(namespace, "planner", lambda node: StandIn(node, msg.PlanningScene())):
        bridge = processes.start("moveit_bridge", namespace=namespace, wait_for_discovery=True)
        assert bridge.wait(300) == 2
    assert "moveit:=beside" in processes.log(bridge)


def test_without_moveit_msgs_it_says_what_to_install():
    script = (
        "import sys; sys.modules['moveit_msgs'] = None\n"
        "from robotic_arm_ik.ros.nodes.moveit_bridge import main; sys.exit(main())"
    )
    ended = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode == 2 and "setup-ros --moveit" in ended.stderr
    assert "Traceback" not in ended.stderr
