"""Pilz's PTP, LIN and CIRC, alone and in sequences."""

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import msg, srv
from moveit_msgs.action import MoveGroupSequence
from support.moveit import (
    Action,
    Code,
    apply_scene,
    at_joints,
    at_pose,
    box,
    curve,
    peak,
    scene_diff,
    spoilt,
    state,
)
from support.sequences import tool_positions, tool_speeds

from robotic_arm_ik import lie
from robotic_arm_ik.trajectory.limit_check import discontinuities

pytestmark = pytest.mark.compiled

PILZ = "pilz_industrial_motion_planner"
SPEED, ACCELERATION, TURN_RATE = 1.0, 2.25, 1.5  # of the package's Cartesian limits
JOINT_SPEED = 3.0


def has_cartesian_limits(rig):
    return rig.names.arm == "arm"  # the Panda's package has none


def shifted(rig, x=0.0, y=0.0, z=0.0):
    return lie.pose((x, y, z)) @ rig.arm.fk(rig.home)


def request(rig, planner_id, goal, scale=0.2, **fields):
    """`goal` is constraints or a pose."""
    if isinstance(goal, np.ndarray):
        goal = at_pose(goal, rig.arm.tip)
    fields = {"max_velocity_scaling_factor": scale, "pipeline_id": PILZ, **fields}
    return rig.client.request(rig.names.arm, goal, planner_id=planner_id, **fields)


def circ(rig, name, point, goal, **fields):
    third = at_pose(point, rig.arm.tip, turn=None)
    third.name = name
    return request(rig, "CIRC", goal, path_constraints=third, **fields)


def plan(rig, asked):
    wanted = srv.GetMotionPlan.Request(motion_plan_request=asked)
    return rig.probe.call(srv.GetMotionPlan, "plan_kinematic_path", wanted).motion_plan_response


def planned(rig, asked):
    answer = plan(rig, asked)
    assert answer.error_code.val == Code.SUCCESS, answer.error_code
    return curve(rig.arm, answer.trajectory)


def sequence(*requests, radii=()):
    radii = [*radii, *[0.0] * len(requests)]
    items = [msg.MotionSequenceItem(req=r, blend_radius=b) for r, b in zip(requests, radii)]
    return msg.MotionSequenceRequest(items=items)


def plan_sequence(rig, asked):
    wanted = srv.GetMotionSequence.Request(request=asked)
    return rig.probe.call(srv.GetMotionSequence, "plan_sequence_path", wanted).response


def times_of(move):
    return np.linspace(0, move.duration, 600)


def test_ptp_is_a_trapezoid_on_a_line_in_joint_space(rig):
    goal = at_joints(rig.arm.joint_names, rig.home + rig.turn)
    move = planned(rig, request(rig, "PTP", goal, 0.1, max_acceleration_scaling_factor=0.1))
    half = planned(rig, request(rig, "PTP", goal, 0.05, max_acceleration_scaling_factor=0.1))
    assert abs(move(times_of(move))[:, 1:] - rig.home[1:]).max() < 1e-9
    speed, acceleration = move(move.duration / 2, 1)[0], move(1e-3, 2)[0]
    assert move.duration == pytest.approx(1 / speed + speed / acceleration, rel=1e-3)
    assert half(half.duration / 2, 1)[0] == pytest.approx(speed / 2, rel=1e-3)


def test_lin_scales_the_cartesian_limits_or_else_those_of_the_joints(rig):
    if not has_cartesian_limits(rig):
        move = planned(rig, request(rig, "LIN", shifted(rig, y=0.2), 0.02))
        assert peak(move, 1) == pytest.approx(0.02 * JOINT_SPEED, rel=0.02)
        return
    arm, slow = rig.arm, {"max_acceleration_scaling_factor": 0.1}
    move = planned(rig, request(rig, "LIN", shifted(rig, y=0.2), 0.1, **slow))
    points = tool_positions(arm, move, times_of(move)) - shifted(rig)[:3, 3]
    assert abs(points[:, [0, 2]]).max() < 1e-4
    assert tool_speeds(arm, move, times_of(move)).max() == pytest.approx(0.1 * SPEED, rel=0.005)
    trapezoid = 0.2 / (0.1 * SPEED) + SPEED / ACCELERATION
    assert move.duration == pytest.approx(trapezoid + 0.05, abs=0.02)

    turned = shifted(rig) @ lie.pose(rpy=(0, 0, 0.6))
    turn = planned(rig, request(rig, "LIN", turned, 0.1, **slow))
    assert turn.duration == pytest.approx(
        0.6 / (0.1 * TURN_RATE) + SPEED / ACCELERATION + 0.05, abs=0.02
    )

    assert not rig.probe.set_parameters("trajectory_node", speed_scale=0.05)
    held_back = planned(rig, request(rig, "LIN", shifted(rig, y=0.2), 1.0))
    assert not rig.probe.set_parameters("trajectory_node", speed_scale=1.0)
    assert tool_speeds(arm, held_back, times_of(held_back)).max() < 0.0502


@pytest.mark.parametrize("as_joints", [False, True])
def test_circ_by_centre_takes_the_short_arc_and_by_interim_point_any(rig, as_joints):
    arm, centre, end = rig.arm, shifted(rig, y=0.05), shifted(rig, y=0.05, z=0.05)
    goal = end
    if as_joints:
        line = planned(rig, request(rig, "LIN", end))
        goal = at_joints(arm.joint_names, line(line.duration), 1e-4)
    for asked, quarters in (
        (circ(rig, "center", centre, goal), 1),
        (circ(rig, "interim", shifted(rig, y=0.1), goal), 3),
    ):
        move = planned(rig, asked)
        points = tool_positions(arm, move, times_of(move)) - centre[:3, 3]
        assert np.linalg.norm(points, axis=1) == pytest.approx(0.05, abs=1e-4)
        way = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
        assert way == pytest.approx(quarters * 0.05 * np.pi / 2, rel=1e-3)
        assert arm.fk(move(move.duration)) == pytest.approx(end, abs=1e-4)


def test_a_malformed_circ_gets_pilzs_code(rig):
    centre, end = shifted(rig, y=0.05), shifted(rig, y=0.05, z=0.05)
    for asked in (
        request(rig, "CIRC", end),
        circ(rig, "middle", centre, end),
        circ(rig, "center", centre, shifted(rig, y=0.1)),
        circ(rig, "center", centre, shifted(rig, y=0.05, z=0.07)),
        circ(rig, "interim", centre, shifted(rig, y=0.1)),
    ):
        assert plan(rig, asked).error_code.val == Code.INVALID_MOTION_PLAN
        assert plan_sequence(rig, sequence(asked)).error_code.val == Code.INVALID_MOTION_PLAN
    far = circ(rig, "interim", centre, shifted(rig, z=3))
    assert plan(rig, far).error_code.val == Code.NO_IK_SOLUTION


def outline(rig):
    return sequence(
        request(rig, "LIN", shifted(rig, y=0.1)),
        circ(rig, "center", shifted(rig, y=0.05), shifted(rig, y=0.05, z=-0.05), scale=0.1),
        request(rig, "PTP", at_joints(rig.arm.joint_names, rig.home - 0.2 * rig.turn)),
        radii=(0.02, 0.02),
    )


def test_a_sequence_is_one_blended_trajectory(rig):
    answer, arm = plan_sequence(rig, outline(rig)), rig.arm
    assert answer.error_code.val == Code.SUCCESS, answer.error_code
    (message,) = answer.planned_trajectories
    move = curve(arm, message)
    assert set(arm.joint_names) <= set(answer.sequence_start.joint_state.name)
    assert move([0, move.duration]) == pytest.approx(
        np.array([rig.home, rig.home - 0.2 * rig.turn])
    )
    assert abs(discontinuities(move, 2)).max() < 1e-6
    times = np.linspace(0.1, move.duration - 0.1, 600)
    assert tool_speeds(arm, move, times).min() > 0.02
    points = tool_positions(arm, move, times) - shifted(rig)[:3, 3]
    assert 0.002 < np.linalg.norm(points - (0, 0.1, 0), axis=1).min() < 0.02
    on_arc = (
        (abs(points[:, 1] - 0.085) < 0.005) & (points[:, 2] < -0.025) & (abs(points[:, 0]) < 1e-4)
    )
    assert np.linalg.norm(points[on_arc] - (0, 0.05, 0), axis=1) == pytest.approx(0.05, abs=1e-4)
    if has_cartesian_limits(rig):
        assert tool_speeds(arm, move, times[on_arc]) == pytest.approx(0.1 * SPEED, rel=0.02)


def test_pilzs_rules_for_a_sequence(rig):
    there, back = request(rig, "LIN", shifted(rig, y=0.1)), request(rig, "LIN", shifted(rig))
    placed = request(rig, "LIN", shifted(rig), start_state=state(rig.arm, rig.home + 0.1))
    for asked, code in (
        (sequence(), Code.SUCCESS),
        (sequence(there, back, there, radii=(1.0, 1.0)), Code.SUCCESS),  # Pilz refuses an overlap
        (sequence(there, back, radii=(-0.01,)), Code.INVALID_MOTION_PLAN),
        (sequence(there, back, radii=(0.01, 0.01)), Code.INVALID_MOTION_PLAN),
        (sequence(there, placed), Code.INVALID_ROBOT_STATE),
        (sequence(there, request(rig, "LIN", shifted(rig, z=3))), Code.NO_IK_SOLUTION),
        (sequence(there, msg.MotionPlanRequest(group_name="leg")), Code.INVALID_GROUP_NAME),
    ):
        assert plan_sequence(rig, asked).error_code.val == code
    (message,) = plan_sequence(rig, sequence(placed, there)).planned_trajectories
    assert curve(rig.arm, message)(0.0) == pytest.approx(rig.home + 0.1)

    rng = np.random.default_rng(0)
    for _ in range(40):
        code = plan_sequence(rig, spoilt(outline(rig), rng)).error_code
        assert "internal" not in getattr(code, "message", "")


def test_an_obstacle_refuses_a_line_by_its_item_and_ompl_goes_around(rig):
    names, swing = rig.arm.joint_names, 0.8 * rig.turn
    start, crate = state(rig.arm, rig.home - swing), box("crate", shifted(rig), frame=rig.arm.base)
    assert apply_scene(rig.probe, scene_diff(crate))
    first = request(rig, "PTP", at_joints(names, rig.home - 0.7 * rig.turn), start_state=start)
    goal = at_joints(names, rig.home + swing)
    blocked = plan_sequence(rig, sequence(first, request(rig, "PTP", goal), radii=(0.02,)))
    assert blocked.error_code.val == Code.PLANNING_FAILED
    assert getattr(blocked.error_code, "message", "items[1]: ").startswith("items[1]: ")
    around = request(rig, "RRTConnect", goal, pipeline_id="ompl")
    (message,) = plan_sequence(rig, sequence(first, around, radii=(0.02,))).planned_trajectories
    move = curve(rig.arm, message)
    assert move(move.duration) == pytest.approx(rig.home + swing, abs=1e-3)
    assert abs(move(times_of(move))[:, 1:] - rig.home[1:]).max() > 0.01


def test_the_action_plans_runs_and_is_cancelled(rig):
    action, arm = Action(rig.probe, MoveGroupSequence, "sequence_move_group"), rig.arm
    assert action.run(request=sequence()).response.error_code.val == Code.SUCCESS
    only = msg.PlanningOptions(plan_only=True)
    assert action.run(request=outline(rig), planning_options=only).response.planned_trajectories
    assert rig.probe.joints(arm) == pytest.approx(rig.home)

    slow = action.send(request=sequence(request(rig, "LIN", shifted(rig, y=0.1), 0.005)))
    rig.probe.wait(lambda: abs(rig.probe.joints(arm) - rig.home).max() > 1e-4)
    slow.cancel_goal_async()
    assert action.result(slow).response.error_code.val == Code.PREEMPTED

    back = request(rig, "PTP", at_joints(arm.joint_names, rig.home))
    asked = outline(rig)
    asked.items.insert(0, msg.MotionSequenceItem(req=back))
    answer = action.run(request=asked).response
    assert answer.error_code.val == Code.SUCCESS, answer.error_code
    assert len(answer.planned_trajectories) == 1
    assert rig.probe.joints(arm) == pytest.approx(rig.home - 0.2 * rig.turn, abs=1e-4)


def test_a_sequence_moves_the_arm_and_the_hand_in_turn(rig):
    client, finger = rig.client, rig.empty.srdf.groups["hand"].joints[0]
    hand = [
        client.request("hand", at_joints([finger], [width]), planner_id="PTP", pipeline_id=PILZ)
        for width in (0.01, 0.0)
    ]
    down, up = (request(rig, "LIN", shifted(rig, z=z), 0.5) for z in (-0.03, 0.02))
    action = Action(rig.probe, MoveGroupSequence, "sequence_move_group")
    answer = action.run(request=sequence(hand[0], down, hand[1], up, radii=(0.0, 0.01))).response
    assert answer.error_code.val == Code.SUCCESS, answer.error_code
    moved = [message.joint_trajectory.joint_names for message in answer.planned_trajectories]
    assert moved == [[finger], rig.arm.joint_names] * 2
    assert client.joint_values()[finger] == pytest.approx(0.0)
    assert rig.arm.fk(rig.probe.joints(rig.arm)) == pytest.approx(shifted(rig, z=0.02), abs=1e-4)
