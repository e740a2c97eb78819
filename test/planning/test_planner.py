import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.arms import BUNDLED, load, random_configurations
from support.curves import assert_within, sample_times, usage

from robotic_arm_ik import IKSolver, InputError, Limits, Planner, lie, minimum_snap

PROFILES = ["minimum_snap", "constant_acceleration", "time_optimal"]


@pytest.fixture(scope="module")
def arm():
    return load("industrial_arm")


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("name", BUNDLED)
def test_to_pose_ends_there_on_a_straight_line_at_the_limits(name, profile):
    arm = load(name)
    planner, target = Planner(arm, profile=profile), arm.fk(arm.home + 0.3)
    plan = planner.to_pose(target, start=arm.home)
    move = plan.trajectory
    assert (plan.success, plan.status, plan.fraction) == (True, "solved", 1)
    assert arm.fk(move(move.duration)) == pytest.approx(target, abs=1e-5)
    assert np.linalg.matrix_rank(move(sample_times(move)) - arm.home, tol=1e-9) == 1
    assert 0.99 < usage(move, arm.limits).max() < 1 + 1e-9


def test_a_goal_that_cannot_be_met_is_a_status(arm):
    far = Planner(arm).to_pose(lie.pose([5, 0, 0]), arm.home)
    assert (far.success, far.status, far.trajectory) == (False, "out_of_reach", None)
    beyond = Planner(arm).to_joints([0, 9, 0, 0, 0, 0], arm.home)
    assert beyond.status == "joint_limit" and "joint_2 at 9" in beyond.message


def test_a_small_arm_says_how_far_its_orientation_is_off():
    arm = load("desk_arm")
    plan = Planner(arm).to_pose(lie.pose([0.25, 0, 0.1], rpy=[np.pi, 0, 0.6]), arm.home)
    assert plan.success and "orientation is" in plan.message


@pytest.mark.parametrize("profile", PROFILES)
def test_the_speed_scale_stretches_time(arm, profile):
    full, slow = (
        Planner(arm, profile=profile, speed_scale=scale).to_joints(arm.home + 1, arm.home)
        for scale in (1, 0.25)
    )
    assert slow.trajectory.duration == pytest.approx(4 * full.trajectory.duration)


def test_given_limits_leave_the_others_in_force(arm):
    limits = Planner(arm, limits=Limits(velocity=0.5, upper=[0.1, 99, 99, 99, 99, 99])).limits
    assert (limits.velocity == 0.5).all() and (limits.acceleration == arm.limits.acceleration).all()
    assert limits.upper.tolist() == [0.1, *arm.limits.upper[1:]]


def test_constant_acceleration_says_that_it_cannot_honour_jerk(arm):
    planner = Planner(arm, limits=Limits(jerk=5), profile="constant_acceleration")
    assert "cannot honour the jerk" in planner.to_joints(arm.home + 0.1, arm.home).message


@pytest.mark.parametrize("profile", PROFILES)
def test_through_waypoints(arm, profile):
    planner, waypoints = Planner(arm, profile=profile), random_configurations(arm, 3)
    for times in (None, [20, 40, 60]):
        move = planner.through(waypoints, arm.home, times).trajectory
        assert move(move.times) == pytest.approx(np.vstack((arm.home, waypoints)))
        assert_within(move, arm.limits)
    assert move.times.tolist() == [0, 20, 40, 60]
    hasty = planner.through(waypoints, arm.home, [0.1, 0.2, 9])
    assert hasty.status == "too_fast" and "of joint_" in hasty.message


def test_a_waypoint_at_time_zero_must_be_the_start(arm):
    planner, goal = Planner(arm), arm.home + 0.2
    near = planner.through([arm.home + 1e-3, goal], arm.home, [0, 2])
    assert near.trajectory(0) == pytest.approx(arm.home)
    assert planner.through([arm.home + 0.1, goal], arm.home, [0, 2]).status == "start_mismatch"


@pytest.mark.parametrize("profile", PROFILES)
def test_a_start_outside_a_limit_moves_inward(arm, profile):
    planner, start = Planner(arm, profile=profile), arm.home
    start[1] = arm.limits.upper[1] + 0.02
    plan = planner.through([start, arm.home + 0.5, arm.home], start)
    assert plan.trajectory(sample_times(plan.trajectory))[:, 1].max() <= start[1] + 1e-9
    assert planner.check(plan.trajectory).success
    assert planner.to_joints(start, start).status == "joint_limit"


def test_check_judges_a_given_curve(arm):
    planner, ends = Planner(arm), [arm.home, arm.home + 0.5]
    assert planner.check(minimum_snap(ends, times=[0, 5])).success
    assert planner.check(minimum_snap(ends, times=[0, 0.1])).status == "too_fast"


def test_threads_and_pickles_give_the_same_plans(arm):
    planner, targets = Planner(arm), arm.fk(random_configurations(arm, 8))
    planner.warm_up()

    def durations(planner, run=map):
        return list(run(lambda pose: planner.to_pose(pose, arm.home).trajectory.duration, targets))

    with ThreadPoolExecutor(2) as pool:
        assert durations(planner, pool.map) == durations(pickle.loads(pickle.dumps(planner)))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda arm: Planner("cobot"), "must be an Arm"),
        (lambda arm: Planner(arm, profile="minimum_jerk"), "minimum_snap"),
        (lambda arm: Planner(arm, speed_scale=0), "speed_scale"),
        (lambda arm: Planner(arm, speed_scale=1.5), "speed_scale"),
        (lambda arm: Planner(arm, solver=IKSolver(load("desk_arm"))), "solver must be one for"),
        (lambda arm: Planner(arm).to_joints([0] * 5, arm.home), "shape"),
        (lambda arm: Planner(arm).to_joints(arm.home, [np.nan] * 6), "finite"),
        (lambda arm: Planner(arm).to_pose(2 * np.eye(4), arm.home), "rigid"),
        (lambda arm: Planner(arm).through([arm.home], arm.home, [1e6]), "the limit is 86400"),
        (lambda arm: Planner(arm).through(np.zeros((10_001, 6)), arm.home), "the limit is 10000"),
        (lambda arm: Planner(arm).along([lie.pose([1e300, 0, 0])], arm.home), "the limit is"),
        (lambda arm: Planner(arm).along(arm.fk([arm.home, -arm.home] * 2000), arm.home), "split"),
        (lambda arm: Planner(arm).along(np.zeros((0, 4, 4)), arm.home), "empty"),
        (lambda arm: Planner(arm).along([np.eye(4)], arm.home, "arc"), "line, screw"),
        (lambda arm: Planner(arm).along([np.eye(4)], arm.home, speed=0), "speed"),
        (lambda arm: Planner(arm).brake(minimum_snap([0, 1], times=[0, 1])), "1 joints"),
    ],
)
def test_bad_input_is_named(arm, call, words):
    with pytest.raises(InputError, match=words):
        call(arm)
