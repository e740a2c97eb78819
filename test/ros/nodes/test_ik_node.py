"""What ik_node makes of target poses, on the simulated arm."""

import os

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from support.arms import load
from support.graph import PATIENCE, Probe, Processes
from support.scenarios import ball_at
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik import lie
from robotic_arm_ik.ros import ArmClient
from robotic_arm_ik.ros.conversions.messages import to_pose
from robotic_arm_ik.ros.runtime.node import LATCHED

ARM = load("industrial_arm")


@pytest.fixture(scope="module")
def graph():
    namespace = f"ik_node_{os.getpid()}"
    with Processes() as processes, Probe(namespace) as probe:
        processes.start_graph(namespace=namespace, allow_branch_change=False)
        processes.wait_ready()
        probe.until_connected(ARM)
        yield probe


def test_a_small_turn_of_the_target_does_not_unwind_a_joint_at_its_limit(graph):
    probe, roll = graph, np.radians(0.9) * np.eye(6)[5]
    at_limit = np.append(ARM.home[:5], ARM.limits.upper[5] - 0.005)
    assert probe.outcome(probe.send_joints(ARM, at_limit)).success
    assert probe.outcome(probe.send_pose(ARM.fk(at_limit + roll))).code == "branch_change"
    with ArmClient(probe.node.get_namespace()) as client:  # an option must not lift the rule
        assert client.move_to(ARM.fk(at_limit + roll), speed_scale=0.5).code == "branch_change"
    assert probe.joints(ARM) == pytest.approx(at_limit)
    assert probe.outcome(probe.send_pose(ARM.fk(at_limit - roll))).success
    assert probe.joints(ARM) == pytest.approx(at_limit - roll)


def test_a_flood_of_invalid_targets_does_not_push_out_a_valid_one(graph):
    probe, far = graph, PoseStamped(pose=to_pose(lie.pose([5, 0, 0])))
    assert probe.outcome(probe.send_joints(ARM, ARM.home)).success
    for node in ("ik_node", "trajectory_node"):  # how soon 150 refusals are made is no matter here
        assert not probe.set_parameters(node, max_target_age=PATIENCE)
    with Probe(probe.node.get_namespace()) as other:
        flood = other.publisher(PoseStamped, "target_pose", qos=1000)
        for step in (0.02, 0.04, 0.06):
            target = ARM.fk(ARM.home + step)
            for count in range(200):
                flood.publish(far)
                if count == 50:
                    stamp = probe.send_pose(target)
            assert probe.outcome(stamp).success
            assert probe.joints(ARM) == pytest.approx(ARM.home + step)


def test_a_blocked_move_goes_to_another_solution_if_a_change_of_branch_is_allowed(graph):
    probe, target = graph, ARM.fk([0.7, -0.5, 0.1, -0.6, -0.7, 0.1])
    assert probe.outcome(probe.send_joints(ARM, ARM.home)).success
    obstacles = probe.publisher(MarkerArray, "obstacles")
    shown = probe.listen(MarkerArray, "scene_markers", LATCHED)
    obstacles.publish(ball_at(lie.pose((0.44, 0.19, 1.07))))
    probe.wait(lambda: shown and shown[-1].markers[-1].ns == "ball/0")
    refusal = probe.outcome(probe.send_pose(target))
    assert refusal.code == "collision" and "would hit ball/0" in refusal.message
    assert not probe.set_parameters("ik_node", allow_branch_change=True)
    assert probe.outcome(probe.send_pose(target)).success
    assert ARM.fk(probe.joints(ARM)) == pytest.approx(target, abs=1e-5)
    assert not probe.set_parameters("ik_node", allow_branch_change=False)
    obstacles.publish(ball_at(np.eye(4), Marker.DELETE))
    probe.wait(lambda: len(shown[-1].markers) == 1)
