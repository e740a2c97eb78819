"""Trajectories that come from another planner, or go to one."""

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import InputError, Limits, Planner
from robotic_arm_ik.planning.external_trajectories import (
    points_on_chain,
    subdivide,
    without_cruising_breakpoints,
)
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.parameterization.rounded_polyline import parameterize_rounded

pytestmark = pytest.mark.compiled


def test_a_path_may_name_other_joints_only_if_they_stand():
    def points(grip):
        path = JointPath(["b", "grip"], [0, 1], [[1.0, 0.0], [2.0, grip]])
        return points_on_chain(path, ["a", "b"], np.array([5.0, 6.0]))

    assert points(0.0).positions.tolist() == [[5, 1], [5, 2]]
    with pytest.raises(InputError, match="grip"):
        points(0.01)


def test_subdividing_keeps_the_curve():
    arm = load("industrial_arm")
    move = Planner(arm).to_joints(arm.home + 0.5, arm.home).trajectory
    finer, times = subdivide(move, lambda t: np.diff(t) / 0.03), np.linspace(0, move.duration, 99)
    assert np.diff(finer.breakpoints).max() <= 0.03
    for order in range(3):
        assert finer(times, order) == pytest.approx(move(times, order), abs=1e-9)


def test_a_slow_searched_move_keeps_its_curve_with_fewer_pieces():
    corners = np.array([[0.0, 0.0], [2.0, 1.0], [2.0, 4.0]])
    bounds = Bounds.of(Limits(velocity=0.3, acceleration=5.0), 2)
    move = parameterize_rounded(corners, np.array([0.1]), 0.01, bounds, is_smooth=True)
    merged, times = without_cruising_breakpoints(move), np.linspace(0, move.duration, 999)
    assert len(merged.breakpoints) < len(move.breakpoints) / 3
    assert merged.states(times, 3) == pytest.approx(move.states(times, 3), abs=1e-8)
