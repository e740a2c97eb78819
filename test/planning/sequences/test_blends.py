import re
from itertools import product

import numpy as np
import pytest
from support.arms import ALL_NAMES, BUNDLED, load
from support.sequences import (
    assert_on_path,
    assert_playable,
    assert_speeds_are_held,
    down,
    random_moves,
    square,
    tool_positions,
    tool_speeds,
)

from robotic_arm_ik import Limits, Planner
from robotic_arm_ik.planning import MoveC, MoveJ, MoveL
from robotic_arm_ik.trajectory.limit_check import first_violation

pytestmark = pytest.mark.compiled


def move_to(kind, planner, start, before, pose, **options):
    if kind == "J":
        return MoveJ(planner.solver.solve(pose, start).q, **options)
    if kind == "L":
        return MoveL(pose, **options)
    return MoveC((before + pose)[:3, 3] / 2 + (0, 0, 0.02), pose, **options)


@pytest.mark.parametrize(("first", "second"), list(product("JLC", repeat=2)))
def test_any_two_kinds_blend_round_a_right_angle(arm, planner, start, first, second):
    poses = down(0.5, 0), down(0.7, 0), down(0.7, 0.2, yaw=0.5)
    moves = [
        move_to(first, planner, start, *poses[:2], blend=0.04),
        move_to(second, planner, start, *poses[1:]),
    ]
    plan = planner.sequence(moves, start)
    assert_playable(planner, plan)
    assert_on_path(arm, plan, moves, start)
    assert plan.message == ""
    assert np.allclose(arm.fk(plan.end), poses[2], atol=1e-6)
    times = np.linspace(0.15, plan.trajectory.duration - 0.15, 300)
    assert tool_speeds(arm, plan.trajectory, times).min() > 0.15
    cut = np.linalg.norm(tool_positions(arm, plan.trajectory, times) - (0.7, 0, 0.3), axis=1).min()
    assert 0.005 < cut < 0.02


def test_a_blend_between_lines_stays_in_their_plane(arm, planner, start):
    move = planner.sequence(square(blend=0.05), start).trajectory
    poses = arm.fk(move(np.linspace(0, move.duration, 1000)))
    assert abs(poses[:, 2, 3] - 0.3).max() < 1e-5
    assert abs(poses[:, :3, :3] - down(0, 0)[:3, :3]).max() < 1e-4


def test_wider_blends_are_quicker_and_none_is_a_stop(arm, planner, start):
    plans = [planner.sequence(square(blend=blend), start) for blend in (0.0, 0.02, 0.05)]
    durations = [plan.trajectory.duration for plan in plans]
    assert durations[0] > 1.15 * durations[1] > 1.3 * durations[2]
    stopping = plans[0]
    assert abs(stopping.trajectory(stopping.step_ends, 1)).max() < 1e-9
    reached = arm.fk(stopping.trajectory(stopping.step_ends))
    assert np.allclose(reached, [move.pose for move in square()], atol=1e-7)
    assert stopping.trajectory.times.tolist() == [0.0, *stopping.step_ends]


def test_radii_that_overlap_are_shrunk_with_a_note(arm, planner, start):
    moves = square()
    moves[:2] = MoveL(moves[0].pose, blend=0.09), MoveL(moves[1].pose, blend=0.03)
    plan = planner.sequence(moves, start)
    assert_playable(planner, plan)
    assert plan.message == (
        "step 1 (MoveL): the blend is shrunk from 0.09 to 0.07 m, "
        "since the moves are too short for it"
    )
    many = planner.sequence(square(blend=1.0) * 5, start)
    assert len(re.findall("shrunk from 1 to 0.05 m", many.message)) == 3
    assert many.message.endswith("; 16 more blends are shrunk")


def test_a_joint_move_is_too_short_for_its_blend(planner, start):
    plan = planner.sequence([MoveJ(start + 0.01, blend=0.2), MoveL(down(0.7, 0))], start)
    assert_playable(planner, plan)
    assert plan.message.startswith("step 1 (MoveJ): the blend is shrunk from 0.2 to 0.0")


def test_moves_that_go_nowhere_take_no_time_and_do_not_break_a_blend(arm, planner, start):
    corner, blend = down(0.6, 0), {"blend": 0.02}
    moves = [MoveL(down(0.5, 0), **blend), MoveL(corner, **blend), MoveL(corner, **blend)]
    moves += [MoveJ(corner, **blend), MoveL(down(0.6, 0.1), **blend), MoveL(down(0.6, 0.1))]
    plan = planner.sequence(moves, start)
    assert_playable(planner, plan)
    ends = plan.step_ends
    assert 0 == ends[0] < ends[1] == ends[2] == ends[3] < ends[4] == ends[5]
    assert ends[5] == plan.trajectory.duration
    assert tool_speeds(arm, plan.trajectory, ends[1:2]) > 0.1
    still = planner.sequence([MoveL(down(0.5, 0), **blend), MoveJ(start)], start)
    assert still.trajectory.duration == 0
    assert still.step_ends.tolist() == [0, 0]


def test_a_reversal_and_a_turn_on_the_spot_blend_too(arm, planner, start):
    moves = [MoveL(down(0.5, 0, 0.2), speed=0.1, blend=0.02), MoveL(down(0.5, 0), blend=0.01)]
    moves += [MoveL(down(0.5, 0, yaw=1), speed=0.1, blend=0.01), MoveL(down(0.6, 0, yaw=1))]
    plan = planner.sequence(moves, start)
    assert_playable(planner, plan)
    assert_on_path(arm, plan, moves, start)
    assert abs(plan.trajectory(plan.step_ends[1:3], 1)).max(axis=1).min() > 0.05


def test_a_joint_may_rest_on_its_limit_through_a_blend(arm, planner, start):
    goals = np.array([start + 0.2, start - 0.2, start])
    goals[:2, 5], goals[2, 0] = arm.limits.upper[5], arm.limits.lower[0]
    plan = planner.sequence([MoveJ(goal, blend=0.1) for goal in goals], start)
    assert_playable(planner, plan)
    assert np.allclose(plan.end, goals[2], atol=1e-12)


def test_a_joint_move_between_stops_is_the_planners_own(arm, planner, start):
    move = MoveJ(start + 0.3, speed_scale=0.5, profile="constant_acceleration")
    own = Planner(arm, speed_scale=0.25, profile="constant_acceleration").to_joints(
        move.goal, start
    )
    planned = Planner(arm, speed_scale=0.5).sequence([move], start).trajectory
    assert np.allclose(planned.coefficients, own.trajectory.coefficients)


def test_each_step_keeps_its_own_speed_scale(arm, planner, start):
    moves = [MoveJ(start + 0.4, blend=0.05), MoveL(down(0.6, 0), speed_scale=0.2, blend=0.05)]
    plan = planner.sequence([*moves, MoveJ(start - 0.5)], start)
    assert_playable(planner, plan)
    bounds, slow = [0.0, *plan.step_ends], planner.limits.scaled(0.2)
    parts = [plan.trajectory.between(*bounds[k : k + 2]) for k in range(3)]
    assert [first_violation(part, slow) is None for part in parts] == [False, True, False]
    halved = Planner(arm, speed_scale=0.5).sequence([*moves, MoveJ(start - 0.5)], start)
    assert halved.step_ends == pytest.approx(2 * plan.step_ends, rel=1e-3)


def test_the_profile_sets_how_hard_a_blended_sequence_is(arm, start):
    moves, limits = square(blend=0.03), Limits(jerk=100)
    names = "minimum_snap", "constant_acceleration", "time_optimal"
    planners = [Planner(arm, limits=limits, profile=name) for name in names]
    smooth, ramped, optimal = (planner.sequence(moves, start) for planner in planners)
    assert_playable(planners[0], smooth)
    assert_playable(Planner(arm), ramped)
    assert first_violation(optimal.trajectory, arm.limits) is None
    assert_on_path(arm, optimal, moves, start)
    assert smooth.step_ends[-1] > ramped.step_ends[-1] > optimal.step_ends[-1]
    assert [("jerk" in plan.message) for plan in (smooth, ramped, optimal)] == [False, True, True]


def test_a_running_move_brakes_first_and_a_sequence_can_be_braked(arm, planner, start):
    running = planner.sequence(square(speed=0.3, blend=0.03), start).trajectory
    for time in np.linspace(0.05, 0.95, 12) * running.duration:
        rest = running.between(time, running.duration)
        stop = planner.brake(rest)
        assert first_violation(stop, planner.limits) is None
        assert stop.duration < 0.5
        onward = planner.sequence([MoveL(down(0.4, 0), blend=0.02), MoveJ(start)], rest)
        assert np.allclose(onward.trajectory.state(0)[:3], rest.state(0)[:3])
        assert first_violation(onward.trajectory, planner.limits) is None


@pytest.mark.parametrize("name", ALL_NAMES)
def test_random_sequences_keep_their_paths_speeds_and_limits(name):
    arm, solved = load(name), 0
    planners = Planner(arm), Planner(arm, limits=Limits(jerk=300))
    spread = np.minimum(0.15, (arm.limits.upper - arm.limits.lower) / 10)
    start = arm.default_seed.clip(arm.limits.lower + 3 * spread, arm.limits.upper - 3 * spread)
    for seed in range(16 if name in BUNDLED else 6):
        planner = planners[seed % 2]
        moves = random_moves(arm, start, np.random.default_rng(seed), 4, spread)
        if plan := planner.sequence(moves, start):
            solved += 1
            assert_playable(planner, plan)
            assert_on_path(arm, plan, moves, start)
            assert_speeds_are_held(arm, plan, moves)
        else:
            assert plan.message.startswith(f"step {plan.failed_step + 1} (Move")
    assert solved >= 2
