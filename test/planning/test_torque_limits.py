"""check_torque. Pinocchio judges each move, and the curve that a controller makes of it."""

import re

import numpy as np
import pytest
from support.arms import REAL_NAMES, load
from support.curves import as_controlled, assert_continues, assert_within
from support.torques import PinocchioTorques

from robotic_arm_ik import Arm, InputError, Limits, Planner, Trajectory, lie
from robotic_arm_ik.collision import Box, Scene, Sphere
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.planning import MoveJ, MoveL, Payload
from robotic_arm_ik.planning.external_trajectories import plan_external
from robotic_arm_ik.trajectory.points import controller_points

ARM, HEAVY, TOO_HEAVY = load("industrial_arm"), 20.0, 26.0
UPRIGHT = np.array([0, -0.2, -1.3, 0, 0.2, 0])
LEFT = np.array([-1.0, 0.9, -0.7, 0, 0.8, 0])
RIGHT = np.array([1.2, 0.3, -0.5, 0.5, 1.0, 1])
STRETCHED = np.array([0, 1.57, -1.57, 0, 0, 0])

profiles = pytest.mark.parametrize(
    "profile", ["minimum_snap", "constant_acceleration", "time_optimal"]
)
pytestmark = pytest.mark.compiled


@pytest.fixture(scope="module")
def judge():
    return PinocchioTorques(ARM, HEAVY)


def planners(profile="minimum_snap", scene=None, payload=HEAVY, **options):
    """One that does not check torque, and one that does."""
    return (
        Planner(ARM, scene, profile=profile, check_torque=checks, payload=payload, **options)
        for checks in (False, True)
    )


def assert_slowed_to_fit(judge, planner, free, move, smooth_orders=4):
    assert judge.peak(free, 2) > 1.01  # or the case would prove nothing
    assert 0.9 < judge.peak(move, 4) <= 1
    controlled = as_controlled(move, planner.limits)
    assert judge.peak(controlled, 2) <= 1
    assert_within(move, planner.limits)
    assert_within(controlled, planner.limits)
    orders = smooth_orders if planner.profile == "minimum_snap" else 2
    assert_continues(move, Trajectory.hold(free(0.0)), orders)


FROM_REST = {
    "joint": lambda planner: planner.to_joints(LEFT, RIGHT),
    "waypoints": lambda planner: planner.through([LEFT, STRETCHED, RIGHT], UPRIGHT),
    "no overshoot": lambda planner: planner.through([LEFT, STRETCHED], RIGHT, overshoot=False),
    "polyline": lambda planner: planner.retime([RIGHT, STRETCHED, LEFT], 0.1),
    "line": lambda planner: planner.along(ARM.fk(LEFT + np.array([0.3, 0.4, -0.2, 0, 0, 0])), LEFT),
    "sequence": lambda planner: planner.sequence(
        [MoveJ(LEFT, blend=0.1), MoveL(ARM.fk(LEFT + np.array([0.5, 0.4, -0.2, 0, 0, 0])))], RIGHT
    ),
}


@profiles
@pytest.mark.parametrize("kind", FROM_REST)
def test_every_kind_of_move_slows_to_the_effort_limits(judge, profile, kind):
    unchecked, planner = planners(profile)
    free, move = (FROM_REST[kind](each).trajectory for each in (unchecked, planner))
    assert_slowed_to_fit(judge, planner, free, move, 3 if kind == "sequence" else 4)
    assert move(move.duration) == pytest.approx(free(free.duration), abs=1e-9)
    if kind in ("joint", "waypoints", "no overshoot", "line"):
        assert move(move.times) == pytest.approx(free(free.times), abs=1e-4)


def test_a_jerk_limit_is_kept_too(judge):
    unchecked, planner = planners(limits=Limits(jerk=40))
    free, move = (FROM_REST["waypoints"](each).trajectory for each in (unchecked, planner))
    assert_slowed_to_fit(judge, planner, free, move)


@profiles
def test_a_detour_slows_and_can_be_joined(judge, profile):
    scene = Scene(ARM)
    scene.add("ball", Sphere(0.1), ARM.fk((LEFT + RIGHT) / 2))
    unchecked, planner = planners(profile, scene)
    free, plan = unchecked.plan(LEFT, RIGHT), planner.plan(LEFT, RIGHT)
    assert len(plan.path) > 2
    assert_slowed_to_fit(judge, planner, free.trajectory, plan.trajectory)
    rest = plan.trajectory.between(0.8 * plan.trajectory.duration, plan.trajectory.duration)
    back = planner.plan(RIGHT, rest).trajectory
    assert judge.peak(back, 4) <= 1 and unchecked.check(back)
    assert_continues(back, rest, 2)


@profiles
@pytest.mark.parametrize("share", [0.15, 0.5, 0.8])
def test_blends_and_stops_keep_the_effort_limits(judge, profile, share):
    _, planner = planners(profile)
    move = planner.through([STRETCHED, LEFT], RIGHT).trajectory
    rest = move.between(share * move.duration, move.duration)
    stop, blend = planner.brake(rest), planner.to_joints(UPRIGHT, rest).trajectory
    for each in (stop, blend):
        assert judge.peak(each, 4) <= 1
        assert_within(each, planner.limits)
        assert_continues(each, rest, 4 if profile == "minimum_snap" else 2)
    path = rest(np.linspace(0, rest.duration, 20_000))
    on_path = np.linalg.norm(path - stop(stop.duration), axis=1)
    assert on_path.min() < 1e-3 and (share > 0.5 or on_path.argmin() < 0.8 * len(path))


@profiles
def test_a_move_that_is_already_overloaded_still_stops_at_once(profile):
    unchecked, planner = planners(profile, payload=60.0)
    move = unchecked.to_joints(
        STRETCHED + np.array([2.5, 0, 0, 0, 0, 0]), STRETCHED - np.array([2.5, 0, 0, 0, 0, 0])
    )
    rest = move.trajectory.between(0.6, move.trajectory.duration)
    assert planner.brake(rest).duration == unchecked.brake(rest).duration < rest.duration / 2


@profiles
def test_a_move_is_slowed_only_where_it_needs_to_be(profile):
    unchecked, planner = planners(profile)
    wrist = np.eye(6)[5]
    waypoints = [UPRIGHT + 3 * wrist, UPRIGHT - 3 * wrist, UPRIGHT, UPRIGHT + wrist, STRETCHED]
    free, move = (each.through(waypoints, UPRIGHT).trajectory for each in (unchecked, planner))
    assert move.times[:3] == pytest.approx(free.times[:3], rel=0.006)
    assert move.duration > free.duration + 0.02


@profiles
def test_a_light_load_changes_nothing(profile):
    free, move = (FROM_REST["joint"](each).trajectory for each in planners(profile, payload=0.5))
    assert np.array_equal(move.coefficients, free.coefficients)


def test_a_sequence_holds_its_speed_under_load(judge):
    _, planner = planners()
    corners = [lie.pose(step) @ ARM.fk(LEFT) for step in ((0.1, 0, 0), (0.1, 0.2, 0))]
    moves = [MoveJ(LEFT), *(MoveL(pose, speed=0.1, blend=0.03) for pose in corners)]
    plan = planner.sequence(moves, RIGHT)
    move, times = plan.trajectory, np.linspace(plan.step_ends[0] + 0.4, plan.step_ends[2] - 0.4)
    speeds = [np.linalg.norm(ARM.twist(move(t), move(t, 1))[3:]) for t in times]
    assert speeds == pytest.approx(np.full(50, 0.1), rel=0.02) and 0.9 < judge.peak(move, 2) <= 1


@profiles
def test_a_pose_that_cannot_be_held_is_refused_by_joint(profile):
    _, planner = planners(profile, payload=TOO_HEAVY)
    holding = abs(PinocchioTorques(ARM, TOO_HEAVY).torques(STRETCHED, *np.zeros((2, 6))))
    joint = (holding / ARM.effort_limits).argmax()
    refusals = {
        "at the goal": planner.to_joints(STRETCHED, UPRIGHT),
        "at the start": planner.to_joints(STRETCHED, STRETCHED),
        "on the way": planner.through([STRETCHED, UPRIGHT], UPRIGHT),
    }
    for place, plan in refusals.items():
        assert (plan.status, plan.trajectory) == ("torque_limit", None)
        assert f"cannot hold the arm {place}" in plan.message
    assert refusals["at the goal"].message.startswith(ARM.joint_names[joint])
    assert f"gravity takes {holding[joint]:.4g} N·m" in refusals["at the goal"].message
    others = planner.plan(STRETCHED, UPRIGHT), planner.find_path(STRETCHED, UPRIGHT)
    assert [plan.status for plan in others] == ["torque_limit"] * 2
    in_steps = planner.sequence([MoveJ(UPRIGHT + 0.1), MoveJ(STRETCHED)], UPRIGHT)
    assert (in_steps.status, in_steps.failed_step) == ("torque_limit", 1)


def test_a_line_goes_as_far_as_the_load_can_be_held():
    _, planner = planners(payload=23.5)
    start = np.array([0, 0.5, 0.6, 0, 0.5, 0])
    plan = planner.along(ARM.fk([0, 1.4, -1.2, 0, 0.5, 0]), start, partial=True)
    assert plan.status == "torque_limit" and 0 < plan.fraction < 1
    assert 0.99 < PinocchioTorques(ARM, 23.5).peak(plan.trajectory, 2) <= 1


def test_given_times_are_refused_and_another_planners_are_stretched(judge):
    unchecked, planner = planners()
    free = FROM_REST["joint"](unchecked).trajectory
    for plan in (planner.check(free), planner.through([LEFT], RIGHT, times=[free.duration])):
        assert plan.status == "torque_limit"
        assert re.match(r"the torque of joint_\d reaches .* s, beyond its effort", plan.message)
    assert planner.through([LEFT], RIGHT, times=[3 * free.duration])
    stretched = plan_external(planner, controller_points(free, ARM.limits), RIGHT, 0.01)
    assert 0.99 < judge.peak(stretched.trajectory) <= 1


def test_a_held_object_brings_its_payload():
    scene, grip = Scene(ARM), lie.pose((0, 0, 0.1), rpy=(np.pi / 2, 0, 0))
    shelf = np.array([3.0, 1, 0, 0, 0, 0])  # out of the way
    load = Payload(11.0, centre=(0, 0.05, 0), inertia=(0.1, 0.3, 0.2))
    scene.add("part", Box((0.02, 0.02, 0.02)), ARM.fk(shelf) @ grip, payload=load)
    unchecked, planner = planners(scene=scene, payload=0.0)
    free = FROM_REST["waypoints"](unchecked).trajectory
    assert planner.check(free)

    scene.attach("part", ARM.tip, shelf)
    in_tool = PinocchioTorques(ARM, 11.0, (0, 0, 0.15), np.diag([0.1, 0.2, 0.3]))
    assert planner.check(free).status == "torque_limit"
    plan = FROM_REST["waypoints"](planner)
    assert plan and 0.99 < in_tool.peak(plan.trajectory) <= 1, plan.message

    scene.detach("part", shelf)
    assert planner.check(free) and scene.objects["part"].payload is load
    scene.attach("part", ARM.tip, shelf, payload=100)
    assert planner.to_joints(LEFT, LEFT).status == "torque_limit"


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        (r"<inertial>.*?</inertial>", "", "no <inertial>"),
        (r'effort="(150|20)"', 'effort="0"', "no effort limit, or one of 0, for joint_3, joint_6"),
        (r'effort="\d+"', 'effort="1"', "placeholders, since all are 1 "),
        (r'effort="\d+"', 'effort="1000"', "placeholders, since all are 1000"),
    ],
)
def test_a_urdf_without_real_figures_is_refused(pattern, replacement, words):
    arm = Arm(parse_robot(re.sub(pattern, replacement, ARM.robot.urdf, flags=re.DOTALL)))
    with pytest.raises(InputError, match=words):
        Planner(arm, check_torque=True)
    assert Planner(arm).to_joints(LEFT, RIGHT)


def test_joints_may_all_have_the_same_motor():
    arm = Arm(parse_robot(re.sub(r'effort="\d+"', 'effort="200"', ARM.robot.urdf)))
    assert Planner(arm, check_torque=True).to_joints(LEFT, RIGHT)


@pytest.mark.parametrize("name", REAL_NAMES)
def test_makers_urdfs_are_taken_or_refused(name):
    arm = load(name)
    if np.isfinite(arm.effort_limits).all() and np.ptp(arm.effort_limits):
        assert Planner(arm, check_torque=True).to_joints(arm.default_seed + 0.1, arm.default_seed)
    else:
        with pytest.raises(InputError, match=r"no <inertial>|placeholders"):
            Planner(arm, check_torque=True)
