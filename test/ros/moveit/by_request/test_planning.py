"""Direct moves and Cartesian paths, and the requests that are refused."""

import math

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import msg, srv
from support.moveit import (
    Code,
    apply_scene,
    at_joints,
    at_pose,
    box,
    curve,
    peak,
    scene_diff,
    state,
)
from support.moveit_requests import (
    ACCELERATION,
    ARM,
    HAS_WORDS,
    HOME,
    NAMES,
    SPEED,
    TURN,
    cartesian,
    motion,
    names_in,
    plan,
    planned,
    validity,
)

from robotic_arm_ik import lie

pytestmark = pytest.mark.compiled


def test_the_smaller_scale_counts(probe):
    goal = at_joints(NAMES, HOME + 1.5 * TURN)
    assert peak(planned(probe, goal), 1) == pytest.approx(SPEED, rel=0.01)
    assert peak(planned(probe, goal, max_velocity_scaling_factor=0.2), 1) == pytest.approx(
        0.2 * SPEED, rel=0.01
    )
    gentle = planned(probe, goal, max_acceleration_scaling_factor=0.01)
    assert peak(gentle, 2) == pytest.approx(0.01 * ACCELERATION, rel=0.01)
    slow = planned(probe, goal, max_cartesian_speed=0.1)
    reach = np.hypot(*ARM.fk(HOME)[:2, 3])
    assert reach * peak(slow, 1) == pytest.approx(0.1, rel=0.01)
    assert not probe.set_parameters("trajectory_node", speed_scale=0.5)
    speeds = [peak(planned(probe, goal, max_velocity_scaling_factor=f), 1) for f in (0.2, 0.8)]
    assert not probe.set_parameters("trajectory_node", speed_scale=1.0)
    assert speeds == pytest.approx([0.2 * SPEED, 0.5 * SPEED], rel=0.01)


def test_planner_ids(probe):
    q = HOME + 0.5 * TURN
    goal, ends = at_joints(NAMES, q), ARM.fk([HOME, q])[:, :3, 3]
    for name in ("minimum_snap", "RRTConnectkConfigDefault"):
        assert planned(probe, goal, planner_id=name)(0.0, 2) == pytest.approx(0, abs=1e-6)
    ramp = planned(probe, goal, planner_id="constant_acceleration")
    assert ramp(1e-3, 2)[0] == pytest.approx(ACCELERATION, rel=0.01)
    line = planned(probe, at_pose(ARM.fk(q)), planner_id="line")
    points = ARM.fk(line(np.linspace(0, line.duration, 50)))[:, :3, 3]
    along = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    assert np.abs(np.cross(points - ends[0], along)).max() < 2e-4
    assert points[-1] == pytest.approx(ends[1], abs=1e-5)
    assert plan(probe, goal, planner_id="SPIRAL").error_code.val == Code.PLANNING_FAILED
    shown = probe.wait(lambda: probe.heard["display_planned_path"])[-1]
    assert shown.model_id == "industrial_arm" and shown.trajectory[0].joint_trajectory.points


def test_goals_of_every_kind(probe):
    def end(goal, **fields):
        move = planned(probe, goal, **fields)
        return move(move.duration)

    target, far = ARM.fk(HOME + 0.3), lie.pose((5, 0, 0))
    assert ARM.fk(end(at_pose(target, turn=None)))[:3, 3] == pytest.approx(target[:3, 3], abs=1e-3)
    assert ARM.fk(end(at_pose(target, radius=None)))[:3, :3] == pytest.approx(
        target[:3, :3], abs=2e-3
    )
    assert end([at_pose(far), at_joints(["joint_1"], [0.4])]) == pytest.approx([0.4, *HOME[1:]])
    beyond = lie.pose((1.1, 0, 0.4))  # its centre is out of reach, and part of it is not
    reached = ARM.fk(end(at_pose(beyond, radius=0.4, turn=None)))
    assert np.linalg.norm(reached[:3, 3] - beyond[:3, 3]) <= 0.4
    elsewhere = planned(probe, at_joints(NAMES, HOME), start_state=state(ARM, HOME + 0.2))
    assert elsewhere(0.0) == pytest.approx(HOME + 0.2)


def test_plans_that_are_refused(probe):
    def code(goal, **fields):
        answer = plan(probe, goal, **fields)
        assert not answer.trajectory.joint_trajectory.points
        return answer.error_code.val

    q, tool = HOME + 0.8 * TURN, ARM.fk(HOME)
    goal = at_joints(NAMES, q)
    assert code(at_pose(lie.pose((5, 0, 0)))) == Code.NO_IK_SOLUTION
    assert code([]) == code(at_joints(NAMES, HOME + 50)) == Code.INVALID_GOAL_CONSTRAINTS
    assert code(at_joints(NAMES, HOME * math.nan)) == Code.INVALID_GOAL_CONSTRAINTS
    assert code(goal, allowed_planning_time=1e-9) == Code.TIMED_OUT
    assert code(goal, max_velocity_scaling_factor=math.nan) == Code.FAILURE
    assert code(goal, path_constraints=at_pose(tool)) == Code.GOAL_VIOLATES_PATH_CONSTRAINTS
    assert code(goal, path_constraints=goal) == Code.START_STATE_VIOLATES_PATH_CONSTRAINTS

    # Two balls hold the ends of the swing, and not its middle.
    ends, other = at_pose(tool, radius=0.05, turn=None), at_pose(ARM.fk(q), radius=0.05, turn=None)
    region, second = (c.position_constraints[0].constraint_region for c in (ends, other))
    region.primitives.extend(second.primitives)
    region.primitive_poses.extend(second.primitive_poses)
    assert code(goal, path_constraints=ends) == Code.PLANNING_FAILED
    planned(probe, goal, path_constraints=at_joints(NAMES[1:], HOME[1:]))

    assert apply_scene(probe, scene_diff(box("crate", ARM.fk(HOME + 0.4 * TURN))))
    assert code(goal) == Code.PLANNING_FAILED
    assert not HAS_WORDS or "crate" in plan(probe, goal).error_code.message


def test_a_blocked_move_goes_to_another_solution_if_a_change_of_branch_is_allowed(probe):
    pose = ARM.fk([0.7, -0.5, 0.1, -0.6, -0.7, 0.1])
    assert apply_scene(probe, scene_diff(box("crate", lie.pose((0.44, 0.19, 1.07)))))
    assert not probe.set_parameters("moveit_bridge", allow_branch_change=False)
    assert plan(probe, at_pose(pose)).error_code.val == Code.PLANNING_FAILED
    assert not probe.set_parameters("moveit_bridge", allow_branch_change=True)
    move = planned(probe, at_pose(pose))
    assert ARM.fk(move(move.duration)) == pytest.approx(pose, abs=1e-5)


@pytest.mark.parametrize("excess", [0, 1])
def test_requests_at_and_past_the_stated_limits(probe, excess):
    def check(code, refusal, limit):
        assert code.val == (refusal if excess else Code.SUCCESS)
        assert not (excess and HAS_WORDS) or limit in code.message

    count, refusal = 200 + excess, Code.INVALID_GOAL_CONSTRAINTS
    check(plan(probe, at_joints(NAMES[:1] * count, [0.1] * count)).error_code, refusal, "200")
    check(plan(probe, [at_joints(NAMES, HOME + 0.1)] * count).error_code, refusal, "200")
    goal = at_pose(ARM.fk(HOME + 0.1))
    region = goal.position_constraints[0].constraint_region
    region.primitives, region.primitive_poses = (
        list(region.primitives) * count,
        list(region.primitive_poses) * count,
    )
    check(plan(probe, goal).error_code, refusal, "200")
    request = srv.GetPositionFK.Request(fk_link_names=["tool0"] * (1000 + excess))
    answer = probe.call(srv.GetPositionFK, "compute_fk", request)
    check(answer.error_code, Code.INVALID_LINK_NAME, "1000")
    assert len(answer.pose_stamped) == (0 if excess else 1000)


def test_cartesian_paths(probe):
    start = ARM.fk(HOME)
    goal = lie.pose((0, 0.3, 0)) @ start
    answer = cartesian(probe, [goal], max_step=0.004)
    rows = [point.positions for point in answer.solution.joint_trajectory.points]
    points = ARM.fk(rows)[:, :3, 3]
    assert answer.fraction == 1 and points[-1] == pytest.approx(goal[:3, 3], abs=1e-5)
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).max() <= 0.004 + 1e-6
    step = lie.pose((0.02, 0, 0))
    twice = curve(ARM, cartesian(probe, [step, step], frame="tool0").solution)
    assert ARM.fk(twice(twice.duration)) == pytest.approx(start @ step @ step, abs=1e-5)
    assert cartesian(probe, [goal], max_step=0.0).error_code.val == Code.FAILURE

    assert apply_scene(probe, scene_diff(box("crate", goal)))
    answer = cartesian(probe, [goal])
    assert answer.error_code.val == Code.SUCCESS and 0.3 < answer.fraction < 0.95
    part = curve(ARM, answer.solution)
    done = ARM.fk(part(part.duration))[1, 3] - start[1, 3]
    assert done == pytest.approx(0.3 * answer.fraction, abs=1e-3)
    assert validity(probe, part(part.duration)).valid
    assert cartesian(probe, [goal], avoid_collisions=False).fraction == 1


def test_plan_only_with_a_scene_of_its_own(graph, probe):
    request, options = (
        motion(at_joints(NAMES, HOME + 0.8 * TURN)),
        msg.PlanningOptions(plan_only=True),
    )
    result = graph.move.run(request=request, planning_options=options)
    assert (
        result.error_code.val == Code.SUCCESS and result.planned_trajectory.joint_trajectory.points
    )
    options.planning_scene_diff = scene_diff(box("crate", ARM.fk(HOME + 0.4 * TURN)))
    result = graph.move.run(request=request, planning_options=options)
    assert result.error_code.val == Code.PLANNING_FAILED
    assert names_in(probe) == {"floor"} and probe.joints(ARM) == pytest.approx(HOME, abs=1e-5)
