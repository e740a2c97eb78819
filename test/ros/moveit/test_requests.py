"""In place of move_group, request by request, with an SRDF and a joint_limits.yaml."""

import math
import os
import re
import time
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import msg, srv
from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from shape_msgs.msg import Mesh, MeshTriangle, Plane, SolidPrimitive
from std_msgs.msg import Header
from std_srvs.srv import Empty
from support.arms import load
from support.graph import Probe, Processes, positions_of
from support.moveit import (
    Action,
    Code,
    apply_scene,
    at_joints,
    at_pose,
    box,
    curve,
    get_scene,
    ik_request,
    octomap_diff,
    path,
    peak,
    scene_diff,
    spoilt,
    state,
    usual_requests,
)
from support.octomaps import new_tree, occupied_voxels, read_tree
from trajectory_msgs.msg import JointTrajectory

from robotic_arm_ik import lie
from robotic_arm_ik.ros.conversions.messages import from_pose, from_trajectory, to_pose
from robotic_arm_ik.trajectory.limit_check import first_violation
from robotic_arm_ik.trajectory.points import interpolate

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
HOME, NAMES, TURN = ARM.home, ARM.joint_names, np.eye(6)[0]
SPEED, ACCELERATION, FLOOR = 3.0, 40.0, -0.01
HAS_WORDS = hasattr(Code, "message")  # not in Humble
SRDF = """<robot name="industrial_arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="tip" value="tool0"/>
  <group name="arm"><chain base_link="base_link" tip_link="${tip}"/></group>
  <group name="wrist"><joint name="joint_4"/><joint name="joint_5"/><joint name="joint_6"/></group>
  <group name="apart"><joint name="joint_1"/><joint name="joint_5"/></group>
  <disable_collisions link1="base_link" link2="link_3"/>
</robot>"""


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder, namespace = tmp_path_factory.mktemp("config"), f"requests_{os.getpid()}"
    (folder / "arm.srdf.xacro").write_text(SRDF)
    rates = f"{{max_velocity: {SPEED}, max_acceleration: {ACCELERATION}}}"
    limits = "joint_limits:\n" + "".join(f"  {name}: {rates}\n" for name in NAMES)
    (folder / "joint_limits.yaml").write_text(limits)
    with Processes() as processes, Probe(namespace) as probe:
        processes.start_graph(
            moveit="true",
            namespace=namespace,
            srdf=folder / "arm.srdf.xacro",
            joint_limits=folder / "joint_limits.yaml",
            floor_height=FLOOR,
        )
        commands = probe.listen(JointTrajectory, "joint_trajectory")
        probe.listen(msg.DisplayTrajectory, "display_planned_path")
        processes.wait_ready()
        move = Action(probe, MoveGroup, "move_action")
        execute = Action(probe, ExecuteTrajectory, "execute_trajectory")
        probe.until_connected(ARM)
        yield SimpleNamespace(probe=probe, move=move, execute=execute, commands=commands)
        # Whatever the tests sent, every command kept the limits.
        limits = ARM.limits.replace(velocity=1.002 * SPEED, acceleration=1.002 * ACCELERATION)
        for command in commands:
            assert (
                first_violation(interpolate(from_trajectory(command).points(NAMES)), limits) is None
            )


@pytest.fixture
def probe(graph):
    probe = graph.probe
    if abs(probe.joints(ARM) - HOME).max() > 1e-6:
        assert probe.outcome(probe.send_joints(ARM, HOME)).success
    yield probe
    assert apply_scene(probe, msg.PlanningScene())


def motion(goal, **fields):
    goals = goal if isinstance(goal, list) else [goal]
    usual = {"group_name": "arm", "goal_constraints": goals, "planner_id": "minimum_snap"}
    return msg.MotionPlanRequest(**{**usual, **fields})


def plan(probe, goal, **fields):
    request = srv.GetMotionPlan.Request(motion_plan_request=motion(goal, **fields))
    return probe.call(srv.GetMotionPlan, "plan_kinematic_path", request).motion_plan_response


def planned(probe, goal, **fields):
    answer = plan(probe, goal, **fields)
    assert answer.error_code.val == Code.SUCCESS, answer.error_code
    return curve(ARM, answer.trajectory)


def cartesian(probe, poses, frame="", **fields):
    fields = {"group_name": "arm", "max_step": 0.01, "avoid_collisions": True, **fields}
    request = srv.GetCartesianPath.Request(
        header=Header(frame_id=frame), waypoints=list(map(to_pose, poses)), **fields
    )
    return probe.call(srv.GetCartesianPath, "compute_cartesian_path", request)


def ik(probe, pose, **fields):
    answer = probe.call(srv.GetPositionIK, "compute_ik", ik_request(pose, **fields))
    return answer.error_code.val, positions_of(ARM, answer.solution.joint_state)


def fk(probe, links, frame="", **fields):
    request = srv.GetPositionFK.Request(
        header=Header(frame_id=frame), fk_link_names=links, **fields
    )
    answer = probe.call(srv.GetPositionFK, "compute_fk", request)
    return answer.error_code.val, [from_pose(placed.pose) for placed in answer.pose_stamped]


def validity(probe, q, **fields):
    request = srv.GetStateValidity.Request(robot_state=state(ARM, q), **fields)
    return probe.call(srv.GetStateValidity, "check_state_validity", request)


def names_in(probe):
    scene = get_scene(probe, msg.PlanningSceneComponents.WORLD_OBJECT_NAMES)
    return {item.id for item in scene.world.collision_objects}


def test_ik_follows_seeds_constraints_and_collisions(probe):
    q = HOME + 0.3
    flipped, target = q * [1, 1, 1, 1, -1, 1] - [0, 0, 0, np.pi, 0, np.pi], ARM.fk(q)
    assert ik(probe, target)[1] == pytest.approx(q, abs=1e-5)
    assert ik(probe, target, robot_state=state(ARM, flipped))[1] == pytest.approx(flipped, abs=1e-5)
    wrist = at_joints(["joint_5"], [flipped[4]], 0.1)
    assert ik(probe, target, constraints=wrist)[1][4] == pytest.approx(flipped[4], abs=1e-5)
    relative = lie.inverse(ARM.fk(HOME)) @ target
    assert ik(probe, relative, frame="tool0")[1] == pytest.approx(q, abs=1e-4)
    bent = HOME + np.array([0, 0, 0, 0.2, 0.3, 0.1])
    assert ik(probe, ARM.fk(bent), group="wrist", ik_link_name="tool0")[1] == pytest.approx(
        bent, abs=1e-4
    )

    assert apply_scene(probe, scene_diff(box("crate", target)))
    assert ik(probe, target)[0] == Code.SUCCESS
    assert ik(probe, target, avoid_collisions=True)[0] == Code.NO_IK_SOLUTION


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"group": "leg"}, Code.INVALID_GROUP_NAME),
        ({"group": "apart"}, Code.INVALID_GROUP_NAME),
        ({"ik_link_name": "toe"}, Code.INVALID_LINK_NAME),
        ({"ik_link_name": "link_2"}, Code.INVALID_LINK_NAME),
        ({"frame": "moon"}, Code.FRAME_TRANSFORM_FAILURE),
        ({"robot_state": state(ARM, HOME * math.nan)}, Code.INVALID_ROBOT_STATE),
        ({"robot_state": state(ARM, HOME[:3])}, Code.INVALID_ROBOT_STATE),
        ({"constraints": at_joints(["joint_1"], [1.0])}, Code.NO_IK_SOLUTION),
        (
            {"constraints": msg.Constraints(visibility_constraints=[msg.VisibilityConstraint()])},
            Code.INVALID_GOAL_CONSTRAINTS,
        ),
    ],
)
def test_ik_refusals(probe, fields, code):
    assert ik(probe, ARM.fk(HOME), **fields)[0] == code


def test_compute_fk_gives_the_poses_of_links(probe):
    q = HOME + 0.4
    links = ARM.robot.link_poses(dict(zip(NAMES, q)))
    code, poses = fk(probe, ["tool0", "link_3"], "link_1", robot_state=state(ARM, q))
    assert code == Code.SUCCESS
    expected = [np.linalg.inv(links["link_1"]) @ links[name] for name in ("tool0", "link_3")]
    assert np.array(poses) == pytest.approx(np.array(expected))
    assert fk(probe, ["tool0"])[1][0] == pytest.approx(ARM.fk(HOME), abs=1e-5)
    assert fk(probe, [])[0] == fk(probe, ["tool0", "toe"])[0] == Code.INVALID_LINK_NAME
    assert fk(probe, ["tool0"], "moon")[0] == Code.FRAME_TRANSFORM_FAILURE


def test_validity_gives_contacts_and_constraint_results(probe):
    assert validity(probe, HOME).valid
    assert not validity(probe, HOME, group_name="leg").valid
    answer = validity(probe, HOME, constraints=at_joints(NAMES[:2], HOME[:2] + np.array([0, 0.5])))
    assert not answer.valid and [part.result for part in answer.constraint_result] == [True, False]
    assert answer.constraint_result[1].distance == pytest.approx(0.5)
    assert apply_scene(probe, scene_diff(box("crate", ARM.fk(HOME))))
    answer = validity(probe, HOME, group_name="arm")
    contact = answer.contacts[0]
    assert not answer.valid and contact.depth > 0
    assert (contact.contact_body_2, contact.body_type_2) == ("crate", contact.WORLD_OBJECT)
    assert contact.position.z == pytest.approx(ARM.fk(HOME)[2, 3], abs=0.06)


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


def test_a_scene_is_changed_whole_or_not_at_all(probe):
    away = lie.pose((2, 0, 1))
    assert apply_scene(probe, scene_diff(box("kept", away)))
    octomap = scene_diff(box("new", away))
    octomap.world.octomap.octomap.data = [1, 2]
    prism = box("prism", away)
    prism.primitives[0].type = SolidPrimitive.PRISM
    for bad in (
        octomap,
        scene_diff(box("new", away), prism),
        scene_diff(box("new", away), box("lost", away, frame="moon")),
        scene_diff(box("new", away), box("nan", away, size=math.nan)),
        scene_diff(box("new", away), box("link_1", away)),
        scene_diff(box("new", away), link_scale=[msg.LinkScale(link_name="link_1", scale=2.0)]),
        scene_diff(box("lost", away, frame="moon"), is_diff=False),
    ):
        assert not apply_scene(probe, bad)
        assert names_in(probe) == {"floor", "kept"}

    world = msg.PlanningSceneWorld(collision_objects=[box("only", away)])
    probe.publisher(msg.PlanningSceneWorld, "planning_scene_world").publish(world)
    probe.wait(lambda: names_in(probe) == {"floor", "only"})
    everything = msg.CollisionObject(operation=msg.CollisionObject.REMOVE)
    probe.publisher(msg.PlanningScene, "planning_scene").publish(scene_diff(everything))
    probe.wait(lambda: names_in(probe) == {"floor"})


def test_shapes_subframes_and_a_round_trip(probe):
    tool, turned = ARM.fk(HOME), HOME + 0.6 * TURN
    corners = [to_pose(lie.pose(0.1 * row)).position for row in np.vstack([np.eye(3), -np.ones(3)])]
    faces = [MeshTriangle(vertex_indices=f) for f in ([0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0])]
    rock = msg.CollisionObject(
        id="rock", pose=to_pose(ARM.fk(turned)), meshes=[Mesh(vertices=corners, triangles=faces)]
    )
    ceiling = msg.CollisionObject(id="ceiling", planes=[Plane(coef=[0.0, 0.0, 2.0, -2.4])])
    point = lie.pose((0, 0, 0.1))
    pen = box(
        "pen", np.eye(4), 0.02, "tool0", subframe_names=["nib"], subframe_poses=[to_pose(point)]
    )
    held = msg.AttachedCollisionObject(link_name="tool0", object=pen, touch_links=["link_6"])
    assert apply_scene(probe, scene_diff(rock, ceiling, held=[held]))
    upright = np.array([0, 0, -np.pi / 2, 0, 0, 0])

    for _ in range(2):
        assert validity(probe, HOME).valid
        assert "rock" in {c.contact_body_2 for c in validity(probe, turned).contacts}
        assert "ceiling" in {c.contact_body_2 for c in validity(probe, upright).contacts}
        assert fk(probe, ["pen/nib"])[1][0] == pytest.approx(tool @ point, abs=1e-5)
        assert ik(probe, ARM.fk(HOME + 0.1) @ point, ik_link_name="pen/nib")[1] == pytest.approx(
            HOME + 0.1, abs=1e-4
        )
        assert apply_scene(probe, get_scene(probe))

    more = box("rock", tool, operation=msg.CollisionObject.APPEND)
    assert apply_scene(probe, scene_diff(more))
    assert not validity(probe, HOME).valid and not validity(probe, turned).valid
    matrix = get_scene(probe).allowed_collision_matrix
    row = matrix.entry_values[matrix.entry_names.index("base_link")].enabled
    assert row[matrix.entry_names.index("link_3")] and not row[matrix.entry_names.index("link_4")]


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


@pytest.mark.parametrize("binary", [False, True])
def test_an_octomap_is_solid_is_given_back_and_is_cleared(probe, binary):
    spot = ARM.fk(HOME + TURN)
    points = np.random.default_rng(0).uniform(-0.05, 0.05, (200, 3))
    assert apply_scene(probe, octomap_diff(points, 0.02, binary, spot))
    assert apply_scene(probe, scene_diff())
    assert "<octomap>" in probe.outcome(probe.send_joints(ARM, HOME + TURN)).message
    world = get_scene(probe).world
    assert [item.id for item in world.collision_objects] == ["floor"]
    assert from_pose(world.octomap.origin) == pytest.approx(spot)
    given = read_tree(world.octomap.octomap.data, world.octomap.octomap.resolution)
    assert occupied_voxels(given) == occupied_voxels(new_tree(0.02, points))
    probe.call(Empty, "clear_octomap", Empty.Request())
    assert not get_scene(probe).world.octomap.octomap.data
    assert probe.outcome(probe.send_joints(ARM, HOME + TURN)).success
