import numpy as np
import pytest
from scipy.spatial import cKDTree
from support.arms import load, random_configurations
from support.curves import as_controlled, assert_continues, assert_within, usage

from robotic_arm_ik import Limits, Planner, minimum_snap

CONTINUOUS = {"minimum_snap": 4, "constant_acceleration": 2}
SETTINGS = [("minimum_snap", None), ("minimum_snap", 30), ("constant_acceleration", None)]


def planner_for(profile, jerk=None, **options):
    return Planner(load("industrial_arm"), profile=profile, limits=Limits(jerk=jerk), **options)


def goals(planner, count, seed):
    """Many of their joints are right at a limit."""
    limits = planner.limits
    return (1.3 * random_configurations(planner.arm, count, seed)).clip(limits.lower, limits.upper)


def running_moves(planner, count):
    rng = np.random.default_rng(0)
    for seed in range(count):
        start, *waypoints = goals(planner, 2 + 2 * (seed % 2), seed)
        move = planner.through(waypoints, start).trajectory
        yield move.between(rng.uniform(0, move.duration), move.duration)


@pytest.mark.compiled
@pytest.mark.parametrize(("profile", "jerk"), SETTINGS)
@pytest.mark.parametrize("waypoints", [1, 3])
def test_a_replan_from_any_point_succeeds_and_so_does_the_next(profile, jerk, waypoints):
    planner, rng = planner_for(profile, jerk), np.random.default_rng(1)
    for seed, old in enumerate(running_moves(planner, 30 // waypoints)):
        for turn in range(3):
            stops = goals(planner, waypoints, [seed, turn])
            new = planner.through(stops, old).trajectory
            assert new(new.times[1:]) == pytest.approx(stops, abs=1e-8)
            assert_continues(new, old, CONTINUOUS[profile])
            assert_within(new, planner.limits)
            assert_within(as_controlled(new, planner.limits), planner.limits, slack=1e-4)
            old = new.between(rng.uniform(0, new.duration), new.duration)


@pytest.mark.compiled
@pytest.mark.parametrize(("profile", "jerk"), SETTINGS)
def test_braking_keeps_the_limits_and_the_path(profile, jerk):
    planner, shares = planner_for(profile, jerk), []
    for old in running_moves(planner, 30):
        stop = planner.brake(old)
        assert_continues(stop, old, CONTINUOUS[profile])
        assert_within(stop, planner.limits)
        path = old(np.linspace(0, min(stop.duration, old.duration), 20_000))
        gap = np.linalg.norm(np.diff(path, axis=0), axis=1).max()
        assert cKDTree(path).query(stop(np.linspace(0, stop.duration, 200)))[0].max() < gap + 1e-6
        shares.append(stop.duration / (planner.limits.velocity / planner.limits.acceleration).max())
    assert np.median(shares) < 2.5


def test_constant_acceleration_brakes_in_the_least_time():
    planner = planner_for("constant_acceleration")
    move = planner.to_joints(planner.arm.home + 1, planner.arm.home).trajectory
    least = (abs(move(0.2, 1)) / planner.limits.acceleration).max()
    assert planner.brake(move.between(0.2, move.duration)).duration == pytest.approx(least)


def test_braking_at_rest_holds_and_a_move_that_ends_in_motion_is_finished():
    planner = planner_for("minimum_snap")
    home = planner.arm.home
    assert planner.brake(home).duration == 0
    unfinished = minimum_snap(
        [home, home + 0.01], times=[0, 0.01], start=np.ones(6), end=np.ones(6)
    )
    stop = planner.brake(unfinished)
    assert_continues(stop, unfinished, 4)
    assert_within(stop, planner.limits)


@pytest.mark.compiled
@pytest.mark.parametrize("before", CONTINUOUS)
@pytest.mark.parametrize("now", CONTINUOUS)
@pytest.mark.parametrize(("old_scale", "scale"), [(1, 0.1), (0.2, 1), (1, 1)])
def test_a_replan_survives_a_change_of_settings(before, now, old_scale, scale):
    planner, full = planner_for(now, speed_scale=scale), planner_for(now).limits
    for seed, old in enumerate(running_moves(planner_for(before, speed_scale=old_scale), 8)):
        new = planner.to_joints(goals(planner, 1, seed + 99)[0], old).trajectory
        assert_continues(new, old, 2)
        assert_within(new, full)
        settled = min(planner.brake(old).duration, new.duration)
        assert_within(new.between(settled, new.duration), planner.limits)


@pytest.mark.compiled
@pytest.mark.parametrize(("profile", "jerk"), SETTINGS)
def test_streamed_targets_are_followed_without_stop_and_go(profile, jerk):
    planner = planner_for(profile, jerk)
    home, rates = planner.arm.home, np.linspace(0.1, 0.3, 6)
    move, speeds = planner.brake(home), []
    for tick in range(300):
        old = move.between(0.01, max(move.duration, 0.01))
        new = planner.to_joints(home + rates * tick / 100, old).trajectory
        assert (
            usage(
                as_controlled(move.between(0, 0.01).then(new), planner.limits), planner.limits
            ).max()
            < 1.001
        )
        move = new
        speeds.append(move(0, 1) / rates)
    assert np.array(speeds[150:]) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("profile", CONTINUOUS)
def test_the_same_goal_again_costs_no_time(profile):
    planner = planner_for(profile)
    goal = planner.arm.home + 1
    move = planner.to_joints(goal, planner.arm.home).trajectory
    for t in np.linspace(0, move.duration, 12):
        again = planner.to_joints(goal, move.between(t, move.duration)).trajectory
        assert again.duration <= move.duration - t + 0.005


def test_during_a_move_ik_is_seeded_from_its_goal():
    planner = planner_for("minimum_snap")
    arm = planner.arm
    flipped = np.add(arm.home, [0, 0, 0, 3.0, -2 * arm.home[4], -3.0])
    move = planner.to_joints(flipped, arm.home).trajectory
    new = planner.to_pose(arm.fk(flipped), move.between(0.05, move.duration)).trajectory
    assert new(new.duration) == pytest.approx(flipped, abs=1e-5)


@pytest.mark.parametrize("profile", CONTINUOUS)
def test_given_times_and_tool_paths_brake_first(profile):
    planner = planner_for(profile)
    home = planner.arm.home
    move = planner.to_joints(home + 0.5, home).trajectory
    old = move.between(0.15, move.duration)
    timed = planner.through([home], old, times=[3]).trajectory
    assert timed.duration == pytest.approx(planner.brake(old).duration + 3)
    for new in (timed, planner.along([planner.arm.fk(home)], old).trajectory):
        assert_continues(new, old, CONTINUOUS[profile])
        assert new(new.duration) == pytest.approx(home, abs=1e-5)
