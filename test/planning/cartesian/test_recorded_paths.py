"""Paths as people record them: dense, noisy, and with ambiguous turns."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.arms import load
from support.curves import assert_within

from robotic_arm_ik import IKSolver, Limits, Planner, lie
from robotic_arm_ik.collision import Scene, Sphere

pytestmark = pytest.mark.compiled
both_profiles = pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])
ARM = load("industrial_arm")
DOWN = lie.pose([0.5, 0, 0.3], quaternion=[1, 0, 0, 0])
EVEN = np.linspace(0, 1, 501)
SHAPES = {  # each is 0.1 m long
    "line": np.outer(EVEN, [0, 0.1, 0]),
    "uneven": np.outer(np.sort(np.random.default_rng(0).uniform(size=500)), [0, 0.1, 0]),
    "pauses": np.outer(np.pad(np.sin(np.pi / 2 * EVEN) ** 2, 100, "edge"), [0, 0.1, 0]),
    "arc": 0.05 * np.column_stack((np.cos(2 * EVEN) - 1, np.sin(2 * EVEN), 0 * EVEN)),
    "corner": 0.1 * np.column_stack((EVEN.clip(max=0.5), EVEN.clip(min=0.5) - 0.5, 0 * EVEN)),
}


def noise(seed, shape, size):
    random = np.random.default_rng(seed)
    directions = random.normal(size=shape)
    lengths = size * random.uniform(size=(shape[0], 1)) ** (1 / 3)
    return lengths * directions / np.linalg.norm(directions, axis=1, keepdims=True)


def recording(offsets, metres=0.0, radians=0.0):
    poses = np.tile(DOWN, (len(offsets), 1, 1))
    poses[:, :3, 3] += offsets + noise(1, offsets.shape, metres)
    turns = Rotation.from_rotvec(noise(2, offsets.shape, radians)).as_matrix()
    poses[:, :3, :3] = turns @ poses[:, :3, :3]
    return poses


def followed(poses, profile="minimum_snap"):
    start = IKSolver(ARM).solve(poses[0]).q
    return Planner(ARM, profile=profile).along(poses, start, speed=0.05).trajectory


def distance_to_polyline(points, corners):
    starts, moves = corners[:-1], np.diff(corners, axis=0)
    offsets = points[:, None] - starts
    shares = ((offsets * moves).sum(axis=2) / (moves * moves).sum(axis=1)).clip(0, 1)
    return np.linalg.norm(offsets - shares[..., None] * moves, axis=2).min(axis=1).max()


@both_profiles
@pytest.mark.parametrize("shape", SHAPES)
def test_the_tool_runs_through_noise_and_stays_within_the_tolerance(shape, profile):
    poses = recording(SHAPES[shape], 6e-5, 4e-4)
    move = followed(poses, profile)
    assert move.duration < 2.15  # 0.1 m at 0.05 m/s
    tool = ARM.fk(move(np.linspace(0, move.duration, 1000)))
    assert distance_to_polyline(tool[:, :3, 3], poses[:, :3, 3]) < 1e-4
    passed = ARM.fk(move(move.times[1:]))
    assert np.linalg.norm((passed - poses)[:, :3, 3], axis=1).max() < 1e-4
    turns = Rotation.from_matrix(passed[:, :3, :3].swapaxes(1, 2) @ poses[:, :3, :3])
    assert turns.magnitude().max() < 1e-3
    assert passed[-1, :3, 3] == pytest.approx(poses[-1, :3, 3], abs=5e-6)
    assert_within(move, ARM.limits)


@pytest.mark.parametrize(("shape", "metres"), [("corner", 0.0), ("arc", 0.0), ("line", 5e-4)])
def test_a_clean_path_and_a_weave_beyond_the_tolerance_are_not_smoothed(shape, metres):
    poses = recording(SHAPES[shape][::5], metres)
    move = followed(poses)
    assert ARM.fk(move(move.times[1:])) == pytest.approx(poses, abs=1e-5)


@both_profiles
def test_retime_runs_through_noise_also_along_a_joint_limit(profile):
    clean = 0.7 * np.sin(np.outer(np.linspace(0, 3, 1000), [1, 1.3, 0.7, 1.7, 0.9, 2.1]))
    noisy = (clean + noise(3, clean.shape, 0.01)).clip(max=0.69)
    planner = Planner(ARM, profile=profile, limits=Limits(upper=0.69))
    move = planner.retime(noisy).trajectory
    assert move.duration < 1.15 * planner.retime(clean.clip(max=0.69)).trajectory.duration
    assert distance_to_polyline(move(np.linspace(0, move.duration, 500)), noisy) < 0.02
    assert_within(move, planner.limits)


def pointing_down(wrist_degrees):
    return np.radians([0, 30, 30, 0, 30, wrist_degrees])


@pytest.mark.parametrize("path", ["line", "screw"])
@pytest.mark.parametrize("angle", [np.pi, -np.pi, 3.14, -3.14])
@pytest.mark.parametrize("side", [1, -1])
def test_a_half_turn_goes_the_way_that_the_joint_limits_leave_free(side, angle, path):
    start = pointing_down(210 * side)
    goal = ARM.fk(start) @ lie.pose(rpy=[0, 0, angle])
    move = Planner(ARM).along([goal], start, path).trajectory
    assert move(move.duration) == pytest.approx(pointing_down(30 * side), abs=2e-3)
    assert ARM.fk(move(move.duration)) == pytest.approx(goal, abs=1e-6)


@pytest.mark.parametrize("side", [1, -1])
def test_half_turns_leave_room_for_what_follows_them(side):
    poses = [ARM.fk(pointing_down(side * wrist)) for wrist in (-80, 100, -80, 10, 100, 190, 280)]
    move = Planner(ARM).along(poses, pointing_down(side * 100)).trajectory
    assert ARM.fk(move(move.times[1:])) == pytest.approx(np.array(poses), abs=1e-3)
    assert_within(move, ARM.limits)


@pytest.mark.parametrize("side", [1, -1])
def test_a_half_turn_goes_the_way_that_is_free_of_obstacles(side):
    start = pointing_down(0)
    tool, scene = ARM.fk(start), Scene(ARM)
    goal = tool @ lie.pose([0, 0.2, 0], rpy=[0, 0, np.pi])  # a half circle of radius 0.1 m
    scene.add("post", Sphere(0.02), tool @ lie.pose([0.1 * side, 0.1, 0]))
    move = Planner(ARM, scene).along([goal], start, "screw").trajectory
    halfway = lie.inverse(tool) @ ARM.fk(move(move.duration / 2))
    assert halfway[0, 3] == pytest.approx(-0.1 * side, abs=0.01)


def test_a_turn_that_is_clearly_shorter_one_way_is_never_reversed():
    start = pointing_down(210)
    assert Planner(ARM).along([ARM.fk(pointing_down(389))], start).status == "joint_limit"
