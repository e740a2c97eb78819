"""Which of the solutions is given: turns, branches, filters and paths."""

import numpy as np
import pytest
from support.arms import load, random_configurations
from support.generated_arms import generated_arm
from support.solutions import assert_meets, samples

from robotic_arm_ik import IKSolver, InputError, lie

LABELLED = ["scara", "yaw_planar_roll", "spherical_wrist", "three_parallel"]
LABELLED += [pytest.param(family, marks=pytest.mark.compiled) for family in ("swivel", "rail")]


def circle(arm, q, laps, steps=60, radius=0.015):
    poses = np.tile(arm.fk(q), (laps * steps + 1, 1, 1))
    angles = np.arange(len(poses)) * 2 * np.pi / steps
    poses[:, 1, 3] += radius * np.sin(angles)
    poses[:, 2, 3] += radius * (np.cos(angles) - 1)
    return poses


def follow(solver, poses, q):
    path = [q]
    for pose in poses:
        result = solver.solve(pose, path[-1])
        assert result.success
        path.append(result.q)
    return np.array(path)


@pytest.mark.parametrize("method", ["auto", "jacobian"])
def test_the_nearest_turn_within_the_limits_is_taken(method):
    arm = load("industrial_arm")
    q = arm.home
    q[5] = arm.limits.upper[5] - 0.3
    for turns in (0, 1):
        wanted = q - 2 * np.pi * turns * np.eye(6)[5]
        assert np.allclose(
            IKSolver(arm, method).solve(arm.fk(q), wanted + 0.1).q, wanted, atol=1e-4
        )


@pytest.mark.parametrize("method", ["auto", "jacobian"])
def test_a_continuous_joint_stays_near_its_measured_value(method):
    arm = generated_arm("spherical_wrist")
    arm.limits = arm.limits.replace(lower=-np.inf, upper=np.inf)
    q = np.array([0.3, 0.5, -0.9, 0.2, 1.0, 0.1]) + 2 * np.pi * np.array([1000, 0, 0, -37, 0, 5])
    assert np.abs(IKSolver(arm, method).solve(arm.fk(q), q + 0.05).q - q).max() < 1e-4


def test_a_seed_outside_the_limits_is_fine():
    arm = load("industrial_arm")
    q = arm.home
    q[1] = arm.limits.upper[1]
    assert np.allclose(IKSolver(arm).solve(arm.fk(q), q + 0.01).q, q)


@pytest.mark.parametrize("family", LABELLED)
def test_each_branch_has_its_own_labels_and_can_be_locked(family):
    arm = generated_arm(family)
    solver = IKSolver(arm)
    for target in arm.fk(random_configurations(arm, samples(10))):
        solutions = solver.solve_all(target)
        assert len({solver.branch(q) for q in solutions}) == len(solutions)
        for q in solutions if solver.exhaustive else solutions[:2]:
            locked = solver.solve(target, branch=solver.branch(q))
            assert locked.success and solver.branch(locked.q) == solver.branch(q)
            assert np.array_equal(solver.solve_all(target, branch=solver.branch(q)), [q])


def test_labels_mean_what_they_say():
    arm = load("industrial_arm")
    solver = IKSolver(arm)
    assert solver.branch(arm.home)[:2] == ("shoulder_front", "elbow_up")
    with pytest.raises(InputError, match="elbow_up"):
        solver.solve(np.eye(4), branch="elbow_upp")


@pytest.mark.parametrize("name", ["ur5e", "desk_arm"])
def test_elbow_up_is_the_higher_elbow(name):
    arm = load(name)
    arm = type(arm)(arm.robot, arm.base, arm.tip)
    arm.limits = arm.limits.replace(lower=-np.pi, upper=np.pi)
    solver, target = IKSolver(arm), arm.fk(load(name).home)
    link = arm.robot.joints[arm.joint_names[2]].child

    def height(label):
        q = solver.solve(target, branch=label).q
        return arm.robot.link_poses(dict(zip(arm.joint_names, q)))[link][2, 3]

    assert height("elbow_up") > height("elbow_down")


def test_a_filter_sees_each_solution_nearest_first():
    arm = load("industrial_arm")
    solver, target, seen = IKSolver(arm), arm.fk(arm.home + 0.2), []
    result = solver.solve(target, accept=seen.append)
    assert np.allclose(seen, solver.solve_all(target)) and len(seen) > 1
    assert (result.success, result.status) == (False, "rejected")
    assert f"{len(seen)} refused by the filter" in result.message
    second = solver.solve(target, accept=lambda q: not np.allclose(q, seen[0]))
    assert second.success and np.allclose(second.q, seen[1])


@pytest.mark.compiled
@pytest.mark.parametrize("method", ["auto", "jacobian"])
@pytest.mark.parametrize("family", ["swivel", "offset_seven", "rail"])
def test_a_filter_is_offered_the_redundancy(family, method):
    arm = generated_arm(family)
    q = arm.home
    result = IKSolver(arm, method).solve(
        arm.fk(q), q, accept=lambda c: 0.1 < abs(c - q).max() < 0.6
    )
    assert result.success
    assert_meets(arm, result.q, arm.fk(q))


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("family", "error"),
    [("swivel", 0), ("swivel", 1e-3), ("offset_seven", 0), ("torso", 0), ("rail", 0)],
)
def test_a_redundant_arm_comes_back_from_a_closed_path_as_it_left(family, error):
    arm = generated_arm(family, 1, error)
    starts = 0.6 * random_configurations(arm, 50)
    q = max(starts, key=lambda q: abs(np.linalg.det(arm.jacobian(q)[:, -6:])))  # far from singular
    path = follow(IKSolver(arm), circle(arm, q, 20), q)
    assert np.abs(np.diff(path, axis=0)).max() < 0.1
    assert np.abs(path[-1] - path[0]).max() < 1e-4


@pytest.mark.parametrize("name", ["industrial_arm", "ur5e", "ur5e_calibrated", "piper"])
@pytest.mark.compiled
def test_a_path_through_the_wrist_singularity_does_not_flip(name):
    arm = load(name)
    wanted = arm.home + np.linspace(0, 0.3, 41)[:, None]
    wanted[:, 4] = np.linspace(0.2, -0.2, 41)
    path = follow(IKSolver(arm), arm.fk(wanted), wanted[0])
    assert np.abs(np.diff(path, axis=0)).max() < 0.1


def test_at_a_limit_the_elbow_gives_way_rather_than_flip():
    arm = load("cobot")
    wanted = np.tile(arm.home, (40, 1))
    wanted[:, 0] = arm.limits.upper[0] + np.linspace(-0.2, 0.1, 40)
    path = follow(IKSolver(arm), arm.fk(wanted), wanted[0])
    assert np.abs(np.diff(path, axis=0)).max() < 0.15


def test_track_follows_a_path_and_ends_with_the_first_failure():
    arm = load("industrial_arm")
    solver, poses = IKSolver(arm), circle(arm, arm.home, 1)
    tracked = solver.track(poses, arm.home)
    assert tracked.success.all() and np.allclose(arm.fk(tracked.q), poses, atol=1e-9)
    assert solver.track(poses[::10], arm.home, max_step=0.01)[-1].status == "not_converged"
    poses[5] = lie.pose((9, 0, 0))
    assert list(solver.track(poses, arm.home).status) == [*5 * ["solved"], "out_of_reach"]
    wanted = np.tile(arm.home, (10, 1))
    wanted[:, 0] = arm.limits.upper[0] + np.linspace(-0.1, 0.1, 10)
    blocked = solver.track(arm.fk(wanted), wanted[0])
    assert len(blocked) == 6 and arm.joint_names[0] in blocked[-1].message
