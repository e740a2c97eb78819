from dataclasses import replace

import numpy as np
import pytest
from support.jobs import DOWN, IN_BIN, ON_SHELF, PART, JobJudge, boards, cell, floor_scene, home
from support.scenes import open_bin

from robotic_arm_ik import Arm, InputError, Planner, lie
from robotic_arm_ik.collision import Box, Cylinder, Scene
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.planning import MoveL
from robotic_arm_ik.programs import Add, Attach, Grasp, Grip, Pick, Place, plan_program
from robotic_arm_ik.programs.actions import GripAction, MoveAction

pytestmark = pytest.mark.compiled

TOP = lie.pose((0, 0, 0.01), rpy=DOWN)
SIDE = lie.pose(rpy=(0, np.pi / 2, 0))
JOB = [Pick("part"), Place("part", ON_SHELF, upright=True)]


def planned(scene, steps, start=None, **options):
    start = home(scene) if start is None else start
    return plan_program(Planner(scene.arm, scene, **options), steps, start)


@pytest.mark.parametrize(
    ("name", "padding"),
    [("cobot", 0.005), ("cobot with pincers", 0), ("Panda", 0), ("public Panda", 0.003)],
)
def test_a_part_goes_upright_from_the_bin_round_the_wall_to_the_shelf(name, padding):
    scene = cell(name, padding)
    plan = planned(scene, JOB)
    assert plan, plan.message
    stages = "open reach approach grip attach lift carry lower release detach retreat"
    assert [action.stage for action in plan.actions] == stages.split()
    judge = JobJudge(name, scene, plan)
    assert judge.faults == set()
    assert [len(links) for links in judge.gripped] == [2]
    assert all("finger" in link for link in judge.gripped[0])
    assert judge.tilts["part"] <= 0.1
    np.testing.assert_allclose(judge.poses["part"], ON_SHELF, atol=2e-4)
    np.testing.assert_allclose(plan.scene.pose_of("part"), judge.poses["part"], atol=1e-6)
    assert not plan.scene.allowed and not plan.scene.objects["part"].held
    np.testing.assert_array_equal(scene.pose_of("part"), IN_BIN)


def test_the_judge_sees_a_carried_part_hit_what_the_plan_did_not_know():
    scene = cell()
    plan = planned(scene, JOB)
    scene.add("pin", Box((0.004, 0.004, 0.004)), ON_SHELF @ lie.pose((0, 0, -0.025)))
    assert JobJudge("cobot", scene, plan).faults == {("part", "pin")}


@pytest.mark.parametrize("name", ["industrial_arm", "public Panda with fixed fingers"])
def test_a_tool_without_moving_fingers_takes_the_part_by_its_top(name):
    scene = cell(name)
    plan = planned(scene, JOB)
    assert plan, plan.message
    assert not any(isinstance(action, GripAction) for action in plan.actions)
    np.testing.assert_allclose(plan.grasps["part"].pose[:3, 3], (0, 0, 0.03), atol=1e-5)
    judge = JobJudge(name, scene, plan)
    assert judge.faults == set()
    np.testing.assert_allclose(judge.poses["part"], ON_SHELF, atol=2e-4)


def test_an_arm_of_four_joints_says_how_far_the_part_ends_turned():
    scene = floor_scene("desk_arm")
    scene.add("part", Cylinder(0.008, 0.04), lie.pose((0.25, -0.08, 0.02)))
    plan = planned(
        scene, [Pick("part"), Place("part", lie.pose((0.25, 0.08, 0.02)))], scene.arm.home
    )
    assert "step 2 (place part): it ends turned by 35°" in plan.message
    judge = JobJudge("desk_arm", scene, plan)
    assert judge.faults == set()
    np.testing.assert_allclose(judge.poses["part"][:3, 3], (0.25, 0.08, 0.02), atol=2e-4)


def test_the_fingers_stop_at_the_part_and_the_tool_keeps_to_the_lines():
    scene = cell()
    plan = planned(scene, [Pick("part", Grasp(TOP, distance=0.08, open=0.03), lift=(0.01, 0, 0.1))])
    opening, _, approach, grip, _, lift = plan.actions
    assert (opening.position, grip.position) == (0.03, 0.0)
    assert grip.expected == pytest.approx(0.02 - 0.0005, abs=2e-5)  # a closed finger is 0.5 mm out
    assert plan.scene.joint_positions["gripper_joint"] == grip.expected
    at = (IN_BIN @ TOP)[:3, 3]
    above, lifted = np.add(at, [(0, 0, 0.08), (0.01, 0, 0.1)])
    for action, first, last in ((approach, above, at), (lift, at, lifted)):
        move = action.plan.trajectory
        points = scene.arm.fk(move(np.linspace(0, move.duration, 200)))[:, :3, 3]
        np.testing.assert_allclose(points[[0, -1]], [first, last], atol=1e-4)
        unit = (last - first) / np.linalg.norm(last - first)
        assert np.linalg.norm(np.cross(points - first, unit), axis=1).max() < 1e-4
        speeds = np.linalg.norm(np.diff(points, axis=0), axis=1) * 199 / move.duration
        assert speeds.max() == pytest.approx(0.1, rel=0.03)


def test_each_grasp_that_fails_gives_its_stage_and_its_reason():
    scene = cell()
    grasps = [
        Grasp(lie.pose((0, 0, 5), rpy=DOWN)),
        Grasp(SIDE),
        Grasp(TOP, open=0.01),
        Grasp(TOP, approach=(1, 0, 0), distance=0.2),
        Grasp(lie.pose((0, 0, 0.06), rpy=DOWN)),
        Grasp(TOP),
    ]
    plan = planned(scene, [Pick("part", grasps, lift=(0.2, 0, 0))])
    assert (plan.status, plan.failed_step, plan.actions) == ("collision", 1, ())
    assert [(each.stage, each.status) for each in plan.failures] == [
        ("grasp", "out_of_reach"),
        ("grasp", "collision"),
        ("grasp", "collision"),
        ("approach", "collision"),
        ("grip", "empty_grasp"),
        ("lift", "collision"),
    ]
    assert "finger would be 10 mm inside part" in plan.failures[2].message
    assert "grasp 6 at the stage lift: " in plan.message
    chosen = planned(scene, [Pick("part", grasps)]).grasps["part"]
    np.testing.assert_allclose(chosen.pose, TOP, atol=1e-5)


def test_fingers_must_close_onto_the_part_and_not_just_over_it():
    scene, over = cell(), lie.pose((0, 0, 0.03 + 0.01 + 0.0005), rpy=DOWN)
    grasps = [Grasp(over), Grasp(TOP, closed=0.022), Grasp(TOP, closed=0.0196)]
    statuses = [planned(scene, [Pick("part", grasp)]).status for grasp in grasps]
    assert statuses == ["empty_grasp", "empty_grasp", "solved"]


def test_a_neighbour_between_the_fingers_fails_the_grip():
    scene = cell()
    scene.add("pin", Box((0.004, 0.004, 0.06)), IN_BIN @ lie.pose((0, 0.03, 0)))
    (failure,) = planned(scene, [Pick("part", Grasp(TOP))]).failures
    assert failure.stage == "grip" and "would hit pin as it closes" in failure.message
    turned = planned(scene, [Pick("part")])  # the default grasps include a quarter turn
    assert JobJudge("cobot", scene, turned).faults == set()


def test_a_part_may_touch_the_floor_of_its_bin_but_not_pass_through_a_wall_of_it():
    scene = floor_scene()
    scene.add("bin", open_bin(), lie.pose((0.5, 0, 0.03)))
    scene.add("part", Box((0.3, 0.03, 0.03)), lie.pose((0.53, 0, 0.045)))
    assert planned(scene, [Pick("part", Grasp(TOP))])
    (failure,) = planned(scene, [Pick("part", Grasp(TOP), lift=(0.06, 0, 0.02))]).failures
    assert failure[::2] == ("lift", "part would hit bin")


def test_a_tall_part_is_gripped_near_its_top():
    scene = floor_scene()
    scene.add("part", Cylinder(0.02, 0.3), lie.pose((0.5, 0, 0.15)))
    plan = planned(scene, [Pick("part")])
    assert plan.grasps["part"].pose[2, 3] == pytest.approx(0.15 - 0.03, abs=1e-4)
    assert JobJudge("cobot", scene, plan).faults == set()


@pytest.mark.parametrize("tip", ["grasp_point", "tool0"])
def test_a_flat_part_is_gripped_with_the_fingertips_just_above_the_floor(tip):
    scene = floor_scene()
    scene.add("part", Box((0.03, 0.03, 0.006)), lie.pose((0.5, 0, 0.003)))
    start, arm = home(scene), Arm(scene.arm.robot, tip=tip)
    plan = planned(scene.for_arm(arm), [Pick("part")], start)
    assert scene.arm.fk(plan.actions[2].plan.end)[2, 3] == pytest.approx(0.01 + 0.002, abs=1e-4)
    assert JobJudge("cobot", scene, plan).faults == set()


def test_a_hand_with_two_driven_joints_is_not_taken_for_a_suction_cup():
    text = floor_scene().arm.robot.urdf.replace('<mimic joint="gripper_joint"/>', "")
    scene = Scene(Arm(parse_robot(text), tip="grasp_point"))
    scene.add("part", PART, IN_BIN)
    with pytest.raises(
        InputError, match=r"set gripper_joint .*: gripper_joint, right_finger_joint"
    ):
        planned(scene, [Pick("part")])


def test_the_grasp_is_chosen_so_that_the_place_works_too():
    scene = floor_scene()
    scene.add("stand", Box((0.05, 0.05, 0.3)), lie.pose((0.55, -0.2, 0.15)))
    scene.add("part", PART, lie.pose((0.55, -0.2, 0.33)))
    slot = boards(*(((0.1, 0.2, 0.01), (0, 0, z)) for z in (-0.035, 0.1)))
    scene.add("slot", slot, at := lie.pose((0.6, 0.2, 0.33)))
    place = Place("part", at, lift=(-0.12, 0, 0.01))
    refused = planned(scene, [Pick("part", Grasp(TOP)), place])
    assert (refused.failed_step, refused.failures[0].stage) == (2, "pose")
    plan = planned(scene, [Pick("part", [Grasp(TOP), Grasp(SIDE)]), place])
    np.testing.assert_allclose(plan.grasps["part"].pose, SIDE, atol=1e-5)
    assert JobJudge("cobot", scene, plan).faults == set()


def test_each_pose_that_fails_gives_its_stage_and_its_reason():
    scene, pick = cell(), Pick("part", Grasp(TOP))
    scene.add("post", Box((0.02, 0.01, 0.1)), ON_SHELF @ lie.pose((0, 0.1 + 0.04, 0.02)))
    poses = [ON_SHELF @ lie.pose(offset) for offset in ((0, 0, -0.005), (0, 0.1, 0), (0, 0, 0))]
    plan = planned(scene, [pick, Place("part", poses[:2])])
    assert plan.failures[0][::2] == ("pose", "part would be 5 mm inside shelf")
    assert plan.failures[1].stage in ("pose", "release") and "post" in plan.failures[1].message
    plan = planned(scene, [pick, Place("part", poses)])
    np.testing.assert_allclose(plan.scene.pose_of("part"), ON_SHELF, atol=2e-4)


def test_a_later_program_undoes_the_pick_of_an_earlier_one():
    scene = cell()
    first = planned(scene, [Pick("part", Grasp(TOP, distance=0.09, open=0.027))])
    planner, q = Planner(scene.arm, first.scene), first.trajectory(first.duration)
    second = plan_program(planner, JOB[1:], q, grasps=first.grasps)
    assert [a.position for a in second.actions if isinstance(a, GripAction)] == [0.027]
    end = scene.arm.fk(second.trajectory(second.duration))
    np.testing.assert_allclose(end[:3, 3], ON_SHELF[:3, 3] + (0, 0, 0.01 + 0.09), atol=2e-4)


@pytest.mark.parametrize(
    ("last", "steps", "stages"),
    [
        ("approach", JOB, ["open", "retreat", "reach"]),
        ("attach", JOB[1:], ["lift", "carry", "lower"]),
    ],
)
def test_a_job_that_was_stopped_in_contact_can_be_taken_up_again(last, steps, stages):
    scene = cell(padding=0.005)
    for action in planned(scene, [Pick("part", Grasp(TOP, open=0.023))]).actions:
        if isinstance(action, MoveAction):
            q = action.plan.end
        elif isinstance(action, GripAction):
            scene.set_joints({"gripper_joint": action.expected})
        else:
            action.apply(scene, q)
        if action.stage == last:
            break
    assert scene.in_collision(q)
    steps = [replace(s, grasps=Grasp(TOP, open=0.023)) if isinstance(s, Pick) else s for s in steps]
    plan = planned(scene, steps, q)
    assert [action.stage for action in plan.actions[:3]] == stages, plan.message
    np.testing.assert_allclose(plan.scene.pose_of("part"), ON_SHELF, atol=2e-4)


def test_a_held_part_brings_its_payload():
    scene, pick = cell(), Pick("part", Grasp(TOP))
    assert planned(scene, [replace(pick, payload=0.5)], check_torque=True)
    (failure,) = planned(scene, [replace(pick, payload=80)], check_torque=True).failures
    assert failure[:2] == ("lift", "torque_limit")


def test_a_payload_counts_where_collisions_are_not_checked():
    scene = cell()
    planner, pick = Planner(scene.arm, check_torque=True), Pick("part", Grasp(TOP), payload=80)
    assert plan_program(planner, [pick], home(scene), scene=scene).status == "torque_limit"


def test_a_pick_does_not_drop_what_was_gripped_and_attached_by_plain_steps():
    scene = floor_scene()
    here, there = lie.pose((0.45, -0.2, 0.03)), lie.pose((0.45, 0.2, 0.03))
    scene.add("part", PART, here)
    scene.add("other", PART, there)
    steps = [Grip(0.04), MoveL(here @ TOP), Grip(0.0), Attach("part"), Pick("other")]
    with pytest.raises(InputError, match=r"step 5 .* the fingers hold part"):
        planned(scene, steps)
    camera = Add("camera", Box((0.02, 0.02, 0.02)), lie.pose((0.1, 0, 0)), link="hand")
    assert planned(scene, [camera, Pick("other")])


def test_after_the_lift_the_part_is_checked_against_its_support_again():
    scene = cell()
    below = IN_BIN @ TOP @ lie.pose((0, 0, 0.005))
    plan = planned(scene, [Pick("part", Grasp(TOP)), MoveL(below)])
    assert (plan.failed_step, plan.contact.first, plan.contact.second) == (2, "part", "bin")


def test_only_the_moves_at_a_contact_may_touch():
    plan = planned(cell(), JOB)
    touching = {
        a.stage: a.touching for a in plan.actions if isinstance(a, MoveAction) if a.touching
    }
    assert touching == {"lift": (("part", "bin"),), "lower": (("part", "shelf"),)}


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([Pick("prat")], "step 1 .*did you mean 'part'"),
        ([Pick("floor")], "half-space"),
        ([Pick("part", Grasp(open=0.08))], "gripper_joint goes from 0 to 0.04, not to 0.08"),
        ([Place("part", ON_SHELF)], "part is not held"),
        ([Attach("part"), Pick("part")], "step 2 .*already held"),
        ([Pick("part"), Pick("wall")], "the fingers hold part"),
    ],
)
def test_a_mistake_names_its_step(steps, words):
    with pytest.raises(InputError, match=words):
        planned(cell(), steps)
