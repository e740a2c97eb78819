"""The output `action`."""

import pytest
from std_msgs.msg import String
from support.arms import load


@pytest.mark.parametrize("warnings", [0, 1], ids=["same type", "other type"])
def test_feedback_of_another_type_is_explained_once(processes, probe, namespace, warnings):
    arm, settings = load("industrial_arm"), {"urdf": "industrial_arm", "controller": "arm"}
    if warnings:  # only one version of control_msgs is at hand, and any other type has another hash
        probe.publisher(String, "arm/follow_joint_trajectory/_action/feedback", listeners=0)
    processes.start("sim_arm", namespace=namespace, **settings)
    nodes = processes.start("arm_nodes", namespace=namespace, speed_scale=1, **settings)
    processes.wait_ready()
    probe.until_connected(arm)
    for step in (0.05, 0.0):
        assert probe.outcome(probe.send_joints(arm, arm.home + step)).success
    assert processes.log(nodes).count("two versions of control_msgs") == warnings
