"""Constraints, and the link poses that they are evaluated on."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.arms import load, random_configurations

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box, Cylinder, Sphere
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.orientation import OrientationConstraint
from robotic_arm_ik.planning.constraints.position import PositionConstraint

pytestmark = pytest.mark.compiled

TOOL = LinkFrame("tool0")


def at_home(arm):
    return RobotState(arm.robot, {}).with_values(arm.joint_names, arm.home)


def test_many_poses_at_once_through_a_mimic_joint():
    arm = load("desk_arm")
    names, rows = ["elbow", "gripper_joint"], np.array([[0.3, 0.0], [-1.0, 0.015]])
    state = at_home(arm)
    for row, pose in zip(rows, LinkFrame("right_finger").pose(state, names, rows)):
        expected = arm.robot.link_poses(state.with_values(names, row).positions)["right_finger"]
        assert pose == pytest.approx(expected)


@pytest.mark.parametrize("as_vector", [False, True])
def test_orientation_errors_are_scipys(as_vector):
    arm = load("cobot")
    rows, aim = random_configurations(arm, 200), lie.pose(rpy=(0.4, -0.2, 1.0))
    tolerances, axes = np.array([1.5, 0.8, 2.0]), aim[:3, :3]
    reached = arm.fk(rows)[:, :3, :3]
    if as_vector:  # about the axes of the frame that the aim is given in
        angles = Rotation.from_matrix(reached @ axes.T).as_rotvec()
    else:
        angles = Rotation.from_matrix(axes.T @ reached).as_euler("XYZ")
    constraint = OrientationConstraint(TOOL, aim, tolerances, axes if as_vector else None)
    holds, distances = constraint.evaluate(at_home(arm), arm.joint_names, rows)
    assert distances == pytest.approx(abs(angles).sum(axis=1))
    assert holds.tolist() == (abs(angles) < tolerances).all(axis=1).tolist()
    assert 10 < holds.sum() < 190


@pytest.mark.parametrize(
    ("offset", "inside"),
    [
        ((0.09, 0, 0), [True, True, True]),
        ((0, 0.06, 0.09), [True, True, False]),
        ((0.09, 0.09, 0), [True, False, False]),
        ((0, 0, 0.11), [False, False, False]),
    ],
)
def test_regions(offset, inside):
    state = at_home(load("cobot"))
    shapes, centre = (Box((0.2, 0.2, 0.2)), Cylinder(0.1, 0.2), Sphere(0.1)), TOOL.pose(state)
    constraints = [PositionConstraint(TOOL, np.array(offset), [(s, centre)]) for s in shapes]
    assert [c.evaluate(state, (), np.zeros((1, 0)))[0].item() for c in constraints] == inside
