"""What the browser view does with targets, on a clock of our own."""

from unittest.mock import Mock

import numpy as np
import pytest
from support.arms import ALL_NAMES, load

from robotic_arm_ik import IKSolver, lie
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision import Box, Scene, Sphere
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.view.initial_target import initial_targets
from robotic_arm_ik.view.obstacle_editor import ObstacleEditor
from robotic_arm_ik.view.playback_arm import PlaybackArm
from robotic_arm_ik.view.session import Session
from robotic_arm_ik.view.status import Severity

DOWN = lie.pose((0.5, 0.2, 0.4), rpy=(np.pi, 0, 0))
ARM = load("industrial_arm")
TURN = np.eye(6)[0]


def start(clock, name="industrial_arm", scene=None, is_real=False):
    backend = PlaybackArm(load(name), scene, clock)
    backend.is_real = is_real
    return Session(backend)


def swung(angle):
    return ARM.fk(ARM.home + angle * TURN)


def with_crate(clock, angle=0.7):
    scene = Scene(ARM)
    scene.add("crate", Box((0.15, 0.15, 0.15)), swung(angle))
    return start(clock, scene=scene)


def drag(session, clock, poses, frame=1 / 30):
    session.set_dragged(True)
    for pose in poses:
        session.set_target(pose)
        clock.now += frame
        session.update()
    session.set_dragged(False)


def joints(session):
    positions = session.backend.positions()
    return np.array([positions[name] for name in session.arm.joint_names])


def finish(session, clock):
    clock.now += 100.0
    session.update()
    return joints(session)


@pytest.mark.parametrize("name", ALL_NAMES)
def test_every_arm_opens_with_a_move_to_its_target(name, clock):
    session = start(clock, name)
    session.set_first_reachable_target(initial_targets(session.solver))
    q = finish(session, clock)
    assert session.status.headline == "Arrived"
    assert session.last_move.trajectory.duration > 0
    np.testing.assert_allclose(session.arm.fk(q)[:3, 3], session.target.pose[:3, 3], atol=2e-6)


def test_every_branch_is_listed_once_and_can_be_picked(clock):
    session = start(clock)
    session.set_target(DOWN)
    expected = IKSolver(session.arm).solve_all(DOWN)
    assert len({branch.name for branch in session.target.branches}) == len(expected) > 1
    for index in range(len(expected)):
        branch = session.target.branches[index]
        session.select_branch(index)
        np.testing.assert_allclose(finish(session, clock), branch.q, atol=1e-9)
        np.testing.assert_allclose(session.arm.fk(branch.q), DOWN, atol=1e-6)


def test_a_new_target_in_mid_move_makes_no_jump(clock):
    session = start(clock)
    session.set_target(DOWN)
    clock.now = halfway = session.last_move.trajectory.duration / 2
    q, q_dot = joints(session), session.last_move.trajectory(halfway, 1)
    session.set_target(lie.pose((0, -0.3, 0)) @ DOWN)
    np.testing.assert_allclose(joints(session), q, atol=1e-9)
    np.testing.assert_allclose(session.last_move.trajectory(halfway + 1e-12, 1), q_dot, atol=1e-9)


def test_a_real_arm_moves_only_when_told(clock):
    session = start(clock, is_real=True)
    session.set_target(DOWN)
    other = next(
        i for i, branch in enumerate(session.target.branches) if branch is not session.target.chosen
    )
    session.select_branch(other)
    picked = session.target.chosen.q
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
    assert not session.target.branches


def test_a_target_inside_an_obstacle_names_it(clock):
    scene = Scene(load("industrial_arm"))
    scene.add("crate", Box((0.2, 0.2, 0.2)), DOWN)
    session = start(clock, scene=scene)
    session.set_target(DOWN)
    assert session.status.headline == "Collision"
    assert "crate" in session.status.text
    assert session.target.branches
    assert all(branch.collides for branch in session.target.branches)
    session.select_branch(0)
    np.testing.assert_array_equal(finish(session, clock), session.arm.home)


def test_another_profile_plays_the_same_move_again(clock):
    session = start(clock)
    session.set_target(DOWN)
    smooth, goal = session.last_move.trajectory, finish(session, clock)
    session.set_profile("constant_acceleration")
    np.testing.assert_allclose(joints(session), session.arm.home, atol=1e-12)
    assert session.last_move.trajectory.duration < smooth.duration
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
    assert "switch on Detours" in session.status.text and session.shown_move.trajectory is None
    session.set_detours(True)
    assert "the detour takes" in session.status.text
    assert np.linalg.norm(session.shown_move.tool_path(arm) - crate[:3, 3], axis=1).min() > 0.075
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
        session.update()
        assert not scene.in_collision(joints(session))
    assert session.arm.fk(joints(session))[1, 3] == pytest.approx(-0.1, abs=0.01)
    assert session.status.headline == "Collision" and "table" in session.status.text


def test_a_refusal_in_mid_move_outlasts_that_move(clock):
    session = with_crate(clock)
    drag(session, clock, [swung(-0.5), swung(1.4)])
    assert session.backend.is_moving
    for _ in range(2):
        assert session.status.headline == "Collision"
        assert "crate" in session.status.text and "link_" in session.status.text
        q = finish(session, clock)
    np.testing.assert_allclose(q, ARM.home - 0.5 * TURN, atol=1e-6)


def test_a_refused_pick_does_not_outlast_its_target(clock):
    scene = Scene(ARM)
    scene.add("ceiling", Box((0.3, 0.3, 0.05)), lie.pose((0, 0, 1.25)))
    scene.set_floor(0.0)
    session = start(clock, scene=scene)
    session.set_target(DOWN)
    own, refused = session.solver.branch(finish(session, clock)), 0
    for index in range(len(session.target.branches)):
        for follows in (False, True):
            session.follow_target = False
            session.set_target(DOWN)
            session.select_branch(index)
            if session.status.severity is Severity.ERROR:
                refused, session.follow_target = refused + 1, follows
                session.set_target(lie.pose((0, 0.01 * refused, 0)) @ DOWN)
                session.move()
                assert session.solver.branch(finish(session, clock)) == own
                assert session.status.headline == "Arrived"
            session.reset_target()
    assert refused > 2


def test_on_a_real_arm_a_drag_never_makes_the_swing_to_a_picked_branch(clock):
    session = start(clock, is_real=True)
    session.follow_target = True
    own = session.solver.branch(ARM.home)
    session.select_branch(len(session.target.branches) - 1)
    assert session.solver.branch(session.target.chosen.q) != own
    session.set_target(swung(0.05))
    assert session.solver.branch(finish(session, clock)) == own


@pytest.mark.parametrize("frame", [1 / 30, 5.0])  # the arm blends, or comes to rest at each step
def test_another_profile_shows_the_whole_of_a_drag_in_both(clock, frame):
    session = start(clock)
    session.set_target(swung(-0.2))
    before = finish(session, clock)
    drag(session, clock, map(swung, np.linspace(-0.1, 0.8, 10)), frame)
    after = finish(session, clock)
    session.set_profile("constant_acceleration")
    move = session.shown_move
    assert (move.profile, move.compared.profile) == ("constant_acceleration", "minimum_snap")
    for curve in (move.trajectory, move.compared.trajectory):
        np.testing.assert_allclose(curve([0, 99]), [before, after], atol=1e-9)
    assert session.status.headline == "Replay" and "with minimum_snap" in session.status.text


def test_a_drag_around_an_obstacle_is_replayed_around_it_in_another_profile(clock):
    session = with_crate(clock)
    leaning_back = [ARM.fk(ARM.home + angle * TURN - 0.6 * np.eye(6)[1]) for angle in (0, 1.4)]
    drag(session, clock, [*leaning_back, swung(1.4)], 5.0)
    assert session.status.headline == "Arrived"
    session.set_profile("constant_acceleration")
    assert session.status.headline == "Replay"
    assert session.planner.check(session.shown_move.trajectory)


def test_the_last_move_is_kept_through_an_idle_move_and_a_preview(clock):
    session = start(clock)
    session.set_target(DOWN)
    made, goal = session.last_move, finish(session, clock)
    session.move()
    assert session.shown_move is made and session.status.headline == "Arrived"
    session.follow_target = False
    session.set_target(swung(-1.0))
    session.replay()
    assert session.shown_move is made
    np.testing.assert_allclose(joints(session), ARM.home, atol=1e-12)
    np.testing.assert_allclose(finish(session, clock), goal, atol=1e-12)
    assert session.status.headline == "Preview"
    np.testing.assert_allclose(session.shown_move.trajectory(0.0), goal, atol=1e-12)


@pytest.mark.compiled
def test_the_detour_changes_as_an_obstacle_is_added_dragged_and_removed(clock):
    session = start(clock, scene=Scene(ARM))
    session.set_target(swung(1.4))
    goal, editor = finish(session, clock), ObstacleEditor(session)
    editor.add(Box)
    session.update()
    assert "now blocked" in session.status.text and "box_1" in session.status.text
    assert not session.can_replay
    session.set_detours(True)
    paths = []
    for pose in (swung(0.6), swung(0.8)):
        editor.move(pose)
        session.update()
        assert "the detour takes" in session.status.text
        assert session.planner.check(session.shown_move.trajectory)
        paths.append(session.shown_move.tool_path(ARM))
    assert abs(paths[0] - paths[1]).max() > 0.01
    editor.remove()
    session.update()
    assert "the move takes" in session.status.text
    np.testing.assert_array_equal(finish(session, clock), goal)


def test_an_obstacle_dragged_into_a_running_move_brakes_it(clock):
    session = with_crate(clock, angle=-1.0)
    session.set_target(swung(2.5))
    clock.now += 0.1
    session.backend.put_obstacle("crate", Sphere(0.1), swung(1.8))
    session.update()
    assert finish(session, clock)[0] < 1.0
    assert session.status.headline == "Collision"


def test_an_obstacle_dragged_onto_the_arm_is_told_and_moves_nothing(clock):
    session = with_crate(clock)
    session.backend.put_obstacle("crate", Sphere(0.1), swung(0.0))
    np.testing.assert_array_equal(finish(session, clock), ARM.home)
    assert session.status.headline == "Collision" and "crate" in session.status.text
    session.backend.remove_obstacle("crate")
    session.update()
    assert session.status.headline == "Ready"


def test_a_refusal_for_a_silent_arm_ends_when_it_reports_again(clock, monkeypatch):
    session, silence = start(clock, is_real=True), RefusalError(Status.NO_JOINT_STATE, "silent")
    with monkeypatch.context() as patch:
        patch.setattr(session.backend, "halt", silence.outcome)
        patch.setattr(session.backend, "start", Mock(side_effect=silence))
        session.set_target(DOWN)
        session.update()
        assert session.status.headline == "No joint state"
    session.update()
    assert session.status.headline == "Preview"


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_done_the_status_fits_the_arm_and_the_target(clock, seed):
    session, random = with_crate(clock), np.random.default_rng(seed)
    profiles = ["minimum_snap", "constant_acceleration"]
    actions = [
        *[lambda: session.set_target(swung(random.uniform(-1, 1.5)))] * 3,
        lambda: session.set_target(lie.pose((3, 0, 0))),
        lambda: session.select_branch(random.integers(4)),
        lambda: session.set_profile(random.choice(profiles).item()),
        lambda: setattr(session, "follow_target", not session.follow_target),
        lambda: session.set_dragged(random.random() < 0.5),
        lambda: session.backend.put_obstacle("crate", Sphere(0.1), swung(random.uniform(-1, 2))),
        session.move,
        session.replay,
        session.reset_target,
    ]
    for _ in range(80):
        actions[random.integers(len(actions))]()
        session.update()
        clock.now += random.choice([0.03, 0.3, 30.0])
        session.update()
        headline, is_moving = session.status.headline, session.backend.is_moving
        is_there = np.allclose(ARM.fk(joints(session)), session.target.pose, atol=0.02)
        if headline in ("Arrived", "Ready"):
            assert is_there
        elif headline in ("Moving", "Replay"):
            assert is_moving
        elif headline == "Preview":
            assert not is_moving and session.planner.check(session.shown_move.trajectory)
            np.testing.assert_allclose(session.shown_move.trajectory(0), joints(session), atol=1e-9)
