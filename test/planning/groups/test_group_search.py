"""A group's search keeps MoveIt's kinds of constraint as SciPy judges them."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.arms import load
from support.cells import along

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box, Scene, Sphere
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.joint import JointConstraint
from robotic_arm_ik.planning.constraints.orientation import OrientationConstraint
from robotic_arm_ik.planning.constraints.position import PositionConstraint
from robotic_arm_ik.planning.context import PlanningContext
from robotic_arm_ik.planning.groups.group_planner import GroupPlanner, SpeedScaling
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroups, SolverOptions
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator

pytestmark = pytest.mark.compiled

ARM, TOOL = load("cobot"), LinkFrame("tool0")
GROUP = PlanningGroups(ARM, None, SolverOptions())["arm"]
START = np.array([-0.7, 0.3, 0.0, 1.5, 0.0, 1.2, -0.7])
GOAL, MIDDLE = START * [-1, 1, 1, 1, 1, 1, -1], START * [0, 1, 1, 1, 1, 1, 0]
SCENE = Scene(ARM)
SCENE.add("crate", Box((0.1, 0.1, 0.1)), ARM.fk(MIDDLE))


def near(q, tolerance=1e-4, joints=range(7)):
    own = [ARM.robot.joints[name] for name in ARM.joint_names]
    return [JointConstraint(own[index], q[index], tolerance, tolerance) for index in joints]


def searched(goals, constraints=()):
    state = RobotState(ARM.robot, dict(zip(ARM.joint_names, START)))
    validator = StateValidator(ARM.joint_names, SCENE.snapshot(), None, constraints, state)
    context = PlanningContext.create(validator, ARM.limits, "minimum_snap")
    rows = along(GroupPlanner(GROUP, context, SpeedScaling()).around_obstacles(goals).trajectory)
    assert not any(map(SCENE.in_collision, rows))
    return rows


@pytest.mark.parametrize("is_vector", [False, True])
@pytest.mark.parametrize(
    "tolerances",
    [(0.4, 0.4, 0.4), (0.15, 0.15, 6.3), (0.2, 3.2, 0.2), (3.2, 0.3, 0.3), (1, 0.2, 2)],
)
def test_an_orientation_is_kept(tolerances, is_vector):
    centre = ARM.fk(MIDDLE)
    axes = centre[:3, :3] if is_vector else None
    rows = searched([near(GOAL)], [OrientationConstraint(TOOL, centre, np.array(tolerances), axes)])
    turns = Rotation.from_matrix(centre[:3, :3].T @ ARM.fk(rows)[:, :3, :3])
    angles = turns.as_rotvec() @ centre[:3, :3].T if is_vector else turns.as_euler("XYZ")
    assert (abs(angles) <= np.array(tolerances) + 1e-3).all()


@pytest.mark.parametrize("thickness", [0.1, 0.001])
def test_the_tool_stays_in_a_plane(thickness):
    height = ARM.fk(START)[2, 3]
    slab = Box((3, 3, thickness)), lie.pose((0, 0, height))
    rows = searched([near(GOAL)], [PositionConstraint(TOOL, np.zeros(3), [slab])])
    assert abs(ARM.fk(rows)[:, 2, 3] - height).max() <= thickness / 2 + 1e-4


def test_joints_and_the_elbow_are_kept():
    def elbow(q):
        return ARM.robot.link_poses(dict(zip(ARM.joint_names, q)))["link_4"][2, 3]

    slab = Box((3, 3, 0.04)), lie.pose((0, 0, elbow(START)))
    level = PositionConstraint(LinkFrame("link_4"), np.zeros(3), [slab])
    rows = searched([near(GOAL)], [level, *near(START, 0.02, (2, 4))])
    assert abs(rows[:, [2, 4]]).max() <= 0.02 + 1e-6
    assert max(abs(elbow(q) - elbow(START)) for q in rows) <= 0.0201


def test_a_goal_whose_centre_is_in_an_obstacle_is_met_elsewhere_in_its_region():
    centre = ARM.fk(MIDDLE)
    end = searched([[PositionConstraint(TOOL, np.zeros(3), [(Sphere(0.15), centre)])]])[-1]
    assert np.linalg.norm(ARM.fk(end)[:3, 3] - centre[:3, 3]) <= 0.15
    assert abs(searched([near(MIDDLE, 0.4)])[-1] - MIDDLE).max() <= 0.4
    assert searched([near(MIDDLE), near(GOAL)])[-1] == pytest.approx(GOAL)
    with pytest.raises(RefusalError, match=r"at the goal, \w+ hits crate"):
        searched([near(MIDDLE)])
