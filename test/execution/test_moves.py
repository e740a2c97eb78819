"""Moves that go well: started, blended, slowed by a slider, stopped."""

import threading

import numpy as np
import pytest
from support.arms import load
from support.rig import STEP, Rig, states

from robotic_arm_ik import Planner, lie
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.execution.playback.playback import LONGEST_DELAY
from robotic_arm_ik.execution.request import Request

ARM = load("industrial_arm")
AWAY = ARM.home + np.array([1.5, 0.2, -0.2, 0.8, 0.3, -1.0])
BACK = ARM.home + np.array([-0.8, -0.1, 0.1, -0.5, 0.1, 0.6])

outputs = pytest.mark.parametrize("streams", [False, True], ids=["controller", "stream"])
profiles = pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])


@outputs
@profiles
def test_a_new_target_blends_within_the_limits(streams, profile):
    rig = Rig(ARM, streams, profile=profile)
    first = rig.go(AWAY)
    rig.run(0.5)
    assert np.array_equal(rig.executor.goal.round(9), AWAY.round(9))
    second = rig.go(BACK)
    rig.settle()
    assert (states(first), states(second)) == (["accepted", "preempted"], ["accepted", "succeeded"])
    assert rig.sim.q == pytest.approx(BACK, abs=1e-6)
    assert rig.worst_share_of_limits() < 1.02


@profiles
def test_a_plan_that_comes_too_late_is_made_again(profile):
    rig = Rig(ARM, profile=profile)
    rig.go(AWAY)
    rig.run(0.3)
    outcomes = rig.go(BACK, while_planning=lambda: rig.run(0.1))
    rig.settle()
    assert states(outcomes) == ["accepted", "succeeded"]
    assert rig.worst_share_of_limits() < 1.02


@profiles
@pytest.mark.parametrize("end", ["arrive", "blend", "stop"])
def test_with_the_slider_at_30_percent_nothing_jumps(profile, end):
    rig = Rig(ARM, profile=profile)
    rig.flaw(speed_factor=0.3)
    outcomes, began = rig.go(AWAY), rig.now
    rig.run(2.0)
    if end == "blend":
        outcomes = rig.go(BACK)
    elif end == "stop":
        rig.executor.stop()
    rig.settle()
    assert outcomes[-1].state == ("stopped" if end == "stop" else "succeeded")
    assert rig.worst_share_of_limits() < 0.31
    if end == "arrive":
        planned = float(outcomes[0].details["duration"])
        assert rig.now - began == pytest.approx(planned / 0.3, rel=0.05)


def test_targets_do_not_drag_an_arm_whose_slider_is_at_zero():
    rig = Rig(ARM)
    rig.go(AWAY)
    rig.run(0.5)
    rig.flaw(speed_factor=0.0)
    rig.run(0.2)
    paused = rig.sim.q
    for step in range(30):
        outcomes = rig.go(AWAY + 0.002 * step)
        rig.run(0.03)
    assert rig.sim.q == pytest.approx(paused, abs=1e-4)
    rig.flaw()
    rig.settle()
    assert outcomes[-1].success


def test_a_stop_with_the_slider_at_zero_leaves_nothing_to_run_later():
    rig = Rig(ARM)
    outcomes = rig.go(AWAY)
    rig.run(0.5)
    rig.flaw(speed_factor=0.0)
    rig.run(0.3)
    paused = rig.sim.q
    rig.executor.stop()
    rig.flaw()
    rig.run(1.0)
    assert outcomes[-1].state == "stopped"
    assert rig.sim.q == pytest.approx(paused, abs=1e-4)


@outputs
@profiles
@pytest.mark.parametrize("delay", [0.0, 0.05, 0.4, 0.7])
def test_stop_brakes_within_the_limits_and_latches(streams, profile, delay):
    rig = Rig(ARM, streams, profile=profile)
    outcomes = rig.go(AWAY)
    rig.run(delay)
    rig.executor.stop()
    rig.settle()
    assert states(outcomes) == ["accepted", "stopped"]
    assert rig.worst_share_of_limits() < 1.02
    sent = len(rig.commands)
    assert [outcome.code for outcome in rig.go(BACK)] == ["latched"]
    assert len(rig.commands) == sent
    rig.executor.resume()
    outcomes = rig.go(BACK)
    rig.settle()
    assert outcomes[-1].success


@outputs
@profiles
@pytest.mark.parametrize("scale", [0.1, 1.0])
def test_a_stop_takes_little_more_than_the_braking_distance(streams, profile, scale):
    rig = Rig(ARM, streams)
    rig.executor.configure(
        Planner(ARM, profile=profile, speed_scale=scale), rig.executor.tolerances
    )
    outcomes = rig.go(ARM.home + 2.5 * np.eye(6)[0])
    rig.run(0.4 * float(outcomes[0].details["duration"]))
    rig.executor.stop()
    rig.run(0.0 if streams else LONGEST_DELAY + STEP)  # a controller's braking must arrive first
    place, speed = rig.sim.q[0], (rig.trace[-1][0] - rig.trace[-2][0]) / STEP
    rig.settle()
    assert rig.sim.q[0] - place < speed**2 / (2 * ARM.limits.acceleration[0]) + 0.1 * speed


def test_stop_does_not_wait_for_planning_and_voids_the_plan():
    rig = Rig(ARM)
    running = rig.go(AWAY)
    rig.run(0.4)

    def stop_and_resume_from_another_thread():
        thread = threading.Thread(target=lambda: (rig.executor.stop(), rig.executor.resume()))
        thread.start()
        thread.join(timeout=10)
        assert not thread.is_alive()

    late = rig.go(BACK, while_planning=stop_and_resume_from_another_thread)
    rig.settle()
    assert (running[-1].state, states(late)) == ("stopped", ["refused"])


@pytest.mark.compiled
def test_a_plan_of_many_points_blends_too():
    rig = Rig(ARM)
    first, second = rig.go(AWAY), []
    rig.run(0.4)
    zigzag = AWAY + 0.01 * np.random.default_rng(0).normal(size=(400, 6))
    rig.submit(Request(lambda planner, start: planner.through(zigzag, start), second.append))
    assert (first[-1].state, states(second)) == ("preempted", ["accepted"])
    assert len(rig.commands) == 2 and len(rig.commands[-1].times) > 400
    assert rig.commands[-1].velocities[0].any()
    rig.run(1.0)
    assert rig.worst_share_of_limits() < 1.02


@profiles
@pytest.mark.parametrize("speed", [0.02, 0.15, 0.6])
def test_a_slow_stream_runs_at_an_even_speed(profile, speed):
    rig = Rig(ARM, profile=profile)
    for step in range(50):
        goal = ARM.home + speed * 0.03 * step * np.array([1, 0, 0, 0.5, 0, -1])
        rig.submit(
            Request(lambda planner, start, q=goal: planner.to_joints(q, start, min_duration=0.15))
        )
        rig.run(0.03)
    speeds = np.diff(rig.trace[-60:], axis=0)[:, 0] / STEP
    assert speeds == pytest.approx(speed, rel=0.25)
    rig.settle()
    assert np.max(rig.trace, axis=0)[0] <= goal[0] + 0.002 * speed


def test_on_a_busy_computer_only_the_first_blend_is_planned_twice():
    rig, attempts = Rig(ARM), []
    rig.go(AWAY)
    for step in range(4):
        rig.run(0.06)
        outcomes = rig.go(
            AWAY + 0.01 * (step + 1), lambda n=step: (attempts.append(n), rig.run(0.04))
        )
    rig.settle()
    assert attempts == [0, 0, 1, 2, 3] and outcomes[-1].success


def test_a_refusal_leaves_the_running_move_alone():
    rig = Rig(ARM)
    running = rig.go(AWAY)
    rig.run(0.3)
    assert rig.go(ARM.limits.upper + 1)[0].code == "joint_limit"
    assert rig.go([np.nan] * 6)[0].code == "invalid_input"
    rig.settle()
    assert running[-1].success and len(rig.commands) == 1


def test_a_sagging_servo_does_not_sink_from_move_to_move():
    rig = Rig(ARM, streams=True, start_tolerance=0.06, arrival_tolerance=0.06)
    rig.go(BACK)
    rig.settle()
    rig.flaw(sag=0.045, lag=0.05)
    rig.run(0.5)
    assert np.abs(rig.sim.q - BACK).max() > 0.04
    rig.commands.clear()
    outcomes = rig.go(ARM.home)
    rig.settle()
    assert outcomes[-1].success
    assert rig.commands[0] == pytest.approx(BACK, abs=1e-4)


def test_a_start_a_hair_outside_a_limit_moves_inward():
    q = ARM.home
    q[0] = ARM.limits.upper[0] + 0.01
    rig = Rig(ARM, q=q)
    outcomes = rig.go(ARM.home)
    rig.settle()
    assert outcomes[-1].success and max(q_now[0] for q_now in rig.trace) <= q[0] + 1e-9
    q[0] += 0.1
    (refusal,) = Rig(ARM, q=q).go(ARM.home)
    assert refusal.code == "joint_limit" and "joint_1" in refusal.message


def test_an_obstacle_that_appears_stops_the_move_without_latching():
    scene = Scene(ARM)
    rig = Rig(ARM, scene=scene)
    outcomes = rig.go(AWAY)
    rig.run(0.2)
    scene.add("ball", Sphere(0.05), lie.pose(ARM.fk(AWAY)[:3, 3]))
    rig.settle()
    assert (outcomes[-1].state, outcomes[-1].code) == ("stopped", "collision")
    assert "ball" in outcomes[-1].message
    assert not any(scene.in_collision(q) for q in rig.trace[::5])
    assert states(rig.go(BACK)) == ["accepted"]


def test_open_loop_needs_no_joint_states():
    rig = Rig(ARM, streams=True, open_loop=True)
    rig.measures = False
    rig.run(5.0)
    for goal in (AWAY, BACK):
        outcomes = rig.go(goal)
        rig.settle()
        assert outcomes[-1].success and rig.commands[-1] == pytest.approx(goal)


@profiles
def test_a_stop_during_a_reversal_ends_at_the_turn(profile):
    rig, step = Rig(ARM, profile=profile), np.eye(6)[0]
    rig.go(ARM.home + 2.5 * step + [0, -0.3, -0.1, 0.2, -0.2, 0.3])
    rig.run(0.5)
    rig.go(ARM.home - 0.3 * step + [0, 0.1, 0.3, 0.1, 0.2, 0.1])
    rig.run(0.1)
    rig.executor.stop()
    rig.settle()
    assert np.max(rig.trace, axis=0)[0] - rig.sim.q[0] < 0.1
    assert rig.worst_share_of_limits() < 1.02
