"""The named groups of a robot, and their solvers."""

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.parsers.srdf import parse_srdf
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.joint import JointConstraint
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroups, SolverOptions
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator

pytestmark = pytest.mark.compiled

TOOL = LinkFrame("tool0")


def at_home(arm):
    return RobotState(arm.robot, {}).with_values(arm.joint_names, arm.home)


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
