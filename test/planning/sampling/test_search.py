"""The search on small scenes whose answers are known: goals, narrow ways, and failures."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.cells import empty_scene, stepped
from support.scenes import boxes_mesh, gantry, joint, link, open_bin, ring, urdf

from robotic_arm_ik import Arm, InputError, Planner, lie
from robotic_arm_ik.collision import Box, Capsule, Compound, Cylinder, HalfSpace, Scene, Sphere
from robotic_arm_ik.collision.spheres import robot_spheres
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.planning.sampling import search

LEFT, RIGHT = np.array([-0.8, 0.0, 0.1]), np.array([0.8, 0.0, 0.1])
GANTRY = gantry()  # its probe is a sphere of radius 0.05 at q
STATES = """<robot name="test"><group name="all"><chain base_link="base" tip_link="probe"/></group>
<group_state name="right" group="all"><joint name="x" value="0.8"/></group_state></robot>"""


def among(*shapes, **options):
    scene = Scene(GANTRY, **options)
    for n, (shape, position) in enumerate(shapes):
        scene.add(f"obstacle {n}", shape, lie.pose(position))
    return Planner(GANTRY, scene)


def around_a_ball(**options):
    return among((Sphere(0.3), (0, 0, 0.1)), **options)


def walled_in():
    walls = [
        (np.roll((0.02, 0.5, 0.5), n), RIGHT + np.roll((x, 0, 0), n))
        for n in range(3)
        for x in (-0.2, 0.2)
    ]
    return among(*((Box(size), centre) for size, centre in walls))


def test_the_way_around_a_ball_is_nearly_the_shortest():
    plan = around_a_ball().find_path(RIGHT, LEFT)
    assert plan and plan.trajectory is None and np.array_equal(plan.end, RIGHT)
    assert np.linalg.norm(stepped(plan.path) - (0, 0, 0.1), axis=1).min() > 0.35
    shortest = 2 * np.sqrt(0.8**2 - 0.35**2) + 2 * 0.35 * np.arcsin(0.35 / 0.8)
    assert shortest < np.linalg.norm(np.diff(plan.path, axis=0), axis=1).sum() < 1.1 * shortest


def test_a_free_direct_move_is_that_of_to_joints():
    for planner in (among((Sphere(0.3), (0, 1, 0))), Planner(GANTRY)):
        plan, direct = planner.plan(RIGHT, LEFT), planner.to_joints(RIGHT, LEFT)
        assert np.array_equal(plan.trajectory.coefficients, direct.trajectory.coefficients)
        assert np.array_equal(plan.path, [LEFT, RIGHT])
        assert np.array_equal(planner.find_path(RIGHT, LEFT).path, plan.path)
        assert planner.plan(LEFT, LEFT).trajectory.duration == 0 and planner.find_path(LEFT, LEFT)


@pytest.mark.compiled
@pytest.mark.parametrize(
    "shape",
    [
        Box((0.001, 1, 1)),
        Cylinder(0.2, 1.0),
        Capsule(0.2, 1.0),
        boxes_mesh(((0.01, 1, 1), (0, 0, 0))),
        ring(0.5, 0.1),
        Compound([(Sphere(0.2), lie.pose((0, y, 0))) for y in (-0.3, 0, 0.3)]),
    ],
    ids=lambda shape: type(shape).__name__,
)
@pytest.mark.parametrize("padding", [0.0, 0.1])
def test_every_shape_is_gone_around_with_its_padding(shape, padding):
    planner = among((shape, (0, 0, 0.1)), (HalfSpace(), (0, 0, -0.1)), padding=padding)
    plan = planner.plan(RIGHT, LEFT)
    assert len(plan.path) > 2 and planner.check(plan.trajectory)


@pytest.mark.compiled
@pytest.mark.parametrize("gap", [2e-3, 1e-4])
def test_a_goal_nearer_to_a_surface_than_the_spheres_can_tell(gap):
    planner, goal = among((open_bin(), (0.8, 0, 0))), np.array([0.8, 0.15 - gap, 0.05 + gap])
    assert planner.scene.distance(goal) == pytest.approx(gap)
    assert planner.check(planner.plan(goal, LEFT).trajectory)
    assert planner.check(planner.plan(LEFT, goal).trajectory)


@pytest.mark.compiled
def test_a_way_that_is_too_narrow_for_the_spheres():
    """A table slides under a roof that clears it by 0.1 mm, and around a post."""
    slides = (
        joint("x", "prismatic", "base", "bridge", "1 0 0"),
        joint("y", "prismatic", "bridge", "table", "0 1 0"),
    )
    arm = Arm(
        parse_robot(
            urdf(link("base"), link("bridge"), link("table", '<box size="0.2 0.2 0.2"/>'), *slides)
        )
    )
    scene = Scene(arm)
    scene.add("roof", Box((0.3, 10, 0.1)), lie.pose((0, 0, 0.1501)))
    scene.add("post", Cylinder(0.1, 1))
    planner = Planner(arm, scene)
    assert planner.check(planner.plan([1, 0], [-1, 0]).trajectory)


@pytest.mark.compiled
def test_a_held_object_goes_around_too_and_may_touch_its_holder():
    planner = among((ring(0.5, 0.3), (0, 0, 0)))
    above, below = np.array([0, 0, 1.0]), np.array([0, 0, -1.0])
    assert len(planner.plan(below, above).path) == 2
    planner.scene.add("rod", Capsule(0.02, 0.6), lie.pose(rpy=(np.pi / 2, 0, 0)), link="probe")
    plan = planner.plan(below, above)
    assert len(plan.path) > 2 and planner.check(plan.trajectory)
    planner.scene.allow("rod", "obstacle 0")
    planner.scene.add("plug", Sphere(0.02))
    assert abs(planner.plan(below, above).path[:, :2]).max() < 0.2


def pointer(kind, limit=7.0):
    """A beam on one joint, and a post at 90° that stops it."""
    turn = (
        joint("turn", kind, "base", "beam")
        .replace('"-3"', f'"{-limit}"')
        .replace('"3"', f'"{limit}"')
    )
    arm = Arm(
        parse_robot(urdf(link("base"), link("beam", '<box size="1 0.05 0.05"/>', "0.5 0 0"), turn))
    )
    scene = Scene(arm)
    scene.add("post", Cylinder(0.05, 1), lie.pose((0, 0.7, 0)))
    return arm, scene


@pytest.mark.compiled
def test_a_joint_goes_the_other_way_round_where_the_goal_allows_it():
    plan = Planner(*pointer("continuous")).plan([2.5], [0.5])
    assert plan.end == pytest.approx([2.5 - 2 * np.pi]) and "other way round" in plan.message
    assert Planner(*pointer("revolute")).plan([2.5], [0.5]).status == "no_path"


@pytest.mark.compiled
def test_a_pose_may_take_any_turn_of_a_joint_within_its_limits():
    arm, scene = pointer("revolute")
    assert Planner(arm, scene).plan(arm.fk([2.5]), [0.5]).end == pytest.approx([2.5 - 2 * np.pi])


@pytest.mark.compiled
def test_a_mimic_joint_moves_in_the_search():
    follows = '<mimic joint="x" multiplier="-1"/>'
    elements = (
        *(link("base"), link("bridge"), link("probe", '<sphere radius="0.05"/>')),
        link("weight", '<sphere radius="0.05"/>', "0 0 1"),
        joint("y", "prismatic", "base", "bridge", "0 1 0"),
        joint("x", "prismatic", "bridge", "probe", "1 0 0"),
        joint("counter", "prismatic", "bridge", "weight", "1 0 0", more=follows),
    )
    arm = Arm(parse_robot(urdf(*elements)), tip="probe")
    scene = Scene(arm)
    scene.add("ball", Sphere(0.2), lie.pose((-0.5, 0, 1)))
    path = stepped(Planner(arm, scene).find_path([0, 1], [0, 0]).path)
    assert np.linalg.norm(path - (0, 0.5), axis=1).min() > 0.25


@pytest.mark.compiled
def test_any_of_several_poses_will_do():
    planner, start = walled_in(), np.array([0.8, -1, 0.1])
    poses = [lie.pose(at) for at in ((9, 0, 0), (1.0, 0, 0.1), RIGHT, (0.8, 1, 0.1))]
    assert planner.plan(poses, start).end == pytest.approx((0.8, 1, 0.1))
    assert planner.plan(poses[1:2], start).status == "collision"


def test_a_state_of_the_srdf_is_a_goal():
    assert np.array_equal(around_a_ball(srdf=STATES).find_path("right", LEFT).end, RIGHT)
    with pytest.raises(InputError, match="right"):
        around_a_ball(srdf=STATES).plan("rigth", LEFT)


@pytest.mark.parametrize("end", ["start", "goal"])
def test_an_end_in_collision_is_told_with_both_bodies(end):
    plan = around_a_ball().plan(**{"start": LEFT, "goal": RIGHT, end: [0.3, 0, 0]})
    assert plan.status == "collision" and plan.message == f"at the {end}, probe hits obstacle 0"
    assert (plan.contact.first, plan.contact.second) == ("probe", "obstacle 0")
    assert plan.path is None and plan.end is None


def test_a_goal_beyond_the_limits_is_told():
    assert around_a_ball().plan([4, 0, 0], LEFT).status == "joint_limit"


@pytest.mark.compiled
def test_a_goal_that_is_walled_in_has_no_path():
    plan = walled_in().plan(RIGHT, LEFT)
    assert plan.status == "no_path" and plan.trajectory is None


def test_a_timeout_ends_the_search():
    assert walled_in().plan(RIGHT, LEFT, timeout=0.05).status == "timed_out"


def test_fitting_spheres_does_not_count_against_the_timeout(monkeypatch):
    """On a clock that only a fit moves, and that by an hour."""
    fits, fit = [], robot_spheres.sphere_tree_of
    monkeypatch.setattr(robot_spheres, "sphere_tree_of", lambda s: fits.append(s) or fit(s))
    monkeypatch.setattr(time, "monotonic", lambda: 3600.0 * len(fits))
    planner = around_a_ball()
    planner.scene.add("new", Box((0.0123, 0.01, 0.01)), link="probe")
    assert planner.find_path(RIGHT, LEFT, timeout=1) and fits


def test_another_thread_cancels_a_running_search(monkeypatch):
    cancel, is_running, connect = threading.Event(), threading.Event(), search.connect
    monkeypatch.setattr(search, "connect", lambda *given: is_running.set() or connect(*given))
    with ThreadPoolExecutor(1) as pool:
        plan = pool.submit(walled_in().plan, RIGHT, LEFT, timeout=600, cancel=cancel)
        is_running.wait(600)
        cancel.set()
        assert plan.result().status == "cancelled"


@pytest.mark.compiled
def test_the_seed_alone_decides_the_path_in_any_thread():
    planner = around_a_ball()
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda n: planner.plan(RIGHT, LEFT, seed=n % 2).path, range(40)))
    assert all(np.array_equal(path, paths[n % 2]) for n, path in enumerate(paths))
    assert not np.array_equal(paths[0], paths[1])
    assert np.array_equal(planner.find_path(RIGHT, LEFT).path, paths[0])


@pytest.mark.compiled
def test_a_running_detour_carries_on_and_claims_no_blocked_line():
    planner = around_a_ball()
    move = planner.plan(RIGHT, LEFT).trajectory
    plan = planner.plan(RIGHT, move.between(0.1 * move.duration, move.duration))
    assert plan.trajectory.duration == pytest.approx(0.9 * move.duration)
    assert plan.path is None and plan.end == pytest.approx(RIGHT)


def test_a_move_that_cannot_brake_in_time_is_refused():
    direct = Planner(GANTRY).to_joints(RIGHT, LEFT).trajectory
    planner = around_a_ball()
    hit = planner.scene.sweep(direct.breakpoints, direct.coefficients)
    running = direct.between(hit.time - 0.005, direct.duration)
    for plan in (planner.plan(RIGHT, running), planner.find_path(LEFT, running)):
        assert plan.status == "collision" and "no room" in plan.message and plan.contact


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"goal": [0, 0]}, "goal must have shape"),
        ({"goal": np.zeros((0, 4, 4))}, "at least one pose"),
        ({"goal": np.zeros((4, 4))}, "not a rigid transform"),
        ({"goal": np.tile(np.eye(4), (257, 1, 1))}, "limit is 256"),
        ({"goal": "home"}, "needs a Scene with an SRDF"),
        ({"start": [0, np.nan, 0]}, "finite"),
        ({"start": [0, 2000, 0]}, "beyond 1000"),
        ({"timeout": -1}, "timeout must be"),
        ({"seed": 0.5}, "seed must be"),
        ({"seed": -1}, "seed must be"),
        ({"cancel": True}, "threading.Event"),
        ({"constraints": ["upright"]}, "KeepAxis or StayInside"),
    ],
)
def test_bad_input_is_named(given, words):
    with pytest.raises(InputError, match=words):
        around_a_ball().plan(**{"goal": RIGHT, "start": LEFT, **given})


@pytest.mark.compiled
def test_warming_up_works_in_any_scene():
    scene = empty_scene("industrial_arm").copy()
    scene.add("everything", Sphere(5.0))
    for planner in (Planner(scene.arm, scene), Planner(scene.arm)):
        planner.warm_up(detours=True)
    assert search.connect.signatures and search.simplify.signatures and search.fit_blends.signatures


def test_direct_moves_load_nothing_of_the_search():
    code = (
        "import sys; from robotic_arm_ik import Arm, Planner, collision\n"
        "import robotic_arm_ik.planning.detour_solution, robotic_arm_ik.execution.submission\n"
        "arm = Arm.from_urdf('desk_arm')\n"
        "assert Planner(arm, collision.Scene(arm)).to_joints(arm.home + 0.1, arm.home)\n"
        "print([name for name in sys.modules if 'spheres' in name or '.sampling' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
