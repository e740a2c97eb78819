import numpy as np
import pytest
from numpy.polynomial.polynomial import polyval
from support.arms import load, random_configurations
from support.meshed_arms import meshed_scene
from support.scenes import gantry, joint, line, link, open_bin, scatter, smooth_move, urdf

from robotic_arm_ik import Arm, InputError
from robotic_arm_ik.collision import Box, Scene, Sphere
from robotic_arm_ik.lie.poses import pose
from robotic_arm_ik.model.parsers.urdf import parse_robot

SPECK = '<sphere radius="0.0005"/>'


def test_a_thin_plate_cannot_slip_between_samples():
    scene = Scene(gantry(SPECK))
    for x in np.random.default_rng(0).uniform(0.1, 2.9, 20):
        scene.add("plate", Box((0.001, 1, 1)), pose((x, 0, 0)))
        hit = scene.sweep(*line([0, 0, 0], [3, 0, 0]))
        assert (hit.contact.first, hit.contact.second) == ("probe", "plate")
        assert 3 * hit.time == hit.q[0] == pytest.approx(x - 0.001, abs=3e-5)
        assert scene.sweep(*line([0, 0, 0], [x - 0.00103, 0, 0])) is None


def test_the_bound_holds_for_a_slide_on_a_mimicked_turn():
    mimic = '<mimic joint="turn" multiplier="3"/>'
    robot = urdf(
        *(link(name) for name in "abc"),
        link("tip", SPECK),
        joint("turn", "revolute", "a", "b"),
        joint("geared", "revolute", "b", "c", more=mimic),
        joint("slide", "prismatic", "c", "tip", "1 0 0"),
    )
    arm = Arm(parse_robot(robot))
    scene, (breakpoints, coefficients) = Scene(arm), smooth_move([0, 0.1], [1.4, 3])
    for time in np.linspace(0.3, 0.7, 15):
        scene.add("speck", Sphere(0.0), arm.fk(polyval(time, coefficients[0])))
        assert scene.sweep(breakpoints, coefficients).time == pytest.approx(time, abs=1e-3)


def test_an_excursion_within_a_later_piece_is_found():
    scene = Scene(gantry())
    scene.add("wall", Box((0.1, 1, 1)), pose((1, 0, 0)))
    coefficients = np.zeros((3, 3, 3))
    coefficients[2, :, 0] = 0, 4, -4
    hit = scene.sweep([0, 5, 5, 6], coefficients)
    assert hit.time == pytest.approx(5.5 - 0.1**0.5 / 2, abs=1e-4)
    assert scene.sweep([0, 5, 5, 6], 0.899 * coefficients) is None


@pytest.mark.compiled
@pytest.mark.parametrize("name", ["desk_arm", "cobot", "UR5 meshes"])
def test_sweeps_agree_with_dense_sampling(name):
    scene = meshed_scene(name) if " " in name else Scene(load(name))
    scatter(scene, 12, spread=0.3 if name == "desk_arm" else 0.6, size=0.05, keep_clear=0.2)
    scene.add("stick", Box((0.01, 0.01, 0.2)), pose((0, 0, 0.12)), link=scene.arm.tip)
    free = [q for q in random_configurations(scene.arm, 400) if not scene.in_collision(q)]
    hits = 0
    for start, end in zip(free[:40], free[40:80], strict=True):
        breakpoints, coefficients = smooth_move(start, start + 0.5 * (end - start))
        hit = scene.sweep(breakpoints, coefficients)
        times = np.linspace(0, hit.time if hit else 1, 1000)
        assert not any(map(scene.in_collision, polyval(times, coefficients[0]).T))
        if hit:
            hits += 1
            assert scene.distance(hit.q) <= hit.contact.distance + 1e-9 <= 2.1e-5
    assert 0 < hits < 40


@pytest.mark.parametrize("depth", [0.0, 0.002, 0.03])
@pytest.mark.parametrize("wall", ["box", "bin"])
def test_an_arm_that_starts_in_contact_may_leave_but_not_go_deeper(wall, depth):
    scene = Scene(gantry('<box size="0.1 0.1 0.1"/>'))
    if wall == "box":
        scene.add("wall", Box((0.02, 1, 1)), pose((0.21, 0, 0)))
    else:
        scene.add("wall", open_bin(), pose((0, 0, -0.15)))
    start = np.array([0.15 + depth, 0, 0])
    assert scene.in_collision(start)
    assert scene.sweep(*line(start, start)) is None
    assert scene.sweep(*line(start, [0, 0.05, 0])) is None
    assert scene.sweep(*line(start, [start[0], 0.002, 0])) is None
    for beyond in (0.001, 1.0):
        hit = scene.sweep(*line(start, [start[0] + beyond, 0, 0]))
        assert hit.contact.second == "wall"
        assert hit.q[0] - start[0] < 2e-4


@pytest.mark.compiled
@pytest.mark.parametrize("probe", ['<box size="0.1 0.1 0.1"/>', '<sphere radius="0.05"/>'])
@pytest.mark.parametrize("depths", [(0, 0, 0), (0.004, 0, -0.1), (0.002, 0.003, 0.001)])
def test_it_may_leave_the_corner_of_a_bin_but_go_through_no_side(probe, depths):
    scene = Scene(gantry(probe))
    scene.add("bin", open_bin())
    outward = np.array([1, 1, -1])
    start = np.array([0.15, 0.15, 0.05]) + outward * depths
    assert 0 <= scene.nearest(start).depth <= 1.5 * np.linalg.norm(np.maximum(depths, 0)) + 1e-3
    assert scene.sweep(*line(start, [0, 0, 0.2])) is None
    assert scene.sweep(*line(start, start + np.array([0, 0, 0.5]))) is None
    for way, depth in zip(np.diag(outward), depths):
        assert scene.sweep(*line(start, start + way * (0.002 - min(depth, 0)))) is not None


def test_an_arm_that_has_left_a_contact_may_not_come_back():
    scene = Scene(gantry())
    scene.set_floor(0.0)
    coefficients = np.zeros((1, 3, 3))
    coefficients[0, :, 2] = 0.04, 1, -1
    hit = scene.sweep([0, 1], coefficients)
    assert hit.time > 0.9
    assert hit.q[2] == pytest.approx(0.05, abs=1e-4)


def test_leaving_one_contact_does_not_excuse_another():
    scene = Scene(gantry())
    scene.set_floor(0.0)
    scene.add("lamp", Sphere(0.1), pose((0, 0, 1)))
    assert scene.sweep(*line([0, 0, 0.04], [0, 0, 2])).contact.second == "lamp"


@pytest.mark.compiled
def test_a_folded_arm_may_unfold_but_not_fold_further():
    scene = meshed_scene("UR5 meshes")
    start = np.array([0, -1.5, 2.0, -1.5, 0, 0])
    elbow = np.eye(6)[2]
    start = scene.sweep(*line(start, start + 1.1 * elbow)).q + 0.02 * elbow
    assert scene.in_collision(start)
    assert scene.sweep(*smooth_move(start, start - elbow)) is None
    assert scene.sweep(*smooth_move(start, start + 0.05 * elbow)) is not None


@pytest.mark.parametrize(
    ("breakpoints", "coefficients", "words"),
    [
        ([0, 1], np.zeros((1, 2, 4)), "shape"),
        ([0], np.zeros((0, 2, 3)), "at least one piece"),
        ([1, 0], np.zeros((1, 2, 3)), "never fall"),
        ([0, 1], np.full((1, 2, 3), np.nan), "finite"),
        ([0, 1e200], np.ones((1, 4, 3)), "too large"),
        ([0, 1, 2], np.ones((2, 2, 3)), "jumps"),
    ],
)
def test_bad_curves_are_refused(breakpoints, coefficients, words):
    with pytest.raises(InputError, match=words):
        Scene(gantry()).sweep(breakpoints, coefficients)
