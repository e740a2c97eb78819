"""A stop stops the arm, and ends, on odd controllers and when we ourselves are slow or at fault."""

import numpy as np
import pytest
from support.arms import load
from support.rig import Rig, states
from support.virtual_cell import VirtualCell

from robotic_arm_ik import Planner
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.watchdog import Watchdog

ARM = load("industrial_arm")
FAR = ARM.home + 2.5 * np.eye(ARM.dof)[0]

outputs = pytest.mark.parametrize("streams", [False, True], ids=["controller", "stream"])


def in_a_slow_move(rig):
    rig.executor.configure(Planner(ARM, speed_scale=0.3), rig.executor.tolerances)
    outcomes = rig.go(FAR)
    rig.run(1.0)
    return outcomes


def travel_after_stop(rig):
    place = rig.sim.q[0]
    rig.executor.stop()
    rig.run(3.0)
    return rig.sim.q[0] - place


def crash(*arguments):
    raise IndexError("a fault of ours")


def test_a_controller_that_ends_by_holding_a_sagging_arm_where_it_is():
    class HoldsMeasured(Rig):
        held = 0

        def _step_the_arm(self):
            super()._step_the_arm()
            if self.sim.controller.finished and self.held < len(self.commands):
                self.held = len(self.commands)
                self.sim.controller.hold(self.sim.q)

    rig = HoldsMeasured(ARM)
    rig.flaw(sag=0.003)
    outcomes = in_a_slow_move(rig)
    travel_after_stop(rig)
    assert outcomes[-1].state == "stopped" and not rig.executor.is_active
    assert len(rig.commands) <= 4


@pytest.mark.parametrize("skew", [-0.2, 0.2])
def test_reports_that_fall_silent_on_another_clock(skew):
    rig = Rig(ARM)
    rig.driver_clock_offset = skew
    rig.run(2.5)
    in_a_slow_move(rig)
    rig.reports = False
    rig.run(0.52)
    assert travel_after_stop(rig) < 0.15


def test_a_blocked_arm_on_another_clock_is_held_where_it_is():
    rig = Rig(ARM, streams=True)
    rig.driver_clock_offset = -0.2
    outcomes = in_a_slow_move(rig)
    rig.flaw(lag=1e4)
    rig.settle()
    assert outcomes[-1].code == "tracking_error"
    assert rig.commands[-1] == pytest.approx(rig.sim.q, abs=1e-3)


@outputs
def test_braking_that_takes_long_to_work_out(streams):
    rig = Rig(ARM, streams)
    in_a_slow_move(rig)
    planner = rig.executor.planner.unscaled
    brake = planner.brake
    planner.brake = lambda move: (rig.starve(0.12), brake(move))[1]
    assert travel_after_stop(rig) < 0.3


@outputs
def test_braking_that_cannot_be_worked_out(streams, caplog):
    rig = Rig(ARM, streams)
    in_a_slow_move(rig)
    rig.executor.planner.unscaled.brake = crash
    assert travel_after_stop(rig) < 0.05 and "a fault of ours" in caplog.text


def test_a_move_does_not_outlive_its_watchdog(monkeypatch):
    rig = Rig(ARM)
    outcomes = in_a_slow_move(rig)
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(Watchdog, "judge", crash)
        rig.run(0.01)
    rig.settle()
    assert outcomes[-1].code == "internal_error" and rig.sim.q[0] < 0.2


def test_limits_that_are_lowered_in_mid_move_do_not_lengthen_the_stop():
    travels = []
    for share in (1.0, 0.1):
        rig = Rig(ARM)
        rig.go(FAR)
        rig.run(0.5)
        limits = ARM.limits.replace(acceleration=share * ARM.limits.acceleration)
        rig.executor.configure(Planner(ARM, limits=limits), rig.executor.tolerances)
        travels.append(travel_after_stop(rig))
    assert travels[1] == pytest.approx(travels[0])


def test_a_stream_is_not_said_to_rest_unseen():
    rig = Rig(ARM, streams=True)
    rig.measures = False
    rig.run(1.0)
    assert rig.executor.stop().code == "not_stopped"


def test_a_controller_that_is_not_active_is_asked_once():
    rig = Rig(ARM)
    rig.reports = False
    rig.run(1.0)
    rig.executor.stop()
    rig.executor.controller_rejected(was_moving=False)
    rig.run(3.0)
    assert len(rig.commands) == 1 and not rig.executor.is_active


@pytest.mark.parametrize("cycles", [2, 10])
def test_a_controller_that_takes_no_stamps_and_reports_seldom(cycles):
    class ReportsSeldom(VirtualCell):
        def _reported(self, reference, stamp, command):
            if round(stamp * 100) % cycles == 0:
                super()._reported(reference, stamp, command)

    cell, outcomes = ReportsSeldom(Planner(ARM), ARM.home, "action", np.random.default_rng(0)), []
    cell.executor.output.takes_stamps = False
    cell.run(1.003)
    cell.request(Request(lambda planner, start: planner.to_joints(FAR, start), outcomes.append))
    cell.run(0.73)
    cell.executor.stop()
    cell.run(2.0)
    assert states(outcomes) == ["accepted", "stopped"]
    assert len(cell.pickups) == 2 and cell.pickups[-1].step < 5e-4
