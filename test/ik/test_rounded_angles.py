"""Arms of under six joints whose URDF writes π/2 as 1.5708."""

from itertools import pairwise

import numpy as np
import pytest
from support.arms import load
from support.solutions import samples

from robotic_arm_ik import Arm, IKSolver, Planner, lie
from robotic_arm_ik.model.parsers.urdf import parse_robot


def five_joints(right_angle, tool=None):
    origins = [
        'xyz="0 0 0.1"',
        f'xyz="0 0 0.05" rpy="-{right_angle} 0 0"',
        'xyz="0.15 0 0"',
        'xyz="0.15 0 0"',
        f'xyz="0.08 0 0" rpy="0 {right_angle} 0"',
    ]
    parts = [
        f'<link name="l{i + 1}"/><joint name="j{i}" type="revolute"><parent link="l{i}"/>'
        f'<child link="l{i + 1}"/><origin {origin}/><axis xyz="0 0 1"/>'
        '<limit lower="-2.8" upper="2.8" effort="1" velocity="1"/></joint>'
        for i, origin in enumerate(origins)
    ]
    text = f'<robot name="five"><link name="l0"/>{"".join(parts)}</robot>'
    return Arm(parse_robot(text), tool=tool)


def downward(count, tilt=0.0):
    places = np.random.default_rng(0).uniform((0.15, -0.1, 0), (0.22, 0.1, 0.05), (count, 3))
    return np.array([lie.pose(place, rpy=(np.pi + tilt, 0, 0)) for place in places])


@pytest.mark.parametrize("method", ["auto", "jacobian"])
@pytest.mark.parametrize("name", ["1.5708", "1.57076", "so101"])
def test_the_tool_points_down_and_the_true_residual_is_reported(name, method):
    arm, targets = load(name) if name == "so101" else five_joints(name), downward(samples(200))
    batch = IKSolver(arm, method, "axis").solve_batch(targets)
    reached = arm.fk(batch.q)
    tilts = np.linalg.norm(np.cross(reached[:, :3, 2], targets[:, :3, 2]), axis=1)
    assert batch.success.all() and np.abs(reached - targets)[:, :3, 3].max() <= 1e-6
    assert batch.rotation_error == pytest.approx(tilts, abs=1e-10)
    assert 1e-6 < tilts.max() <= 1e-4
    assert "° off" in batch[tilts.argmax()].message


@pytest.mark.compiled
@pytest.mark.parametrize("tolerance", [1e-6, 1e-4, 1e-2])
@pytest.mark.parametrize("name", ["1.5708", "so101"])
def test_a_free_roll_does_not_swing_to_remove_the_residual(name, tolerance):
    off_centre = lie.pose((0.008, 0, 0.02), rpy=(0, 2 * 3.14159, 0))
    arm = load(name) if name == "so101" else five_joints(name, off_centre)
    solver, poses = IKSolver(arm, goal="axis", rotation_tolerance=tolerance), downward(6)
    for first, last in pairwise(poses):
        stream = [solver.solve(first).q]
        assert Planner(arm, solver=solver).along(last, stream[0]).success
        for target in np.linspace(first, last, 200):
            stream.append(solver.solve(target, stream[-1]).q)
        assert abs(np.diff(stream, axis=0)).max() < 0.02


@pytest.mark.parametrize(
    ("right_angle", "tilt", "tolerance"),
    [(1.5708, 0.0, 9e-7), (1.5708, 2e-4, 1e-6), (np.pi / 2, 5e-5, 1e-6)],
    ids=["a tighter tolerance", "beyond the allowance", "exact angles"],
)
def test_otherwise_the_tolerance_is_strict(right_angle, tilt, tolerance):
    solver = IKSolver(five_joints(right_angle), goal="axis", rotation_tolerance=tolerance)
    assert solver.solve(lie.pose((0.2, 0, 0.03), rpy=(np.pi + tilt, 0, 0))).status == "out_of_reach"
