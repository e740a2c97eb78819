"""Every method and goal, on reachable targets and on others."""

import re

import numpy as np
import pytest
from scipy.optimize import minimize
from support.arms import joint_range, load, random_configurations, source
from support.generated_arms import FAMILIES, generated_arm
from support.solutions import (
    NAMES,
    assert_meets,
    errors,
    on_limits,
    right_angled,
    samples,
    stretched,
)

from robotic_arm_ik import Arm, IKSolver, lie
from robotic_arm_ik.ik import joint_velocities, manipulability


def assert_solves(solver, configurations, share):
    arm = solver.arm
    targets = arm.fk(configurations)
    batch = solver.solve_batch(targets, np.mean(joint_range(arm), axis=0))
    compared = {"position": np.s_[3:], "axis": np.s_[2:]}.get(solver.goal, np.s_[:])
    gaps = np.abs(arm.fk(batch.q) - targets)[:, :3, compared]
    assert batch.success.mean() >= share
    assert gaps[batch.success].max() <= solver.position_tolerance
    assert ((arm.limits.lower <= batch.q) & (batch.q <= arm.limits.upper)).all()
    return batch


@pytest.mark.parametrize("method", ["auto", "jacobian"])
@pytest.mark.parametrize("name", [*NAMES, *FAMILIES])
def test_reachable_poses_are_solved(name, method):
    arm = generated_arm(name) if name in FAMILIES else load(name)
    assert_solves(IKSolver(arm, method), random_configurations(arm, samples(300)), 0.999)


@pytest.mark.compiled
@pytest.mark.parametrize("draw", [right_angled, on_limits, stretched])
@pytest.mark.parametrize("name", NAMES)
def test_awkward_poses_are_solved(name, draw):
    assert_solves(IKSolver(load(name)), draw(load(name), 500), 0.998)


@pytest.mark.parametrize("method", ["auto", "analytic", "jacobian"])
@pytest.mark.parametrize("goal", ["position", "axis", "position_first"])
@pytest.mark.parametrize(
    "family", ["scara", "yaw_planar", "yaw_planar_roll", "palletizer", "swivel"]
)
def test_smaller_goals_are_met(family, goal, method):
    arm = generated_arm(family)
    assert_solves(IKSolver(arm, method, goal), random_configurations(arm, samples(200)), 0.995)


@pytest.mark.parametrize(("method", "share"), [("fabrik", 0.95), ("ccd", 0.98)])
@pytest.mark.parametrize("name", NAMES)
def test_fabrik_and_ccd_reach_positions_by_themselves(name, method, share):
    solver = IKSolver(load(name), method, "position", position_tolerance=1e-4)
    batch = assert_solves(solver, random_configurations(solver.arm, samples(200)), share)
    assert set(batch.method) == {method}


@pytest.mark.compiled
def test_a_method_that_falls_short_is_not_finished_by_another():
    arm = load("industrial_arm")
    solver = IKSolver(arm, "ccd", "position", position_tolerance=1e-8)
    batch = solver.solve_batch(arm.fk(stretched(arm, 20)))
    assert "not_converged" in batch.status and set(batch.method) == {"ccd"}
    assert (batch.position_error[~batch.success] > 1e-8).all()


@pytest.mark.compiled
def test_the_gripper_points_straight_down_at_every_square_of_a_chessboard():
    arm = load("desk_arm")
    solver = IKSolver(arm, "analytic", "axis")
    for x in np.linspace(0.12, 0.24, 8):
        for y in np.linspace(-0.06, 0.06, 8):
            result = solver.solve(lie.pose((x, y, 0.02), rpy=(np.pi, 0, 0)))
            assert result.success
            assert np.allclose(arm.fk(result.q)[:3, 2:].T, [(0, 0, -1), (x, y, 0.02)], atol=1e-6)


@pytest.mark.parametrize("method", ["auto", "jacobian"])
@pytest.mark.compiled
def test_position_first_gets_the_orientation_as_near_as_an_optimiser_does(method):
    arm = generated_arm("yaw_planar_roll")
    solver = IKSolver(arm, method, "position_first")
    for q in 0.7 * random_configurations(arm, 4):
        target = arm.fk(q) @ lie.pose(rpy=(0.3, -0.2, 0.2))
        best = minimize(
            lambda x, target=target: errors(arm.fk(x), target)[1],
            q,
            bounds=np.column_stack(joint_range(arm)),
            constraints={"type": "eq", "fun": lambda x, T=target: (arm.fk(x) - T)[:3, 3]},
        )
        result = solver.solve(target)
        assert result.success and result.position_error <= 1e-6
        assert result.rotation_error == pytest.approx(errors(arm.fk(result.q), target)[1])
        assert result.rotation_error <= best.fun + 1e-3


def test_a_tool_offset_is_what_reaches_the_target():
    tool = lie.pose((0.02, -0.05, 0.15), rpy=(0.3, 0.2, 0.1))
    arm = Arm.from_urdf(*source("industrial_arm"), tool=tool)
    target = arm.fk(arm.home + 0.3)
    assert_meets(load("industrial_arm"), IKSolver(arm).solve(target).q, target @ lie.inverse(tool))


@pytest.mark.parametrize("method", ["auto", "analytic", "jacobian", "fabrik", "ccd"])
def test_out_of_reach_says_how_far(method):
    arm = load("industrial_arm")
    target = lie.pose((3, 1, 0.5))
    distance = lambda q: np.linalg.norm((arm.fk(q) - target)[:3, 3])  # noqa: E731
    least = minimize(distance, arm.home, bounds=np.column_stack(joint_range(arm))).fun
    result = IKSolver(arm, method, "position" if method in ("fabrik", "ccd") else "pose").solve(
        target
    )
    assert (result.success, result.status) == (False, "out_of_reach")
    assert result.position_error == pytest.approx(least, abs=1e-4) == distance(result.q)
    assert f"{result.position_error:.4g} m" in result.message


def test_out_of_reach_names_the_nearest_position_and_no_angle_that_was_ignored():
    arm = load("industrial_arm")
    message = IKSolver(arm).solve(lie.pose((3, 1, 0.5))).message
    distance, *nearest = map(float, re.findall(r"-?[\d.]+", message))
    assert np.linalg.norm(np.subtract(nearest, (3, 1, 0.5))) == pytest.approx(distance, abs=1e-3)
    assert IKSolver(arm, goal="position", position_tolerance=1e-3).solve(lie.pose(nearest))


def test_out_of_reach_tells_an_orientation_from_a_position():
    arm = load("desk_arm")
    target = lie.pose((0.2, 0, 0.1), rpy=(np.pi / 2, 0, 0))  # sideways, out of the arm's plane
    result = IKSolver(arm).solve(target)
    distance, angle = errors(arm.fk(result.q), target)
    assert result.status == "out_of_reach" and IKSolver(arm, goal="position").solve(target)
    assert f"{distance:.4g} m and {np.degrees(angle):.3g}° from the nearest pose" in result.message
    assert "position can be reached" in result.message and "no closer" not in result.message


@pytest.mark.parametrize("method", ["auto", "analytic", "jacobian"])
def test_a_blocked_target_names_the_joint(method):
    arm = Arm.from_urdf("industrial_arm")
    q = arm.home
    arm.limits = arm.limits.replace(
        upper=[0.5, *arm.limits.upper[1:]], lower=[-0.5, *arm.limits.lower[1:]]
    )
    q[0] = 0.8
    solver = IKSolver(arm, method)
    result = solver.solve(arm.fk(q))
    assert (result.success, result.status, result.q[0]) == (False, "joint_limit", 0.5)
    assert f"upper limit of {arm.joint_names[0]}, 0.5: it would need 0.8" in result.message
    assert solver.solve_all(arm.fk(q)).shape == (0, 6)


@pytest.mark.compiled
def test_a_tolerance_below_rounding_does_not_converge():
    arm = load("industrial_arm")
    result = IKSolver(arm, position_tolerance=1e-30, rotation_tolerance=1e-30).solve(
        arm.fk(arm.home + 0.3) @ lie.pose(rpy=(0.1, 0.2, 0.3))
    )
    assert result.status == "not_converged" and result.position_error < 1e-9


@pytest.mark.parametrize("kind", ["aligned", "body", "spatial"])
def test_joint_velocities_give_the_twist(kind):
    arm, twist = load("cobot"), np.array([0.1, -0.2, 0.3, 0.05, 0.02, -0.04])
    assert np.allclose(
        arm.twist(arm.home, joint_velocities(arm, arm.home, twist, kind), kind), twist
    )


def test_joint_velocities_stay_bounded_through_a_singularity():
    arm = load("industrial_arm")
    q = arm.home
    for q[4] in (0.1, 1e-2, 1e-4, 1e-8, 0.0):
        for twist in np.eye(6):
            assert np.linalg.norm(joint_velocities(arm, q, twist, damping=0.05)) <= 1 / 0.05
    assert manipulability(arm, q) < 1e-12
    jacobian = arm.jacobian(arm.home, "body")
    assert manipulability(arm, arm.home) == pytest.approx(
        np.linalg.det(jacobian @ jacobian.T) ** 0.5
    )
