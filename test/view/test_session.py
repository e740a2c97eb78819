"""What the browser view does with targets, on a clock of our own."""

import numpy as np
import pytest
from support.arms import ALL_NAMES, load

from robotic_arm_ik import IKSolver, lie
from robotic_arm_ik.collision import Box, Scene
from robotic_arm_ik.view.backend import PlaybackArm
from robotic_arm_ik.view.initial_target import initial_targets
from robotic_arm_ik.view.session import Session, Severity

DOWN = lie.pose((0.5, 0.2, 0.4), rpy=(np.pi, 0, 0))


def start(clock, name="industrial_arm", scene=None, is_real=False):
    backend = PlaybackArm(load(name), scene, clock)
    backend.is_real = is_real
    return Session(backend)


def joints(session):
    positions = session.backend.positions()
    return np.array([positions[name] for name in session.arm.joint_names])


def finish(session, clock):
    clock.now += 100.0
    session.poll_outcome()
    return joints(session)


@pytest.mark.parametrize("name", ALL_NAMES)
def test_every_arm_opens_with_a_move_to_its_target(name, clock):
    session = start(clock, name)
    session.set_first_reachable_target(initial_targets(session.solver))
    q = finish(session, clock)
    assert session.status.headline == "Arrived"
    assert session.trajectory.duration > 0
    np.testing.assert_allclose(session.arm.fk(q)[:3, 3], session.target[:3, 3], atol=2e-6)


def test_every_branch_is_listed_once_and_can_be_picked(clock):
    session = start(clock)
    session.set_target(DOWN)
    expected = IKSolver(session.arm).solve_all(DOWN)
    assert len({branch.name for branch in session.branches}) == len(expected) > 1
    for index, branch in enumerate(session.branches):
        session.select_branch(index)
        np.testing.assert_allclose(finish(session, clock), branch.q, atol=1e-9)
        np.testing.assert_allclose(session.arm.fk(branch.q), DOWN, atol=1e-6)


def test_a_new_target_in_mid_move_makes_no_jump(clock):
    session = start(clock)
    session.set_target(DOWN)
    clock.now = halfway = session.trajectory.duration / 2
    q, q_dot = joints(session), session.trajectory(halfway, 1)
    session.set_target(lie.pose((0, -0.3, 0)) @ DOWN)
    np.testing.assert_allclose(joints(session), q, atol=1e-9)
    np.testing.assert_allclose(session.trajectory(0.0, 1), q_dot, atol=1e-9)


def test_a_real_arm_moves_only_when_told(clock):
    session = start(clock, is_real=True)
    session.set_target(DOWN)
    other = next(i for i, branch in enumerate(session.branches) if branch is not session.chosen)
    session.select_branch(other)
    picked = session.chosen.q
    session.set_profile("constant_acceleration")
    session.set_solver("jacobian", "pose")
    assert session.status.headline == "Preview"
    np.testing.assert_array_equal(finish(session, clock), session.arm.home)
    session.move()
    np.testing.assert_allclose(finish(session, clock), picked, atol=1e-5)


def test_live_mode_on_a_real_arm_is_for_drags_alone(clock):
    session = start(clock, is_real=True)
    session.follow_target = True
    session.set_target(DOWN, typed=True)
    session.select_branch(0)
    np.testing.assert_array_equal(finish(session, clock), session.arm.home)
    session.set_target(DOWN)
    np.testing.assert_allclose(session.arm.fk(finish(session, clock)), DOWN, atol=1e-6)


def test_a_target_out_of_reach_is_explained_and_outlasts_an_older_outcome(clock):
    session = start(clock)
    session.set_target(DOWN)
    session.set_target(lie.pose((3, 0, 0)))
    session.move()
    np.testing.assert_allclose(session.arm.fk(finish(session, clock)), DOWN, atol=1e-6)
    assert (session.status.severity, session.status.headline) == (Severity.ERROR, "Out of reach")
    assert "no closer than" in session.status.text
    assert not session.branches


def test_a_target_inside_an_obstacle_names_it(clock):
    scene = Scene(load("industrial_arm"))
    scene.add("crate", Box((0.2, 0.2, 0.2)), DOWN)
    session = start(clock, scene=scene)
    session.set_target(DOWN)
    assert session.status.headline == "Collision"
    assert "crate" in session.status.text
    assert session.branches
    assert all(branch.collides for branch in session.branches)
    session.select_branch(0)
    np.testing.assert_array_equal(finish(session, clock), session.arm.home)


def test_another_profile_plays_the_same_move_again(clock):
    session = start(clock)
    session.set_target(DOWN)
    smooth, goal = session.trajectory, finish(session, clock)
    session.set_profile("constant_acceleration")
    np.testing.assert_allclose(joints(session), session.arm.home, atol=1e-12)
    assert session.trajectory.duration < smooth.duration
    np.testing.assert_allclose(finish(session, clock), goal, atol=1e-9)


def test_a_solver_that_does_not_suit_changes_nothing(clock):
    session = start(clock)
    with pytest.raises(ValueError, match="position"):
        session.set_solver("fabrik", "pose")
    assert (session.method, session.goal, session.solver.method) == ("auto", "pose", "analytic")


@pytest.mark.compiled
@pytest.mark.parametrize("is_real", [False, True])
def test_the_switch_for_detours_leads_around_a_crate_and_starts_no_real_arm(clock, is_real):
    arm, swing = load("industrial_arm"), 0.7 * np.eye(6)[0]
    scene, crate = Scene(arm), arm.fk(arm.home + swing)
    scene.add("crate", Box((0.15, 0.15, 0.15)), crate)
    session = start(clock, scene=scene, is_real=is_real)
    session.follow_target = True
    session.set_target(arm.fk(arm.home + 2 * swing))
    assert "switch on Detours" in session.status.text and session.tool_path is None
    session.set_detours(True)
    assert "the detour takes" in session.status.text
    assert np.linalg.norm(session.tool_path - crate[:3, 3], axis=1).min() > 0.075
    assert finish(session, clock) == pytest.approx(arm.home + (0 if is_real else 2 * swing))


@pytest.mark.compiled
def test_dragged_with_the_servo_the_arm_slides_along_what_is_in_its_way(clock):
    scene = Scene(load("industrial_arm"))
    scene.add("table", Box((0.4, 2.0, 0.1)), lie.pose((0.6, 0.0, 0.25)))
    session = start(clock, scene=scene)
    session.set_target(DOWN)
    finish(session, clock)
    session.set_servo(True)
    session.set_target(lie.pose((0, -0.3, -0.2)) @ DOWN)
    for _ in range(90):
        clock.now += 1 / 30
        session.step_servo()
        assert not scene.in_collision(joints(session))
    assert session.arm.fk(joints(session))[1, 3] == pytest.approx(-0.1, abs=0.01)
    assert session.status.headline == "Collision" and "table" in session.status.text
