"""The stages of the pipeline, and that new goals, constraints and path planners fit into it."""

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import IKSolver, Planner
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import Constraint
from robotic_arm_ik.planning.context import PlanningContext
from robotic_arm_ik.planning.geometric_path import PolylinePath, WaypointPath
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.goals.joint_goal import JointGoal
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.pipeline import plan_to_goal
from robotic_arm_ik.planning.state_validator import StateValidator, snapshot_of

pytestmark = pytest.mark.compiled

LEFT, AHEAD, RIGHT = (np.array([yaw, 0.3, 0.4, 0.0, 0.8, 0.0]) for yaw in (0.6, 0.0, -0.6))


@pytest.fixture(scope="module")
def arm():
    return load("industrial_arm")


def context_for(arm, scene=None, constraints=()):
    state = RobotState(arm.robot, {})
    validator = StateValidator(
        arm.joint_names, snapshot_of(scene), constraints=constraints, state=state
    )
    return PlanningContext.create(validator, arm.limits, "minimum_snap")


def with_ball_ahead(arm):
    scene = Scene(arm)
    scene.add("ball", Sphere(0.05), arm.fk(AHEAD))
    return scene


class WristBentBy(Constraint):
    def __init__(self, least):
        self.least = least

    def evaluate(self, state, names, rows):
        bend = rows[:, names.index("joint_5")]
        return bend >= self.least, abs(bend - self.least)

    def __str__(self):
        return "the bend of the wrist"


def test_a_request_sees_the_scene_as_it_was_when_it_began(arm):
    scene = Scene(arm)

    class EditingSolver(IKSolver):
        def solve(self, *arguments, **options):
            scene.add("ball", Sphere(0.05), arm.fk(RIGHT))
            return super().solve(*arguments, **options)

    planner = Planner(arm, scene, solver=EditingSolver(arm))
    assert planner.to_pose(arm.fk(RIGHT), LEFT).success
    assert planner.to_pose(arm.fk(RIGHT), LEFT).status == "collision"


def test_a_new_constraint_filters_the_goal_and_holds_along_the_path(arm):
    context, start = context_for(arm, constraints=[WristBentBy(0.0)]), LEFT * [1, 1, 1, 1, -1, 1]
    goal = PoseGoal(IKSolver(arm), arm.fk(start))
    assert next(goal.configurations(context.validator, start))[4] > 0
    assert plan_to_goal(context, JointGoal(RIGHT), LEFT).success
    plan = WaypointPath(np.array([start, RIGHT])).plan(context, LEFT)
    assert plan.status == "breaks_path" and "the bend of the wrist" in plan.message
    with pytest.raises(RefusalError, match="the nearest breaks the bend of the wrist"):
        plan_to_goal(context_for(arm, constraints=[WristBentBy(9.0)]), goal, LEFT)


def test_a_new_goal_and_a_new_path_planner(arm):
    class Right(Goal):
        def configurations(self, validator, start):
            yield RIGHT

    def over_the_top(context, start, ends):
        end = next(ends)
        for lift in (0.0, 0.5):
            yield PolylinePath(np.array([start, AHEAD - lift * np.eye(6)[1], end]), 0.02)

    context = context_for(arm, with_ball_ahead(arm))
    assert plan_to_goal(context, Right(), LEFT).status == "collision"
    move = plan_to_goal(context, Right(), LEFT, over_the_top).trajectory
    assert move(move.duration) == pytest.approx(RIGHT) and move(move.duration / 2)[1] < 0
