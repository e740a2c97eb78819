"""Programs on the executor and the simulated arm, on a virtual clock."""

import json
import threading

import numpy as np
import pytest
from support.arms import load
from support.program_rig import ProgramRig
from support.rig import states

from robotic_arm_ik import Planner, lie
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.execution.submission import reroute
from robotic_arm_ik.planning import MoveJ, MoveL
from robotic_arm_ik.programs import Add, Attach, Remove, Wait

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
HOME, SWING = ARM.home, np.array([0.8, 0, 0, 0, 0, 0])
CORNERS = [
    lie.pose(offset) @ ARM.fk(HOME) for offset in [(0, 0.2, 0), (0, 0.2, -0.2), (0, 0, -0.2)]
]
BEAD = [MoveL(corner, speed=0.2, blend=0.03) for corner in CORNERS]


@pytest.fixture(params=[False, True], ids=["controller", "stream"])
def rig(request):
    return ProgramRig(Scene(ARM), streams=request.param)


def summary(outcome):
    return outcome.state, outcome.code, int(outcome.details["step"])


@pytest.mark.parametrize("slider", [1.0, 0.5])
def test_each_step_is_reported_when_the_arm_reaches_it(slider):
    rig, places = ProgramRig(Scene(ARM)), []
    rig.flaw(speed_factor=slider)
    for step in (2, 3):
        rig.when(step, lambda: places.append(ARM.fk(rig.sim.q)[:3, 3]))
    outcome = rig.run_program([*BEAD, Wait(0.3), MoveJ(HOME)])
    assert summary(outcome) == ("succeeded", "solved", 5)
    assert [each.details["step"] for each in rig.heard] == [*"0123455"]
    assert places == pytest.approx(np.array(CORNERS)[:2, :3, 3], abs=0.03)
    assert len(rig.commands) == 2  # the blended lines are one trajectory
    assert rig.sim.q == pytest.approx(HOME)


def test_a_run_takes_as_long_as_its_plan_says(rig):
    steps = [*BEAD, Wait(0.5), MoveJ(HOME, speed_scale=0.5)]
    planned = rig.run_program(steps, plan_only=True)
    assert json.loads(planned.details["end"]) == pytest.approx(HOME) and not rig.commands
    began = rig.now
    assert rig.run_program(steps).success
    assert rig.now - began == pytest.approx(float(planned.details["duration"]), abs=0.15)
    assert rig.worst_share_of_limits() <= 1.001


def test_a_late_mistake_is_refused_before_anything_moves(rig):
    outcome = rig.run_program([Add("a", Sphere(0.1), lie.pose((2, 0, 0))), *BEAD, Remove("b")])
    assert summary(outcome) == ("refused", "invalid_input", 5)
    outcome = rig.run_program([*BEAD, MoveL(lie.pose((9, 0, 0)))])
    assert (outcome.state, outcome.details["step"]) == ("refused", "4")
    assert not rig.commands and not rig.scene.objects


@pytest.mark.parametrize("step", [2, 4])
def test_stop_ends_it_at_its_step_even_if_resume_follows_at_once(rig, step):
    rig.when(step, lambda: (rig.executor.stop(), rig.executor.resume()), delay=0.2)
    outcome = rig.run_program([*BEAD, Wait(1.0), MoveJ(HOME)])
    assert summary(outcome) == ("stopped", "stopped", step)
    assert outcome.message.startswith(f"step {step} (")
    at_rest = rig.sim.q
    rig.run(2.0)
    assert rig.sim.q == pytest.approx(at_rest) and abs(at_rest - HOME).max() > 0.1


@pytest.mark.parametrize("step", [2, 4])
def test_cancel_brakes_and_latches_nothing(rig, step):
    cancel = threading.Event()
    rig.when(step, cancel.set, delay=0.2)
    outcome = rig.run_program([*BEAD, Wait(1.0), MoveJ(HOME)], is_cancelled=cancel.is_set)
    assert summary(outcome) == ("stopped", "cancelled", step)
    assert rig.run_program([MoveJ(HOME)]).success
    assert rig.worst_share_of_limits() <= 1.001


def test_a_program_that_arrived_before_a_stop_or_a_newer_target_never_starts(rig):
    stopped = rig.request(BEAD)
    rig.executor.stop()
    assert rig.run_program(BEAD).code == "latched"
    rig.executor.resume()
    overtaken = rig.request(BEAD)
    moves = rig.go(HOME + SWING)
    assert rig.runner.prepare(stopped) is rig.runner.prepare(overtaken) is None
    assert (stopped.outcome.code, overtaken.outcome.code) == ("stopped", "preempted")
    rig.settle()
    assert states(moves) == ["accepted", "succeeded"]


@pytest.mark.parametrize("step", [2, 4])
def test_another_target_takes_over_for_good(rig, step):
    rig.when(step, lambda: rig.go(HOME - SWING), delay=0.2)
    outcome = rig.run_program([*BEAD, Wait(5.0), MoveJ(HOME)])
    assert summary(outcome) == ("preempted", "preempted", step)
    rig.settle()
    assert rig.sim.q == pytest.approx(HOME - SWING)


def test_a_refused_target_and_a_refused_program_leave_it_running(rig):
    others = []
    rig.when(1, lambda: others.extend(rig.go(HOME + 99)))
    rig.when(2, lambda: others.append(rig.run_program([MoveJ(HOME + 99)])))
    assert rig.run_program(BEAD).success
    assert states(others) == ["refused", "refused"]


def test_a_program_brakes_a_running_move_and_starts_from_rest(rig):
    moves = rig.go(HOME + 2 * SWING)
    rig.run(0.3)
    assert rig.run_program([MoveL(CORNERS[0])]).success
    assert states(moves) == ["accepted", "preempted"]
    assert ARM.fk(rig.sim.q) == pytest.approx(CORNERS[0], abs=1e-5)
    assert rig.worst_share_of_limits() <= 1.001


@pytest.mark.parametrize(("appears", "state"), [(1, "failed"), (2, "stopped")])
def test_a_new_obstacle_ends_it_short_of_the_obstacle(rig, appears, state):
    rig.when(appears, lambda: rig.scene.add("ball", Sphere(0.03), CORNERS[2]))
    outcome = rig.run_program([Wait(0.1), *BEAD])
    assert (outcome.state, outcome.code) == (state, "collision") and "ball" in outcome.message
    assert not any(map(rig.scene.in_collision, rig.trace))


@pytest.mark.parametrize("appears", [1, 2])
def test_a_move_with_detour_goes_around_a_new_obstacle(appears):
    rig = ProgramRig(Scene(ARM), q=HOME - SWING)
    rig.executor.on_blocked = lambda: reroute(rig.executor, sleep=rig.sleep)
    rig.when(appears, lambda: rig.scene.add("ball", Sphere(0.1), ARM.fk(HOME)), delay=0.05)
    assert rig.run_program([Wait(0.1), MoveJ(HOME + SWING, detour=True, speed_scale=0.2)]).success
    assert rig.sim.q == pytest.approx(HOME + SWING)
    assert not any(map(rig.scene.in_collision, rig.trace))


def test_a_speed_scale_that_is_lowered_counts_from_the_next_move(rig):
    slow = Planner(ARM, rig.scene, speed_scale=0.2)
    rig.when(1, lambda: rig.executor.configure(slow, rig.executor.tolerances))
    began = rig.now
    assert rig.run_program([Wait(0.1), MoveJ(HOME + SWING)]).success
    assert rig.now - began > slow.to_joints(HOME + SWING, HOME).trajectory.duration


def test_edits_alone_need_no_resume_and_are_all_made_or_none(rig):
    ball = Add("ball", Sphere(0.01), lie.pose((2, 0, 0)))
    rig.executor.stop()
    assert summary(rig.run_program([ball, Remove("other")])) == ("refused", "invalid_input", 2)
    assert not rig.scene.objects
    assert rig.run_program([ball]).success and "ball" in rig.scene.objects
    rig.executor.resume()
    rig.go(HOME + SWING)
    assert rig.run_program([Attach("ball")]).code == "arm_moving"
    rig.settle()
    assert rig.run_program([Attach("ball")]).success and rig.scene.objects["ball"].held
