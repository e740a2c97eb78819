from itertools import pairwise

import numpy as np
import pytest
from support.arms import load
from support.curves import assert_continues, assert_within, sample_times, usage

from robotic_arm_ik import IKSolver, Planner, lie
from robotic_arm_ik.collision import Box, Scene, Sphere

pytestmark = pytest.mark.compiled
LEFT, RIGHT = (np.array([yaw, 0.3, 0.4, 0.0, 0.8, 0.0]) for yaw in (0.6, -0.6))


@pytest.fixture(scope="module")
def arm():
    return load("industrial_arm")


def walled(arm):
    scene = Scene(arm)
    scene.add("plate", Box((0.4, 0.001, 2)), pose=lie.pose([0.6, 0, 0]))
    return scene


def is_free(scene, move):
    return not any(scene.in_collision(q) for q in move(np.linspace(0, move.duration, 500)))


def test_a_blocked_move_is_refused_with_the_two_bodies_and_the_time(arm):
    scene, unchecked = walled(arm), Planner(arm).to_joints(RIGHT, LEFT).trajectory
    for plan in (Planner(arm, scene).to_joints(RIGHT, LEFT), Planner(arm, scene).check(unchecked)):
        assert (plan.status, plan.trajectory, plan.contact.second) == ("collision", None, "plate")
        assert plan.message.startswith(f"{plan.contact.first} would hit plate at ")
        assert abs(scene.distance(unchecked(float(plan.message.split()[-2])))) < 3e-3


def test_a_blocked_line_gives_the_free_part(arm):
    scene = walled(arm)
    plan = Planner(arm, scene).along([arm.fk(RIGHT)], LEFT, partial=True)
    assert plan.status == "collision" and 0.1 < plan.fraction < 0.5
    assert is_free(scene, plan.trajectory)
    assert scene.distance(plan.trajectory(plan.trajectory.duration)) < 5e-3
    refused = Planner(arm, scene).along([arm.fk(RIGHT)], LEFT)
    assert refused.trajectory is None and refused.fraction == pytest.approx(plan.fraction)


def test_ik_passes_over_a_solution_that_collides():
    arm = load("cobot")
    scene, target = Scene(arm), arm.fk(arm.home + 0.4)
    nearest = IKSolver(arm).solve(target, seed=arm.home).q
    # A pebble just inside the elbow's far side, as seen from the start.
    elbow = type(arm)(arm.robot, tip=arm.joints[3].child)
    here, there = (elbow.fk(q[:4])[:3, 3] for q in (arm.home, nearest))
    away = (there - here) / np.linalg.norm(there - here)
    for reach in np.arange(0.15, 0, -0.005):
        scene.add("pebble", Sphere(0.01), pose=lie.pose(there + reach * away))
        if scene.in_collision(nearest):
            break
    move = Planner(arm, scene).to_pose(target, arm.home).trajectory
    assert scene.in_collision(nearest) and is_free(scene, move)
    assert arm.fk(move(move.duration)) == pytest.approx(target, abs=1e-5)


def test_a_goal_inside_an_obstacle_names_it(arm):
    scene = Scene(arm)
    scene.add("ball", Sphere(0.1), pose=arm.fk(RIGHT))
    plan = Planner(arm, scene).to_pose(arm.fk(RIGHT), LEFT)
    assert plan.status == "collision" and "ball" in plan.message


def test_an_arm_in_contact_may_move_away_but_not_further_in(arm):
    scene, start = walled(arm), LEFT.copy()
    while not scene.in_collision(start):
        start[0] -= 0.005
    assert Planner(arm, scene).to_joints(LEFT, start).success
    assert Planner(arm, scene).to_joints(RIGHT, start).status == "collision"


@pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])
def test_a_replan_never_swings_into_an_obstacle(arm, profile):
    scene, goal = walled(arm), LEFT.copy()
    while scene.distance(goal) > 0.003:
        goal[0] -= 0.001
    planner, away = Planner(arm, scene, profile=profile), np.add(LEFT, [0.5, 0, 0, 3, 0, 5])
    move = planner.to_joints(goal, np.add(LEFT, [1, 0, 0, 0, 0, 0])).trajectory
    for t in np.linspace(0.3, 0.95, 8) * move.duration:
        old = move.between(t, move.duration)
        new = planner.to_joints(away, old).trajectory
        assert is_free(scene, new)
        assert_continues(new, old, 2)


def distance_to_polyline(points, corners):
    steps, offsets = np.diff(corners, axis=0), points[:, None] - corners[:-1]
    shares = ((offsets * steps).sum(axis=2) / (steps**2).sum(axis=1)).clip(0, 1)
    return np.linalg.norm(offsets - shares[..., None] * steps, axis=2).min(axis=1).max()


@pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])
@pytest.mark.parametrize("each", [1, 50])
def test_retime_stays_near_the_path_without_stopping(arm, profile, each):
    corners = LEFT + np.array([[0, 0], [0.6, 0], [1, -0.5], [1, -1], [1.5, -1.2]]) @ np.eye(2, 6)
    dense = np.vstack([np.linspace(a, b, each + 1) for a, b in pairwise(corners)])
    planner = Planner(arm, Scene(arm), profile=profile)
    move = planner.retime(dense).trajectory
    assert distance_to_polyline(move(sample_times(move, 4)), corners) < 0.02
    assert move(move.times) == pytest.approx(dense, abs=0.025)
    assert move([0, move.duration]) == pytest.approx(corners[[0, -1]])
    assert abs(move(np.linspace(0.1, 0.9, 99) * move.duration, 1)).max(axis=1).min() > 0.1
    assert_within(move, arm.limits)
    assert usage(move, arm.limits).max() > 0.99


def test_retime_hugs_a_path_that_has_no_room_and_refuses_one_that_collides(arm):
    scene, corner = walled(arm), LEFT.copy()
    while scene.distance(corner) > 5e-4:
        corner[0] -= 2e-4
    path = [np.add(corner, [0.4, 0, 0, 0, 0, 0]), corner, np.add(corner, [0, 0, 0, 0, 0, 1])]
    assert is_free(scene, Planner(arm, scene).retime(path, tolerance=0.1).trajectory)
    assert Planner(arm, scene).retime([LEFT, RIGHT]).status == "collision"
    assert Planner(arm, scene).retime([LEFT, LEFT]).trajectory.duration == 0
