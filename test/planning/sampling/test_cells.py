"""Detours into generated shelves and cages, on six kinds of arm, judged by coal."""

import numpy as np
import pytest
from support.cells import ARMS, CoalJudge, along, blocked_problems, cage, shelf, stepped

from robotic_arm_ik import Limits, Planner
from robotic_arm_ik.trajectory import first_violation

pytestmark = pytest.mark.compiled


@pytest.mark.parametrize("furniture", [shelf, cage])
@pytest.mark.parametrize("name", ARMS)
def test_every_blocked_move_gets_a_detour_that_coal_finds_free(name, furniture):
    problems = blocked_problems(name, furniture, 4)
    arm = problems[0].scene.arm
    judge = CoalJudge(arm)
    for scene, start, goal in problems:
        planner = Planner(arm, scene)
        plan = planner.plan(goal, start)
        assert plan, plan.message
        move = plan.trajectory
        assert np.array_equal(plan.path[[0, -1]], [start, goal]) and len(plan.path) > 2
        assert np.allclose(move([0, move.duration]), [start, goal], atol=1e-9)
        assert abs(move.states(np.array([0, move.duration]))[1:]).max() < 1e-6
        assert first_violation(move, planner.limits) is None
        assert judge.contacts(scene, along(move)) == judge.contacts(scene, stepped(plan.path)) == 0
    assert judge.contacts(scene, stepped([start, goal], 0.002)) > 0


@pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])
@pytest.mark.parametrize("jerk", [np.inf, 200.0, 10.0])
def test_a_detour_keeps_all_limits_and_does_not_stop_on_its_way(profile, jerk):
    limits = Limits(velocity=2, acceleration=10, jerk=jerk if profile == "minimum_snap" else np.inf)
    for scene, start, goal in blocked_problems("industrial_arm", shelf, 4):
        planner = Planner(scene.arm, scene, limits=limits, profile=profile)
        plan = planner.plan(goal, start)
        move = plan.trajectory
        assert planner.check(move)
        assert len(move.times) == len(plan.path)
        assert abs(move(move.times[1:-1], 1)).max(axis=1).min() > 0.05
        orders = 4 if profile == "minimum_snap" else 2
        before, after = (move.states(move.breakpoints[1:-1] + t, orders) for t in (-1e-9, 1e-9))
        assert abs(before - after).max() < 1e-2


@pytest.mark.parametrize("name", ["industrial_arm", "cobot", "five joints"])
def test_a_pose_is_reached_on_any_branch(name):
    for scene, start, goal in blocked_problems(name, cage, 3):
        arm, planner = scene.arm, Planner(scene.arm, scene)
        plan = planner.plan(arm.fk(goal), start)
        assert planner.check(plan.trajectory)
        assert np.allclose(arm.fk(plan.end), arm.fk(goal), atol=1e-4)


@pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])
def test_a_running_move_blends_into_its_detour(profile):
    blended = 0
    for scene, start, goal in blocked_problems("industrial_arm", shelf, 6):
        planner = Planner(scene.arm, scene, profile=profile)
        direct = Planner(scene.arm, profile=profile).to_joints(goal, start).trajectory
        hit = scene.sweep(direct.breakpoints, direct.coefficients)
        running = direct.between(0.4 * hit.time, direct.duration)
        plan = planner.plan(goal, running)
        move, orders = plan.trajectory, 4 if profile == "minimum_snap" else 2
        assert planner.check(move) and np.allclose(move(move.duration), goal)
        assert np.allclose(move.state(0)[:orders], running.state(0)[:orders])
        speeds = abs(move(np.linspace(0, 0.8 * move.duration, 2000), 1)).max(axis=1)
        blended += speeds.min() > 0.1 * speeds[0]
    assert blended >= 5
