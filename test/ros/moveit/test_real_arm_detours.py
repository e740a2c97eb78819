"""An upgrade must not make a real arm take new routes."""

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import srv
from support.arms import load
from support.graph import COMPILING
from support.moveit import Code, apply_scene, at_joints, box, scene_diff

pytestmark = pytest.mark.compiled


def test_a_real_arm_searches_only_when_it_is_asked_to(processes, probe, namespace):
    arm = load("industrial_arm")
    start, goal = arm.home, arm.home + np.eye(6)[0]
    common = {"urdf": "industrial_arm", "controller": "driver", "namespace": namespace}
    processes.start("sim_arm", **common)
    processes.start("arm_nodes", moveit="true", **common)
    processes.wait_ready()
    assert apply_scene(probe, scene_diff(box("crate", arm.fk((start + goal) / 2))))
    request = srv.GetMotionPlan.Request()
    request.motion_plan_request.group_name = "arm"
    request.motion_plan_request.goal_constraints = [at_joints(arm.joint_names, goal)]

    def code():
        return probe.call(
            srv.GetMotionPlan, "plan_kinematic_path", request
        ).motion_plan_response.error_code

    assert code().val == Code.PLANNING_FAILED
    assert not hasattr(Code, "message") or "detours" in code().message
    assert not probe.set_parameters("trajectory_node", detours=True)
    probe.wait(lambda: code().val == Code.SUCCESS, COMPILING)
