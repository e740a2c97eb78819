"""KeepAxis and StayInside, judged by Pinocchio's forward kinematics and by coal."""

import numpy as np
import pytest
from support.arms import PinocchioArm, random_configurations
from support.cells import CoalJudge, along, empty_scene, stepped
from support.scenes import gantry, ring

from robotic_arm_ik import Arm, InputError, Planner, Trajectory, lie
from robotic_arm_ik.collision import Box, Capsule, Cylinder, HalfSpace, Scene, Sphere, proximity
from robotic_arm_ik.planning import KeepAxis, StayInside

DOWN = (0, 0, -1)
LEFT, RIGHT = np.array([-0.8, 0.0, 0.0]), np.array([0.8, 0.0, 0.0])


def tilts(arm, configurations):
    peer = PinocchioArm(arm)
    return np.arccos([min(-peer.fk(q)[2, 2], 1) for q in configurations])


def pointing_down(planner, count):
    """Free configurations with the tool's z axis down."""
    arm, found = planner.arm, []
    for q in random_configurations(arm, 50 * count):
        result = planner.solver.solve(lie.pose(arm.fk(q)[:3, 3], rpy=(np.pi, 0, q[-1])))
        if result and not planner.scene.in_collision(result.q):
            found.append(result.q)
    return found[:count]


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("name", "tolerance"), [("cobot", 0.1), ("industrial_arm", 0.1), ("cobot", 0.01)]
)
def test_a_cup_stays_upright_where_the_direct_move_would_tip_it(name, tolerance):
    scene = empty_scene(name).copy()
    scene.add("post", Cylinder(0.05, 1.0), lie.pose((0.5, 0, 0)))
    arm, planner, judge, tipped = scene.arm, Planner(scene.arm, scene), CoalJudge(scene.arm), 0
    ends = pointing_down(planner, 12)
    for start, goal in zip(ends[::2], arm.fk(ends[1::2])):
        plan = planner.plan(goal, start, [KeepAxis(direction=DOWN, tolerance=tolerance)])
        assert plan, plan.message
        places = np.vstack([along(plan.trajectory), stepped(plan.path)])
        assert tilts(arm, places).max() <= tolerance + 3e-5 and not judge.contacts(scene, places)
        assert np.allclose(arm.fk(plan.end), goal, atol=1e-5) and planner.check(plan.trajectory)
        tipped += tilts(arm, along(planner.plan(goal, start).trajectory)).max() > 2 * tolerance
    assert tipped > 0


@pytest.mark.compiled
def test_constraints_hold_together_on_a_tool_frame_and_without_a_scene():
    arm = Arm.from_urdf("industrial_arm", tool=lie.pose((0.05, 0, 0.1), rpy=(0, 0.5, 0)))
    planner = Planner(arm)
    start, goal = (lie.pose((0.45, y, 0.3), rpy=(np.pi, 0, 0)) for y in (-0.35, 0.35))
    q, corridor = (
        planner.solver.solve(start).q,
        StayInside(Box((0.02, 1, 0.02)), lie.pose((0.45, 0, 0.3))),
    )
    plan = planner.plan(goal, q, [corridor, KeepAxis(direction=DOWN, tolerance=0.05)])
    peer, places = PinocchioArm(arm), along(plan.trajectory, 0.002)
    offsets = abs(np.array([peer.fk(q)[:3, 3] for q in places]) - (0.45, 0, 0.3))
    assert len(plan.path) > 2 and offsets[:, [0, 2]].max() <= 0.01 + 3e-5
    assert tilts(arm, places).max() <= 0.05 + 3e-5


ALONG_X = lie.pose((0, 0.1, 0), rpy=(0, np.pi / 2, 0))


@pytest.mark.parametrize(
    ("shape", "pose"),
    [
        (Box((0.1, 0.5, 2)), ALONG_X),
        (Cylinder(0.25, 2), ALONG_X),
        (Capsule(0.25, 1.6), ALONG_X),
        (Sphere(3.0), lie.pose((0, 2.85, 0))),
        (HalfSpace(), lie.pose(rpy=(np.pi / 2, 0, 0))),  # the start and the goal are on its border
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_tool_takes_the_way_that_is_inside_the_shape(shape, pose):
    scene = Scene(gantry())
    scene.add("wall", Box((0.1, 3, 6)), lie.pose((0, -1.35, 0)))
    for seed in range(2):
        plan = Planner(scene.arm, scene).plan(RIGHT, LEFT, [StayInside(shape, pose)], seed=seed)
        for q in along(plan.trajectory, 0.05):
            assert proximity(Sphere(0), lie.pose(q), shape, pose).distance <= 3e-5


def test_the_proof_finds_a_breach_that_lasts_a_millisecond():
    arm = gantry()
    region = StayInside(HalfSpace()).on(arm)

    def bump(height):  # z peaks at 0.4321 s
        return Trajectory([0, 1], [[[0, 0, height - 100 * 0.4321**2], [0, 0, 86.42], [0, 0, -100]]])

    assert region.first_breach(None, arm.joint_names, bump(0.0)) is None
    assert region.first_breach(None, arm.joint_names, bump(4e-5)) == pytest.approx(0.4321, abs=1e-3)


@pytest.mark.parametrize(("goal", "start"), [(RIGHT, LEFT), (LEFT, RIGHT), (lie.pose(RIGHT), LEFT)])
def test_an_end_that_breaks_a_constraint_is_told(goal, start):
    plan = Planner(gantry()).plan(goal, start, [StayInside(Sphere(0.1), lie.pose(LEFT))])
    assert plan.status == "constraint_violated" and "StayInside" in plan.message


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: KeepAxis(axis=(0, 0, 0)), "axis must not be zero"),
        (lambda: KeepAxis(direction=(0, 1)), "direction must have shape"),
        (lambda: KeepAxis(tolerance=0), "tolerance must be between"),
        (lambda: KeepAxis(tolerance=10), "tolerance must be between"),
        (lambda: StayInside(ring(1, 0.1)), "takes a Box"),
        (lambda: StayInside(Sphere(1), np.zeros((4, 4))), "rigid"),
        (lambda: Planner(gantry()).plan(RIGHT, LEFT, [KeepAxis()] * 17), "limit is 16"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(InputError, match=words):
        make()
