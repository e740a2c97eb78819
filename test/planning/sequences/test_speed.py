import numpy as np
import pytest
from support.arms import load
from support.sequences import (
    assert_playable,
    assert_speeds_are_held,
    down,
    square,
    tool_positions,
    tool_speeds,
)

from robotic_arm_ik import Limits, Planner
from robotic_arm_ik.planning import MoveC, MoveJ, MoveL

pytestmark = pytest.mark.compiled


@pytest.mark.parametrize("name", ["industrial_arm", "cobot"])
@pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration", "time_optimal"])
@pytest.mark.parametrize("speed", [0.001, 0.08])
def test_the_speed_is_held_through_lines_arcs_and_blends(name, profile, speed):
    arm, options = load(name), {"speed": speed, "blend": 0.015}
    planner = Planner(arm, profile=profile)
    moves = [*square(**options), MoveC((0.45, -0.05, 0.3), down(0.5, -0.1, yaw=0.4), **options)]
    moves.append(MoveL(down(0.6, -0.1, 0.35), **options))
    plan = planner.sequence(moves, planner.solver.solve(down(0.5, 0)).q)
    assert_playable(planner, plan)
    assert (plan.message, plan.slowdowns) == ("", ())
    times = np.linspace(0.15, plan.trajectory.duration - 0.15, 4000)
    assert tool_speeds(arm, plan.trajectory, times) == pytest.approx(speed, rel=0.02)


def test_the_speed_is_held_under_a_jerk_limit_and_a_speed_scale(arm, start):
    for planner in Planner(arm, limits=Limits(jerk=200)), Planner(arm, speed_scale=0.5):
        plan = planner.sequence(square(speed=0.08, blend=0.03), start)
        assert_playable(planner, plan)
        times = np.linspace(0.3, plan.trajectory.duration - 0.3, 2000)
        assert tool_speeds(arm, plan.trajectory, times) == pytest.approx(0.08, rel=0.02)


def test_each_move_has_its_own_speed_outside_the_blends(arm, planner, start):
    speeds = 0.2, 0.02, 0.1
    ends = down(0.6, 0), down(0.7, 0), down(0.7, 0.1)
    moves = [MoveL(end, speed=speed, blend=0.02) for end, speed in zip(ends, speeds)]
    plan = planner.sequence(moves, start)
    assert plan.slowdowns == ()
    assert_speeds_are_held(arm, plan, moves)
    middles = plan.step_ends - np.diff(plan.step_ends, prepend=0) / 2
    assert tool_speeds(arm, plan.trajectory, middles) == pytest.approx(speeds, rel=0.005)


def test_the_plan_says_where_and_by_how_much_a_tight_corner_slows(arm, planner, start):
    moves = [MoveL(down(0.7, 0), speed=0.4, blend=0.005), MoveL(down(0.7, 0.2), speed=0.4)]
    plan = planner.sequence(moves, start)
    assert_speeds_are_held(arm, plan, moves)
    (slowdown,) = plan.slowdowns
    speeds = tool_speeds(arm, plan.trajectory, np.linspace(slowdown.start, slowdown.end, 500))
    assert slowdown.speed == pytest.approx(speeds.min(), rel=0.03)
    assert speeds[[0, -1]] == pytest.approx(0.4, rel=0.02)
    assert np.linalg.norm(slowdown.pose[:3, 3] - (0.7, 0, 0.3)) < 0.015
    share = 100 * (1 - slowdown.speed / 0.4)
    assert f"(MoveL): the joints slow the tool by {share:.0f}%, to " in plan.message
    # It is no slower than it must be: some joint is near its limit in the corner.
    times = plan.step_ends[0] + np.linspace(-0.03, 0.03, 100)
    assert (abs(plan.trajectory(times, 2)) / arm.limits.acceleration).max() > 0.9


def test_a_velocity_limit_and_a_short_move_are_named_too(arm, start):
    slow = Planner(arm, limits=Limits(velocity=0.3))
    plan = slow.sequence([MoveJ(start), MoveL(down(0.5, 0.3), speed=0.3)], start)
    (slowdown,) = plan.slowdowns
    times = np.linspace(0.2, plan.trajectory.duration - 0.2, 500)
    assert slowdown.step == 1
    assert slowdown.speed == pytest.approx(tool_speeds(arm, plan.trajectory, times).min(), rel=0.02)

    plan = Planner(arm).sequence([MoveL(down(0.55, 0), speed=1.0)], start)
    best = tool_speeds(arm, plan.trajectory, np.linspace(0, plan.trajectory.duration, 500)).max()
    assert plan.slowdowns[0].speed == pytest.approx(best, rel=0.15)


def test_a_thousand_blended_lines_fit_in_one_message(arm, planner, start):
    plan = planner.sequence(square(speed=0.08, blend=0.01) * 250, start)
    assert_playable(planner, plan)
    laps = tool_positions(arm, plan.trajectory, plan.step_ends[:-4]).reshape(-1, 4, 3)
    assert abs(laps - laps[0]).max() < 1e-5
    times = np.linspace(plan.step_ends[-5], plan.step_ends[-2], 500)
    assert tool_speeds(arm, plan.trajectory, times) == pytest.approx(0.08, rel=0.02)
