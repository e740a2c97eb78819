import dataclasses
import threading

import numpy as np
import pytest
from support.sequences import assert_playable, down, square, tool_positions, tool_speeds

from robotic_arm_ik import InputError, Limits, Planner, lie
from robotic_arm_ik.collision import Box, Scene, Sphere
from robotic_arm_ik.planning import KeepAxis, MoveC, MoveJ, MoveL, StayInside

pytestmark = pytest.mark.compiled


def is_free(scene, move):
    return not any(map(scene.in_collision, move(np.linspace(0, move.duration, 1500))))


@pytest.mark.parametrize("blend", [0.0, 0.02])
def test_a_failure_names_its_step(arm, planner, start, blend):
    first = [MoveJ(down(0.5, 0.1), blend=blend), MoveL(down(0.6, 0.1), blend=blend)]
    scene = Scene(arm)
    scene.add("pin", Sphere(0.005), lie.pose((0.6, -0.2, 0.31)))
    narrow = Planner(arm, limits=Limits(lower=[-0.2, *arm.limits.lower[1:]]))
    for used, move, status, words in (
        (planner, MoveL(down(1e6, 0)), "out_of_reach", "leaves the arm's reach"),
        (planner, MoveJ(down(3, 0)), "out_of_reach", "out of reach"),
        (planner, MoveJ(start + 9), "joint_limit", "outside its limits"),
        (narrow, MoveL(down(0.6, -0.4)), "joint_limit", "reaches its limit of -0.200"),
        (
            Planner(arm, scene),
            MoveL(down(0.6, -0.4)),
            "collision",
            "would hit pin with the tool at",
        ),
    ):
        moves = [*first, dataclasses.replace(move, blend=blend), MoveJ(start)]
        plan = used.sequence(moves, start)
        assert (plan.status, plan.failed_step, plan.trajectory) == (status, 2, None)
        assert plan.message.startswith(f"step 3 ({type(move).__name__}): ")
        assert words in plan.message
    assert plan.contact.second == "pin"
    assert used.sequence(moves, start, names=list("abcd")).message.startswith("c: ")


@pytest.mark.parametrize("kind", [MoveL, MoveJ])
def test_a_blend_that_would_collide_is_shrunk(arm, start, kind):
    moves = [MoveL(down(0.5, 0, 0.6), blend=0.3), kind(down(0.5, 0.4, 0.6))]
    wide = Planner(arm).sequence(moves, start)
    scene = Scene(arm)
    middle = tool_positions(arm, wide.trajectory, wide.step_ends[:1])[0]
    scene.add("lamp", Sphere(0.005), lie.pose(middle - (0, -0.01, 0.005)))
    assert not is_free(scene, wide.trajectory)
    planner = Planner(arm, scene)
    plan = planner.sequence(moves, start)
    assert_playable(planner, plan)
    assert is_free(scene, plan.trajectory)
    assert "step 1 (MoveL): the blend is shrunk from 0.3 to " in plan.message
    assert "would hit lamp in a larger one" in plan.message
    assert tool_speeds(arm, plan.trajectory, plan.step_ends[:1]) > 0.05


def test_lines_blend_into_a_detour_and_out_of_it(arm):
    scene = Scene(arm)
    scene.add("wall", Box((0.4, 0.04, 0.5)), lie.pose((0.55, 0, 0.25)))
    planner = Planner(arm, scene)
    start = planner.solver.solve(down(0.5, 0.3, 0.1)).q
    lift, lower = MoveL(down(0.5, 0.3, 0.25), speed=0.2, blend=0.03), MoveL(down(0.5, -0.3, 0.1))
    over = MoveJ(down(0.5, -0.3, 0.25), blend=0.03)
    assert planner.sequence([lift, over, lower], start).failed_step == 1
    for constraints in (), [KeepAxis(direction=(0, 0, -1))]:
        detour = dataclasses.replace(over, detour=True, constraints=constraints)
        plan = planner.sequence([lift, detour, lower], start)
        assert_playable(planner, plan)
        move = plan.trajectory
        assert is_free(scene, move)
        times = np.linspace(0.1, move.duration - 0.1, 2000)
        assert abs(move(times, 1)).max(axis=1).min() > 0.02
        poses = arm.fk(move(times))
        on_lines = (times < plan.step_ends[0]) | (times > plan.step_ends[1])
        points = poses[on_lines & (poses[:, 2, 3] < 0.22), :2, 3]
        assert abs(abs(points) - (0.5, 0.3)).max() < 1e-4
    assert poses[:, 2, 2].max() < -np.cos(0.1001)


def test_a_constraint_holds_up_to_the_middle_of_a_blend(arm, planner, start):
    low = StayInside(Box((2, 2, 0.61)), lie.pose((0, 0, 0)))
    moves = [MoveJ(down(0.5, 0.3), blend=0.1, constraints=low), MoveL(down(0.5, 0.3, 0.6))]
    plan = planner.sequence(moves, start)
    times = np.linspace(0, plan.step_ends[0], 500)
    assert tool_positions(arm, plan.trajectory, times)[:, 2].max() < 0.3051
    assert "shrunk" in plan.message
    high = [MoveJ(down(0.5, 0, 0.6), constraints=low)]
    assert planner.sequence(high, start).status == "constraint_violated"


def test_torque_slows_the_ramps_and_not_the_bead(arm, planner, start):
    moves = [*square(speed=0.08, blend=0.02), MoveJ(down(0.4, 0.4, 0.6), blend=0.1), MoveJ(start)]
    hard = Limits(acceleration=40)
    free = Planner(arm, limits=hard).sequence(moves, start)

    def usage(plan, payload):
        states = plan.trajectory.states(np.linspace(0, plan.trajectory.duration, 5000), 3)
        return (abs(arm.torques(*states, payload=payload)) / arm.effort_limits).max()

    def heaviest_held(plan):
        q = plan.trajectory(np.linspace(0, plan.trajectory.duration, 500))
        weights = (abs(arm.torques(q, 0 * q, 0 * q, payload=mass)) for mass in range(200))
        return (
            next(mass for mass, each in enumerate(weights) if (each > arm.effort_limits).any()) - 1
        )

    payload = heaviest_held(free) / 2
    assert usage(free, payload) > 1.05
    loaded = Planner(arm, limits=hard, check_torque=True, payload=payload)
    plan = loaded.sequence(moves, start)
    assert_playable(loaded, plan)
    assert 0.85 < usage(plan, payload) <= 1
    times = np.linspace(0.2, plan.step_ends[2], 500)
    assert tool_speeds(arm, plan.trajectory, times) == pytest.approx(0.08, rel=0.02)

    far = [MoveL(down(0.6, 0), blend=0.02), MoveL(down(0.85, 0), blend=0.02), MoveL(down(0.5, 0))]
    payload = heaviest_held(planner.sequence(far, start)) + 1
    refused = Planner(arm, check_torque=True, payload=payload).sequence(far, start)
    assert refused.status == "torque_limit"
    assert refused.failed_step in (1, 2)
    assert "cannot hold the arm on the way" in refused.message


def test_a_sequence_can_be_cancelled(planner, start):
    cancel = threading.Event()
    cancel.set()
    assert planner.sequence(square(), start, cancel=cancel).status == "cancelled"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: MoveJ([[1, 2], [3, 4]]), "goal must have shape"),
        (lambda: MoveJ([np.nan]), "must be finite"),
        (lambda: MoveJ("home", blend=-1), "blend must be between 0"),
        (lambda: MoveJ("home", detour="yes"), "detour must be True or False"),
        (lambda: MoveJ("home", constraints=["up"]), "must be a KeepAxis or StayInside"),
        (lambda: MoveJ("home", profile="snap"), "minimum_snap"),
        (lambda: MoveL(np.ones((4, 4))), "not a rigid transform"),
        (lambda: MoveL(np.eye(4), speed=0), "speed must be between"),
        (lambda: MoveL(np.eye(4), speed_scale=2), "speed_scale must be between"),
        (lambda: MoveC((1, 2), np.eye(4)), "via must have shape"),
        (lambda: MoveC((1, 2, 1e300), np.eye(4)), "the limit is"),
    ],
)
def test_a_move_checks_its_arguments(make, words):
    with pytest.raises(InputError, match=words):
        make()


def test_a_sequence_checks_its_moves(planner, start):
    for moves, words in (
        ([], "at least one move"),
        (MoveJ(start), "at least one move"),
        ([MoveJ(start), np.eye(4)], r"step 2 \(ndarray\) must be a MoveJ"),
        ([MoveJ(start[:3])], r"step 1 \(MoveJ\): goal must have shape"),
        ([MoveJ("home")], r"step 1 \(MoveJ\): .* needs a Scene with an SRDF"),
        ([MoveJ(start)] * 10_001, "the limit is 10000"),
        ([MoveL(down(0.7, 0), speed=1e-6)], r"step 1 \(MoveL\): the move would take"),
    ):
        with pytest.raises(InputError, match=words):
            planner.sequence(moves, start)
    with pytest.raises(InputError, match="names must be a list of 1"):
        planner.sequence([MoveJ(start)], start, names=["a", "b"])


def test_a_move_does_not_change():
    pose = np.eye(4)
    move = MoveL(pose)
    pose[0, 3] = 1.0
    assert move.pose[0, 3] == 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        move.blend = 0.1
    with pytest.raises(ValueError, match="read-only"):
        move.pose[0, 3] = 1.0
