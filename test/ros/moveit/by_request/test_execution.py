"""Goals that move the arm, and requests that were spoilt at random."""

import math
import re
import time

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import msg, srv
from support.moveit import (
    Code,
    apply_scene,
    at_joints,
    box,
    curve,
    path,
    peak,
    scene_diff,
    spoilt,
    state,
    usual_requests,
)
from support.moveit_requests import (
    ACCELERATION,
    ARM,
    HOME,
    NAMES,
    SPEED,
    TURN,
    ik,
    motion,
)

from robotic_arm_ik import lie
from robotic_arm_ik.ros.conversions.messages import from_trajectory, to_pose
from robotic_arm_ik.trajectory.points import interpolate

pytestmark = pytest.mark.compiled


def test_a_trajectory_that_is_too_fast_is_slowed_evenly(graph, probe):
    rows = HOME + np.outer([0.004, 0.3, 0.4], TURN)
    hasty = path(NAMES, rows, [0.0, 0.02, 0.04], np.outer([0, 10, 0], TURN))
    assert graph.execute.run(trajectory=hasty).error_code.val == Code.SUCCESS
    assert probe.joints(ARM) == pytest.approx(rows[-1], abs=1e-4)
    sent = interpolate(from_trajectory(graph.commands[-1]).points(NAMES))
    assert sent(0.0) == pytest.approx(HOME, abs=1e-5)
    given, times = curve(ARM, hasty), np.linspace(0, 1, 20)
    factor = max(peak(given, 1) / SPEED, np.sqrt(peak(given, 2) / ACCELERATION))
    ending = sent(sent.duration - factor * given.duration * (1 - times))
    assert ending == pytest.approx(given(given.duration * times), abs=5e-3)

    corners = path(["joint_1"], [[rows[-1, 0]], [0.2], [0.3]], [0.0, 0.1, 0.2])
    assert graph.execute.run(trajectory=corners).error_code.val == Code.SUCCESS
    assert probe.joints(ARM) == pytest.approx([0.3, *HOME[1:]], abs=1e-4)


def test_bad_trajectories_move_nothing(graph, probe):
    still, count = np.zeros((2, 6)), len(graph.commands)
    assert apply_scene(probe, scene_diff(box("crate", ARM.fk(HOME - 0.4 * TURN))))
    for bad in (
        path(NAMES, [HOME + 0.02, HOME + 0.2], [0, 1], still),
        path(NAMES, [HOME, HOME * math.nan], [0, 1], still),
        path(NAMES, [HOME, HOME + 20 * TURN], [0, 1], still),
        path(NAMES, [HOME, HOME - 0.8 * TURN], [0, 1], still),
        path(NAMES, [HOME, HOME + 0.2], [1, 1], still),
        path(NAMES, [HOME, HOME + 0.2], [0, 1], still + 1),
        path(NAMES, [HOME[:5], HOME[:5]], [0, 1]),
        path(["toe"], [[0.0], [1.0]], [0, 1]),
        path([], []),
    ):
        assert graph.execute.run(trajectory=bad).error_code.val == Code.CONTROL_FAILED
    assert len(graph.commands) == count and probe.joints(ARM) == pytest.approx(HOME, abs=1e-5)


def test_corrupted_requests_are_answered(graph, probe):
    """The graph's fixture finds any traceback, and any command beyond the limits."""
    random = np.random.default_rng(0)
    for kind, name, request in usual_requests(ARM):
        for _ in range(15):
            answer = repr(probe.call(kind, name, spoilt(request, random)))
            assert not re.search(r"[=\[]-?(nan|inf)\b", answer)
    assert apply_scene(probe, msg.PlanningScene())
    endings = Code.SUCCESS, Code.PREEMPTED, Code.CONTROL_FAILED
    for _ in range(10):
        q = probe.joints(ARM)
        nudge = path(NAMES, [q, q + 0.01], [0.0, 0.05], np.zeros((2, 6)))
        handle = graph.execute.send(trajectory=spoilt(nudge, random))
        probe.spin(0.05)
        handle.cancel_goal_async()
        assert graph.execute.result(handle).error_code.val in endings
    assert ik(probe, ARM.fk(HOME))[0] == Code.SUCCESS


def under_way(graph, probe):
    start = probe.joints(ARM)
    goal = at_joints(NAMES, start + 1.5 * TURN)
    handle = graph.move.send(request=motion(goal, max_velocity_scaling_factor=0.15))
    probe.wait(lambda: probe.joints(ARM)[0] > start[0] + 0.002)
    return handle


def test_moveit_goals_and_targets_share_one_executor(graph, probe):
    def code(handle):
        return graph.move.result(handle).error_code.val

    handle = under_way(graph, probe)
    probe.trigger("stop")
    assert code(handle) == Code.PREEMPTED and probe.at_rest(ARM, 0.1)
    assert code(graph.move.send(request=motion(at_joints(NAMES, HOME)))) == Code.CONTROL_FAILED
    probe.trigger("resume")

    handle = under_way(graph, probe)
    assert probe.outcome(probe.send_joints(ARM, HOME)).success and code(handle) == Code.PREEMPTED

    handle = under_way(graph, probe)
    assert apply_scene(probe, scene_diff(box("crate", ARM.fk(HOME + 1.5 * TURN))))
    assert code(handle) == Code.MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE
    assert apply_scene(probe, msg.PlanningScene())

    handle = under_way(graph, probe)
    wrist = motion(at_joints(["joint_5"], [HOME[4] + 0.2]), group_name="wrist")
    assert code(graph.move.send(request=wrist)) == Code.SUCCESS and code(handle) == Code.PREEMPTED
    assert probe.joints(ARM)[1:] == pytest.approx(HOME[1:] + np.array([0, 0, 0, 0.2, 0]), abs=1e-4)


def test_a_long_request_does_not_hold_up_a_cancel(graph, probe):
    zigzag = [lie.pose((0, 0.01 * (index % 2), 0)) @ ARM.fk(HOME) for index in range(100)]
    request = srv.GetCartesianPath.Request(
        group_name="arm", max_step=0.01, waypoints=list(map(to_pose, zigzag))
    )
    request.start_state = state(ARM, HOME)
    client = probe.node.create_client(srv.GetCartesianPath, "compute_cartesian_path")
    probe.wait(client.service_is_ready)
    handle, long = under_way(graph, probe), client.call_async(request)
    time.sleep(0.05)
    cancel = handle.cancel_goal_async()
    probe.wait(cancel.done)
    assert not long.done()
    assert graph.move.result(handle).error_code.val == Code.PREEMPTED
    probe.wait(long.done)
    assert long.result().fraction == 1
