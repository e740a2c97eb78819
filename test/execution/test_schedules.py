"""The invariants of execution hold on random schedules, and the schedules can show a fault."""

import pytest
from support import rig
from support.schedules import Schedule

from robotic_arm_ik.execution import stop_steps
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.stop_steps import Step, confirm_rest

pytestmark = pytest.mark.compiled


def broken_invariants(seeds):
    for seed in seeds:
        for violation in Schedule(seed).run().violations:
            yield f"seed {seed}, {violation}"


@pytest.mark.parametrize("first", range(0, 300, 50))
def test_no_schedule_breaks_an_invariant(first):
    assert list(broken_invariants(range(first, first + 50))) == []


RARE_SCHEDULES = {
    "a wrapped joint passes π in a long outage": 52345,
    "the same without reports, and braking is lost": 75523,
    "a lost stop leaves the arm standing on our curve": 86307,
    "the last joint state is older than a lost stop": 97640,
    "the slider rises as braking begins": 95009,
    "the slider rises on a blend that keeps to the old path": 202024,
    "the same, after two blends in a row": 55188,
    "the same, with the slider moved twice": 59194,
    "braking is lost without reports, and the arm has barely started": 80023,
    "the same with reports, which show no motion yet": 331676,
    "braking is lost while the old curve seems to slow down": 338913,
}


@pytest.mark.parametrize("seed", RARE_SCHEDULES.values(), ids=RARE_SCHEDULES)
def test_a_rare_schedule_breaks_no_invariant(seed):
    assert list(broken_invariants([seed])) == []


def test_a_schedule_repeats_exactly():
    first, second = (Schedule(7).run() for _ in range(2))
    assert first.log == second.log and (first.cell.sim.q == second.cell.sim.q).all()


def assert_is_caught(invariant):
    assert any(invariant in violation for violation in broken_invariants(range(300)))


def test_a_stop_that_gives_up_without_feedback_is_caught(monkeypatch):
    def give_up(*arguments):
        step = confirm_rest(*arguments)
        return Step.AT_REST if step is Step.UNSEEN else step

    monkeypatch.setattr(stop_steps, "confirm_rest", give_up)
    assert_is_caught("at rest")


def test_trajectories_without_stamps_are_caught(monkeypatch):
    monkeypatch.setattr(rig.Controller, "takes_stamps", False)
    assert_is_caught("no jump")


def test_joint_states_that_are_not_unwrapped_are_caught(monkeypatch):
    monkeypatch.setattr(JointStates, "_unwrapped", lambda self, name, reported, *_: reported)
    assert_is_caught("no false alarm")
