"""The tutorial's steps on the nodes. `sim_arm`, started apart, takes the place of the hardware."""

import argparse

import numpy as np
import pytest
from support import tutorial
from support.graph import Probe

from robotic_arm_ik import Arm, lie
from robotic_arm_ik.cli.commands import up

pytestmark = pytest.mark.compiled

URDF = "examples/cobot_with_gripper.urdf.xacro"


def follow(step, processes):
    def start(words):
        parser = argparse.ArgumentParser()
        up.add_arguments(parser)
        given = vars(parser.parse_args(words[1:]))
        processes.start_graph(**{n.removeprefix("argument_"): v for n, v in given.items() if v})
        processes.wait_ready()

    names = {}
    tutorial.follow(step, names, start)
    return names


def test_the_job_runs_on_the_simulated_arm(processes, tmp_path, monkeypatch):
    tutorial.enter(tmp_path, monkeypatch)
    arm = Arm.from_urdf(URDF, tip="grasp_point")
    assert follow(6, processes)["outcome"].success
    with Probe() as probe:
        assert arm.fk(probe.joints(arm))[:2, 3] == pytest.approx((0.45, 0.3), abs=1e-3)


def test_the_first_move_on_a_controller(processes, tmp_path, monkeypatch):
    tutorial.enter(tmp_path, monkeypatch)
    arm = Arm.from_urdf(URDF, tip="grasp_point")
    robot = {"urdf": URDF, "tip_link": arm.tip}
    processes.start("sim_arm", {"controller": "joint_trajectory_controller"}, **robot)
    processes.start("tf_broadcaster", **robot)
    follow(7, processes)
    with Probe() as probe:
        moved = lie.inverse(arm.fk(arm.home)) @ arm.fk(probe.joints(arm))
    assert np.allclose(moved, lie.pose((0, 0, -0.02)), atol=1e-4)
