"""What ik_node makes of target poses, on the simulated arm."""

import os

import numpy as np
import pytest
from support.arms import load
from support.graph import Probe, Processes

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
    assert probe.joints(ARM) == pytest.approx(at_limit)
    assert probe.outcome(probe.send_pose(ARM.fk(at_limit - roll))).success
    assert probe.joints(ARM) == pytest.approx(at_limit - roll)
