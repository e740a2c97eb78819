"""Groups, constraints and given trajectories, without ROS."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.arms import load, random_configurations

from robotic_arm_ik import InputError, Planner, lie
from robotic_arm_ik.collision import Box, Cylinder, Sphere
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.parsers.srdf import parse_srdf
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.joint import JointConstraint
from robotic_arm_ik.planning.constraints.orientation import OrientationConstraint
from robotic_arm_ik.planning.constraints.position import PositionConstraint
from robotic_arm_ik.planning.external_trajectories import points_on_chain, subdivide
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroups, SolverOptions
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator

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


def test_a_narrow_joint_constraint_picks_among_a_redundant_arms_solutions():
    arm = load("cobot")
    q = arm.home + np.array([0.2, 0.1, 0.7, 0.1, 0.2, 0.1, 0.3])
    elbow = JointConstraint(arm.robot.joints["joint_3"], q[2], 1e-4, 1e-4)
    group = PlanningGroups(arm, None, SolverOptions())["arm"]
    validator = StateValidator(arm.joint_names, constraints=[elbow], state=at_home(arm))
    found = group.pose_goal(at_home(arm), TOOL, arm.fk(q)).nearest_valid(validator, arm.home).q
    assert found[2] == pytest.approx(q[2], abs=1.1e-4)
    assert arm.fk(found) == pytest.approx(arm.fk(q), abs=1e-5)


def test_an_srdf_replaces_the_default_group():
    arm = load("desk_arm")
    srdf = parse_srdf(
        """<robot name="desk_arm">
          <group name="manipulator"><chain base_link="base_link" tip_link="hand"/></group>
          <group name="gripper"><joint name="gripper_joint"/></group>
        </robot>""",
        arm.robot,
    )
    groups = PlanningGroups(arm, srdf, SolverOptions())
    assert groups.own == ["manipulator"] and groups["gripper"].joint_names == ["gripper_joint"]
    with pytest.raises(RefusalError, match="manipulator, gripper"):
        groups["arm"]
    with pytest.raises(RefusalError, match="not fixed to"):
        groups["manipulator"].solver(LinkFrame("left_finger"))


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
