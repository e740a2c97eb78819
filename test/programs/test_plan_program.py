import threading
from functools import partial

import numpy as np
import pytest
from support.jobs import DOWN, IN_BIN, ON_SHELF, cell, floor_scene, home

from robotic_arm_ik import Arm, InputError, Planner, lie
from robotic_arm_ik.collision import Box, Sphere
from robotic_arm_ik.planning import MoveJ, MoveL
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.programs import (
    Add,
    Attach,
    Detach,
    Grasp,
    Grip,
    Pick,
    Place,
    Remove,
    Wait,
    plan_program,
)
from robotic_arm_ik.programs.actions import allowing
from robotic_arm_ik.programs.hand import Hand

pytestmark = pytest.mark.compiled


def at(x, y, z):
    return lie.pose((x, y, z), rpy=DOWN)


def planned(scene, steps, **options):
    return plan_program(Planner(scene.arm, scene), steps, home(scene), **options)


def test_consecutive_moves_are_one_sequence_and_the_times_add_up():
    scene = floor_scene()
    moves = [MoveJ(at(0.4, 0, 0.4), blend=0.02), MoveL(at(0.4, 0.1, 0.4), speed=0.1)]
    plan = planned(scene, [Wait(0.5), *moves, Grip(0.02), MoveL(at(0.4, 0.1, 0.3))])
    alone = Planner(scene.arm, scene).sequence(moves, home(scene))
    assert [action.step for action in plan.actions] == [1, 2, 4, 5]
    ends = [span.end for span in plan.timeline]
    np.testing.assert_allclose(
        ends[:4], 0.5 + np.array([0, *alone.step_ends, alone.step_ends[1] + 0.5])
    )
    assert [span.step for span in plan.timeline] == [1, 2, 3, 4, 5]
    assert ends[-1] == pytest.approx(plan.duration) == pytest.approx(plan.trajectory.duration)
    np.testing.assert_allclose(plan.trajectory([ends[2], ends[3]]), [alone.end] * 2, atol=1e-9)
    action = plan.actions[1]
    assert [action.step_at(action.plan, t) for t in (0, alone.step_ends[0] + 0.01, 99)] == [2, 3, 3]


def test_each_move_meets_the_scene_as_the_steps_before_it_leave_it():
    scene, goal = floor_scene(), at(0.4, 0, 0.3)
    ball = Add("ball", Sphere(0.05), goal)
    refused = planned(scene, [ball, MoveL(at(0.35, 0, 0.5)), MoveL(goal)])
    assert (refused.status, refused.failed_step, refused.contact.second) == ("collision", 3, "ball")
    assert refused.message.startswith("step 3 (move_l): ")
    assert planned(scene, [ball, Remove("ball"), MoveL(goal)])
    assert list(scene.objects) == ["floor"]


def test_the_opening_of_the_fingers_counts_for_the_moves_after_it():
    scene = floor_scene()
    scene.add("pin", Box((0.01, 0.01, 0.1)), lie.pose((0.4, 0.035, 0.05)))
    down = [MoveJ(at(0.4, 0, 0.2)), MoveL(at(0.4, 0, 0.08))]
    assert planned(scene, [Grip(0.01), *down])
    assert "finger" in planned(scene, [Grip(0.03), *down]).contact.first
    plan = planned(scene, [*down, Grip(0.04)])
    assert "pin stops right_finger as it opens" in plan.message
    assert plan.actions[-1].expected == pytest.approx(0.03 - 0.0085, abs=2e-5)


def test_a_part_can_be_moved_with_plain_steps():
    scene = floor_scene()
    scene.add("part", Box((0.04, 0.04, 0.04)), lie.pose((0.4, 0, 0.02)))
    take = [Grip(0.04), MoveJ(at(0.4, 0, 0.1)), MoveL(at(0.4, 0, 0.02)), Grip(0), Attach("part")]
    plan = planned(scene, [*take, MoveL(at(0.4, 0.1, 0.2)), Grip(0), Detach("part")])
    np.testing.assert_allclose(plan.scene.pose_of("part")[:3, 3], (0.4, 0.1, 0.2), atol=1e-4)
    assert plan.scene.joint_positions["gripper_joint"] == pytest.approx(0.0195, abs=2e-5)


@pytest.mark.parametrize(
    ("name", "ends"), [("cobot", (0.04, 0)), ("cobot with pincers", (-0.7, 0))]
)
def test_which_end_of_the_travel_is_open_comes_from_the_geometry(name, ends):
    assert Hand(floor_scene(name)).ends(floor_scene(name)) == ends


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (MoveJ([0, 0]), r"step 3 \(move_j\): goal must have shape"),
        (MoveJ("home"), r"step 3 \(move_j\): .*SRDF"),
        (Grip(1), r"step 3 \(grip\): gripper_joint goes from 0 to 0.04"),
        (Detach("floor"), r"step 3 \(detach floor\): floor is not held"),
        (Add("hand", Sphere(1)), "step 3 .*a name that no link has"),
    ],
)
def test_bad_input_names_its_step(step, words):
    with pytest.raises(InputError, match=words) as raised:
        planned(floor_scene(), [Wait(1), MoveL(at(0.3, 0, 0.5)), step])
    assert raised.value.step == 3


def test_a_planner_without_a_scene_checks_no_move_and_still_knows_the_objects():
    scene, steps = cell(), [Pick("part"), MoveJ(at(0.55, 0, 0.3)), Place("part", ON_SHELF)]
    assert planned(scene, steps).failed_step == 2
    plan = plan_program(Planner(scene.arm), steps, home(scene), scene=scene)
    np.testing.assert_allclose(plan.scene.pose_of("part"), ON_SHELF, atol=2e-4)


@pytest.mark.parametrize("count", [1, 2])
def test_the_callers_goal_holds_for_each_pose_of_a_move(count):
    planner = Planner(Arm.from_urdf("desk_arm"))
    turned = lie.pose((0.25, 0, 0.08), rpy=(np.pi, 0, 1.0))  # which four joints cannot reach
    steps, start = [MoveJ(np.squeeze([turned] * count))], planner.arm.home
    assert plan_program(planner, steps, start)
    strict = partial(PoseGoal, planner.solver, max_orientation_error=0.1)
    assert plan_program(planner, steps, start, pose_goal=strict).status == "orientation_error"


def test_planning_can_be_cancelled():
    (cancel := threading.Event()).set()
    assert planned(cell(), [Pick("part")], cancel=cancel).status == "cancelled"


class TestCarryingOut:
    @pytest.fixture
    def job(self):
        scene = cell()
        plan = planned(scene, [Pick("part", Grasp(at(0, 0, 0.01))), Place("part", ON_SHELF)])
        return Planner(scene.arm, scene), {action.stage: action for action in plan.actions}, plan

    @pytest.mark.parametrize("sag", [0, 0.002])
    def test_every_action_holds_in_the_live_scene_even_if_the_arm_ends_a_little_off(self, job, sag):
        planner, actions, plan = job
        scene, q = planner.scene, plan.start
        for action in actions.values():
            if hasattr(action, "plan"):
                with allowing(scene, action.touching):
                    move = action.plan_from(planner, q)
                    assert move and planner.check(move.trajectory), move.message
                assert (move is action.plan) == (sag == 0 or action.stage == "reach")
                np.testing.assert_allclose(move.trajectory(0.0), q, atol=1e-9)
                q = move.end + sag
            elif hasattr(action, "expected"):
                action.check(action.expected)
                scene.set_joints({"gripper_joint": action.expected})
            else:
                action.apply(scene, q)
        np.testing.assert_allclose(scene.pose_of("part"), ON_SHELF, atol=1e-4 + 5 * sag)
        assert not scene.allowed

    def test_a_new_obstacle_gives_a_new_route_to_the_same_joint_values(self, job):
        planner, actions, plan = job
        ahead = actions["reach"].plan.trajectory
        planner.scene.add("ball", Sphere(0.02), planner.arm.fk(ahead(ahead.duration / 2)))
        move = actions["reach"].plan_from(planner, plan.start)
        assert not planner.check(ahead) and planner.check(move.trajectory)
        np.testing.assert_allclose(move.end, ahead(ahead.duration), atol=1e-9)

    def test_a_move_that_may_touch_does_not_start_from_elsewhere(self, job):
        planner, actions, plan = job
        assert actions["lower"].plan_from(planner, plan.start).status == "start_mismatch"

    def test_what_was_allowed_for_a_move_ends_with_it(self, job):
        scene = job[0].scene
        scene.allow("part", "wall", False)
        with pytest.raises(KeyboardInterrupt), allowing(scene, [("part", "wall"), ("part", "bin")]):
            scene.remove("bin")
            raise KeyboardInterrupt
        assert scene.allowed == {frozenset(("part", "wall")): False}
        np.testing.assert_array_equal(scene.pose_of("part"), IN_BIN)

    def test_fingers_that_close_on_nothing_or_do_not_open_are_a_failure(self, job):
        actions = job[1]
        actions["grip"].check(0.015)
        with pytest.raises(RefusalError, match="closed on nothing"):
            actions["grip"].check(0.001)
        with pytest.raises(RefusalError, match=r"stopped at 0.02, and should open to 0.04"):
            actions["release"].check(0.02)
