"""Picks and places with the simulated fingers, on a virtual clock."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from support.arms import load
from support.program_rig import ProgramRig

from robotic_arm_ik import IKSolver, Planner, lie
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision import Box, Cylinder, Scene
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.programs import Add, Grasp, Grip, Pick, Place, Wait

pytestmark = pytest.mark.compiled

ARM = load("desk_arm")
PIECE, HERE, THERE = Cylinder(0.008, 0.03), lie.pose((0.26, 0, 0.015)), lie.pose((0.2, 0.1, 0.015))
JOB = [Pick("piece"), Place("piece", THERE)]


@pytest.fixture
def rig():
    scene = Scene(ARM)
    scene.set_floor(0.0)
    scene.add("piece", PIECE, HERE)
    rig = ProgramRig(scene)
    planner = Planner(ARM, scene, solver=IKSolver(ARM, goal="axis"))
    rig.executor.configure(planner, rig.executor.tolerances)
    rig.real["piece"] = PIECE, HERE
    return rig


def test_a_pick_and_a_later_place_move_the_object(rig):
    assert rig.run_program(JOB[:1]).success
    assert [each.details.get("stage") for each in rig.heard[1:-1]] == [
        *("open", "reach", "approach", "grip", "lift")
    ]
    assert rig.scene.objects["piece"].held and rig.sim.fingers.held == "piece"
    assert rig.run_program(JOB[1:]).success
    assert rig.scene.pose_of("piece")[:3, 3] == pytest.approx(THERE[:3, 3], abs=1e-4)
    assert not (rig.scene.objects["piece"].held or rig.sim.fingers.held or rig.scene.allowed)


def test_fingers_that_close_on_nothing_attach_and_lift_nothing(rig):
    rig.real.clear()
    outcome = rig.run_program(JOB)
    assert str(outcome).startswith("failed (empty_grasp): step 1 (pick piece), grip: ")
    assert not rig.scene.objects["piece"].held and not rig.scene.allowed
    assert ARM.fk(rig.sim.q)[2, 3] < 0.03


def test_a_gripper_that_answers_before_its_fingers_have_closed_holds_nothing(rig):
    rig.real.clear()

    def hasty(position, effort):
        rig.sim.gripper.aim(position)
        while abs(rig.finger_position() - position) > 0.008 * (position == 0):
            rig.sleep(0.01)
        details = {"position": str(rig.finger_position())}
        return Outcome(State.SUCCEEDED, Status.SOLVED, "", details=details)

    rig.grip = hasty
    assert rig.run_program(JOB).code == "empty_grasp"


@pytest.mark.parametrize(("step", "stage"), [(1, "grip"), (1, "lift"), (2, "carry"), (2, "lower")])
def test_stop_keeps_the_grip_and_the_scene_knows_it(rig, step, stage):
    rig.when(step, rig.executor.stop, stage, delay=0.1)
    outcome = rig.run_program(JOB)
    assert (outcome.state, outcome.code, outcome.details["step"]) == ("stopped",) * 2 + (str(step),)
    rig.sleep(1.0)
    assert rig.grips[-1] == 0 and rig.sim.fingers.held == "piece"
    assert rig.scene.objects["piece"].held and not rig.scene.allowed
    rig.executor.resume()
    assert rig.run_program(JOB[1:]).success


def test_a_target_that_takes_over_during_the_grip_gets_no_object_attached(rig):
    rig.when(1, lambda: rig.go(rig.sim.q + np.array([0, -0.01, 0, 0])), "grip")
    assert rig.run_program(JOB).state == "preempted"
    assert not rig.scene.objects["piece"].held


def test_a_new_description_ends_it_before_the_next_grip(rig):
    rig.when(1, lambda: setattr(rig, "executor", copy.copy(rig.executor)))
    assert rig.run_program([Wait(1.0), Grip(0.01)]).code == "new_description"
    assert not rig.grips


def test_a_missing_or_failing_gripper_ends_it(rig):
    rig.has_gripper = False
    assert str(rig.run_program(JOB)) == "refused (no_controller): no gripper"
    rig.has_gripper, grip = True, rig.grip
    rig.grip = lambda *goal: replace(grip(*goal), state=State.FAILED, code=Status.GRIPPER_ABORTED)
    assert rig.run_program(JOB).code == "gripper_aborted"
    assert not rig.commands


@pytest.mark.parametrize(("stage", "state"), [("reach", "failed"), ("approach", "stopped")])
def test_an_object_that_has_moved_is_not_attached_from_afar(rig, stage, state):
    rig.when(1, lambda: rig.scene.move("piece", THERE), stage, delay=0.05)
    outcome = rig.run_program(JOB)
    assert (outcome.state, outcome.code) == (state, "empty_grasp")
    assert "approach: piece has moved by 117 mm" in outcome.message
    assert not rig.scene.objects["piece"].held and not rig.scene.allowed


@pytest.mark.parametrize("stage", ["carry", "lower"])
@pytest.mark.parametrize(("rise", "code"), [(0.0005, "solved"), (0.004, "collision")])
def test_an_object_is_not_pressed_into_a_support_that_has_risen(rig, stage, rise, code):
    rig.scene.add("tray", Box((0.01, 0.01, 0.02)), lie.pose((0.2, 0.1, 0.01)))
    rig.when(2, lambda: rig.scene.move("tray", lie.pose((0.2, 0.1, 0.01 + rise))), stage, 0.05)
    assert rig.run_program([JOB[0], Place("piece", lie.pose((0.2, 0.1, 0.035)))]).code == code
    bottom = rig.scene.pose_of("piece", rig.sim.q)[2, 3] - 0.015
    assert bottom > 0.02 + rise - 0.002 and not rig.scene.allowed


def test_a_place_after_a_stop_undoes_the_grasp_that_was_really_made(rig):
    again = [Add("piece", PIECE, HERE), Pick("piece", Grasp(open=0.018))]
    rig.when(2, rig.executor.stop, "carry", delay=0.1)
    assert rig.run_program([Pick("piece", Grasp(open=0.014)), JOB[1], *again]).code == "stopped"
    rig.executor.resume()
    assert rig.run_program(JOB[1:]).success
    assert rig.grips == [0.014, 0, 0.014]


def test_fingers_that_nothing_measures_are_taken_to_be_where_the_plan_has_them(rig):
    rig.measures_fingers = False
    for step in JOB:
        outcome = rig.run_program([step])
        assert outcome.success, outcome.message
    assert rig.scene.pose_of("piece")[:3, 3] == pytest.approx(THERE[:3, 3], abs=1e-4)
