"""Requests for OMPL go around obstacles, and those for a direct profile do not."""

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import srv
from support.cells import along
from support.moveit import Code, apply_scene, at_joints, at_pose, box, curve, scene_diff

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box

pytestmark = pytest.mark.compiled


def blocked(rig):
    """A goal whose direct move a crate is in the way of, and the scene to judge by."""
    middle, scene = rig.arm.fk(rig.home + 0.7 * rig.turn), rig.empty.copy()
    assert apply_scene(rig.probe, scene_diff(box("crate", middle, 0.1, "world")))
    scene.add("crate", Box((0.1, 0.1, 0.1)), middle)
    return rig.home + 1.4 * rig.turn, scene


def planned(rig, goal, **fields):
    result = rig.client.plan(rig.names.arm, goal, **fields)
    assert result.error_code.val == Code.SUCCESS, result.error_code
    return along(curve(rig.arm, result.planned_trajectory))


def test_only_the_planners_that_search_go_around(rig):
    q, scene = blocked(rig)
    goal, group = at_joints(rig.arm.joint_names, q), rig.names.arm
    for fields in ({}, {"planner_id": "RRTstarkConfigDefault"}, {"pipeline_id": "stomp"}):
        rows = planned(rig, goal, **fields)
        assert rows[-1] == pytest.approx(q) and not any(map(scene.in_collision, rows))
    for fields in (
        {"planner_id": "minimum_snap"},
        {"planner_id": "PTP"},
        {"pipeline_id": "direct"},
    ):
        assert rig.client.plan(group, goal, **fields).error_code.val == Code.PLANNING_FAILED
    assert rig.client.move(group, at_pose(rig.arm.fk(q), rig.arm.tip)).val == Code.SUCCESS
    assert rig.arm.fk(rig.probe.joints(rig.arm)) == pytest.approx(rig.arm.fk(q), abs=1e-4)


def test_a_path_constraint_holds_on_the_way_around(rig):
    q, scene = blocked(rig)
    tool = rig.arm.fk(rig.home)
    upright = at_pose(lie.pose(rpy=(np.pi, 0, 0)), rig.arm.tip, None, (0.2, 0.2, 2 * np.pi))
    rows = planned(rig, at_joints(rig.arm.joint_names, q), path_constraints=upright)
    assert not any(map(scene.in_collision, rows))
    assert tool[2, 2] < -0.98 and rig.arm.fk(rows)[:, 2, 2].max() < -(np.cos(0.2) ** 2)


def test_the_time_allowed_and_a_cancel_end_a_search(rig):
    """The crate leaves the first joint, which alone may move, no way."""
    q, _ = blocked(rig)
    names, client = rig.arm.joint_names, rig.client
    fields = {"goal": at_joints(names, q), "path_constraints": at_joints(names[1:], q[1:], 0.01)}
    request = client.request(rig.names.arm, allowed_planning_time=0.2, **fields)
    kind = srv.GetMotionPlan
    answer = rig.probe.call(kind, "plan_kinematic_path", kind.Request(motion_plan_request=request))
    assert answer.motion_plan_response.error_code.val == Code.TIMED_OUT
    assert 0.2 <= answer.motion_plan_response.planning_time < 10

    endless = client.send(rig.names.arm, allowed_planning_time=3000.0, **fields)
    endless.cancel_goal_async()
    assert client.moves.result(endless).error_code.val == Code.PREEMPTED
    planned(rig, at_joints(names, rig.home - 0.1 * rig.turn))
