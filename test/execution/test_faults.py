"""Each fault ends with the arm at rest, a status that says why, and the next target working."""

import numpy as np
import pytest
from support.arms import load
from support.rig import Rig, states

from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.planning.outcome import Outcome, State

ARM = load("industrial_arm")
AWAY = ARM.home + np.array([1.5, 0.2, -0.2, 0.8, 0.3, -1.0])


def in_mid_move(**options):
    rig = Rig(ARM, **options)
    outcomes = rig.go(AWAY)
    rig.run(0.5)
    return rig, outcomes


def assert_recovers(rig, outcomes, code, latched):
    rig.settle()
    assert states(outcomes) == ["accepted", "failed"] and outcomes[-1].code == code
    rig.flaw()
    rig.measures, rig.reports = True, not rig.streams
    rig.run(0.3)
    resting = rig.sim.q
    rig.run(1.0)
    assert rig.sim.q == pytest.approx(resting, abs=1e-9)
    if latched:
        assert rig.go(ARM.home)[0].code == "latched"
        rig.executor.resume()
    outcomes = rig.go(ARM.home)
    rig.settle()
    assert outcomes[-1].success


def test_a_long_stall():
    rig, outcomes = in_mid_move()
    rig.flaw(speed_factor=0.0)
    rig.run(4.0)
    assert states(outcomes) == ["accepted"]
    assert_recovers(rig, outcomes, "stalled", latched=True)


@pytest.mark.parametrize("streams", [False, True])
def test_an_arm_that_falls_behind(streams):
    rig, outcomes = in_mid_move(streams=streams)
    rig.flaw(lag=1000.0)
    blocked = rig.sim.q
    rig.settle()
    assert rig.sim.controller.reference() == pytest.approx(blocked, abs=1e-3)
    assert_recovers(rig, outcomes, "tracking_error", latched=True)


def hear_joints_alone(rig):
    stamp = rig.now + rig.driver_clock_offset
    rig.executor.joints.update(rig.sim.joint_names, *rig.sim.state(), stamp, rig.now)
    rig.executor.tick()


def test_a_pause_that_shows_in_the_joints_before_it_is_reported_is_no_lag():
    rig, outcomes = in_mid_move()
    rig.flaw(speed_factor=0.0)
    rig.starve(0.4)
    hear_joints_alone(rig)
    rig.run(0.1)
    rig.flaw()
    rig.settle()
    assert outcomes[-1].success


@pytest.mark.parametrize("after", [0.0, 0.5])
@pytest.mark.parametrize("first", ["joints", "report"])
def test_a_simulated_clock_that_reaches_us_late_is_no_lag(first, after):
    rig = Rig(ARM)
    outcomes = rig.go(AWAY)
    rig.run(after)
    rig.sim.step(0.4)
    rig.driver_clock_offset = 0.4
    if first == "joints":
        hear_joints_alone(rig)
    else:
        rig.executor.controller_reported(rig.sim.controller.reference(), rig.now + 0.4)
        rig.executor.tick()
    rig.run(0.03)
    rig.now, rig.driver_clock_offset = rig.now + 0.4, 0.0
    rig.settle()
    assert outcomes[-1].success


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("late_by", [0.8, 100.0])
def test_feedback_that_came_before_a_leap_of_the_simulated_clock_is_no_offset(streams, late_by):
    """A simulated clock reads 0 until its first message, which may reach the driver first."""
    rig = Rig(ARM, streams=streams)
    rig.now += late_by
    rig.executor.joints.update(rig.sim.joint_names, *rig.sim.state(), rig.now, rig.now - late_by)
    rig.now, stamp = rig.now - late_by, rig.now
    rig.executor.controller_reported(rig.sim.controller.reference(), stamp)
    rig.now = stamp
    rig.run(0.05)
    outcomes = rig.go(AWAY)
    rig.settle()
    assert outcomes[-1].success, outcomes[-1]


def test_an_arm_that_stops_short():
    rig, outcomes = in_mid_move()
    rig.flaw(sag=0.04)
    assert_recovers(rig, outcomes, "not_arrived", latched=True)


def test_an_abort():
    rig, outcomes = in_mid_move()
    rig.executor.controller_aborted("path tolerance")
    assert_recovers(rig, outcomes, "controller_aborted", latched=True)


@pytest.mark.parametrize("streams", [False, True])
def test_joint_states_that_stop(streams):
    rig, outcomes = in_mid_move(streams=streams, max_joint_state_age=0.2)
    rig.measures = False
    rig.settle()
    assert rig.worst_share_of_limits() < 1.02
    assert rig.go(ARM.home)[0].code == "stale_joint_state"
    assert_recovers(rig, outcomes, "stale_joint_state", latched=False)


def test_a_controller_that_stops_reporting():
    rig = Rig(ARM)
    rig.flaw(speed_factor=0.3)
    outcomes = rig.go(AWAY)
    rig.run(1.0)
    rig.reports = False
    rig.settle()
    assert rig.worst_share_of_limits() < 1.02
    assert_recovers(rig, outcomes, "no_controller", latched=False)


@pytest.mark.parametrize("streams", [False, True])
def test_a_clock_that_jumps_back(streams):
    rig, outcomes = in_mid_move(streams=streams)
    rig.now -= 50
    rig.settle()
    assert rig.worst_share_of_limits() < 1.02
    assert_recovers(rig, outcomes, "clock_jump", latched=False)


@pytest.mark.parametrize("jump", [0.3, 50.0])
@pytest.mark.parametrize("last", ["the driver", "us", "the reports"])
def test_a_jump_back_that_reaches_some_later(last, jump):
    rig, outcomes = in_mid_move()
    rig.starve(0.04 if last == "us" else 0.2)
    ours, drivers = -jump * (last != "us"), -jump * (last != "the driver")
    rig.now += ours
    rig.driver_clock_offset, rig.reports = drivers - ours, last != "the reports"
    rig.run(0.03)
    rig.now -= jump + ours
    rig.driver_clock_offset, rig.reports = 0.0, True
    rig.settle()
    assert not rig.sim.q_dot.any() and rig.worst_share_of_limits() < 1.02
    assert_recovers(rig, outcomes, "clock_jump", latched=False)


def test_a_controller_that_stays_silent_after_a_jump_back():
    rig, outcomes = in_mid_move()
    rig.now, rig.reports = rig.now - 50, False
    rig.settle()
    assert rig.worst_share_of_limits() < 1.02
    assert_recovers(rig, outcomes, "no_controller", latched=False)


def test_nothing_is_sent_to_a_driver_that_has_frozen():
    rig, outcomes = in_mid_move()
    rig.measures = rig.reports = False
    rig.flaw(speed_factor=0.0)
    rig.settle(longest=1.0)
    assert outcomes[-1].state == "failed" and len(rig.commands) == 1


def test_an_abort_while_braking_says_why_it_latched():
    rig, outcomes = in_mid_move()
    rig.executor.brake(Outcome(State.STOPPED, "collision", "something is in the way"))
    rig.executor.controller_aborted("path tolerance")
    assert_recovers(rig, outcomes, "controller_aborted", latched=True)


@pytest.mark.parametrize("is_ours", [True, False])
def test_after_stop_a_raised_slider_moves_nothing(is_ours):
    rig, _ = in_mid_move()
    if is_ours:
        rig.executor.stop()
    else:
        rig, rig.sim = Rig(ARM), rig.sim
    rig.flaw(speed_factor=0.0)
    rig.run(0.4)
    rig.executor.stop()
    paused = rig.sim.q
    rig.flaw()
    rig.run(1.0)
    assert rig.sim.q == pytest.approx(paused, abs=1e-4)


def test_a_stream_does_not_leap_after_a_late_tick():
    rig, _ = in_mid_move(streams=True)
    rig.now += 0.4
    rig.settle()
    assert np.abs(np.diff(rig.commands, axis=0) / ARM.limits.velocity).max() <= 0.05


def test_a_move_that_is_not_ours_is_waited_for_or_stopped():
    rig, _ = in_mid_move()
    restarted = Rig(ARM)
    restarted.sim = rig.sim
    restarted.run(0.25)
    assert restarted.go(ARM.home)[0].code == "arm_moving"
    restarted.executor.stop()
    restarted.settle()
    assert np.abs(restarted.sim.q - AWAY).max() > 0.01 and not restarted.sim.q_dot.any()


@pytest.mark.parametrize(
    ("positions", "stamp", "code", "words"),
    [
        ({"joint_6": None}, 100.0, "no_joint_state", "joint_6"),
        ({"joint_2": np.nan}, 100.0, "no_joint_state", "joint_2 the position NaN"),
        ({}, 90.0, "stale_joint_state", "old"),
        ({}, 1.8e9, "stale_joint_state", "use_sim_time"),
    ],
)
def test_no_motion_without_a_complete_fresh_joint_state(positions, stamp, code, words):
    rig = Rig(ARM)
    rig.executor.joints = joints = JointStates(ARM.robot)
    rig.executor.configure(rig.executor.planner, rig.executor.tolerances)
    rig.now = 100.0
    for name, value in {**dict(zip(ARM.joint_names, ARM.home)), **positions}.items():
        if value is not None:
            joints.update([name, "wheel"], [value, 0.0], [], stamp, rig.now)
    (refusal,) = rig.go(AWAY)
    assert refusal.code == code and words in refusal.message and not rig.commands


def test_rival_publishers_are_told_apart_from_motion():
    rig = Rig(ARM)
    for _ in range(3):
        rig.executor.joints.update(ARM.joint_names, AWAY, [], rig.now, rig.now)
        rig.run(0.01)
    assert rig.go(AWAY)[0].code == "rival_joint_states"
    rig.run(1.1)
    assert states(rig.go(AWAY)) == ["accepted"]
