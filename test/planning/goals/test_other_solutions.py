"""A blocked direct move to a pose's nearest solution, when the move to another one is free."""

import numpy as np
import pytest
from support.arms import load, random_configurations

from robotic_arm_ik import IKSolver, Planner, lie
from robotic_arm_ik.collision import Box, Scene
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator

pytestmark = pytest.mark.compiled


def blocked_moves(name, count):
    """In a small cell: a planner, and free starts with a free goal that `to_pose` refuses."""
    arm = load(name)
    scene = Scene(arm)
    scene.add("post", Box((0.1, 0.1, 1.2)), lie.pose((0.5, 0.0, 0.6)))
    scene.add("shelf", Box((0.4, 0.4, 0.05)), lie.pose((-0.1, 0.55, 0.7)))
    planner = Planner(arm, scene)
    free = [q for q in random_configurations(arm, count) if not scene.in_collision(q)]
    for start, pose in zip(free, arm.fk(np.array(free[1:]))):
        if (refusal := planner.to_pose(pose, start)).status == "collision":
            yield planner, start, pose, refusal


def end_of(plan):
    return plan.trajectory(plan.trajectory.duration)


def test_the_nearest_solution_with_a_free_move_is_taken_on_request_and_mentioned_otherwise():
    outcomes = []
    for planner, start, pose, refusal in blocked_moves("industrial_arm", 400):
        solutions = planner.solver.solve_all(pose, start)
        expected = next((q for q in solutions if planner.to_joints(q, start)), None)
        plan = planner.to_pose(pose, start, any_solution=True)
        assert ("any_solution=True" in refusal.message) == plan.success == (expected is not None)
        if plan.success:
            assert end_of(plan) == pytest.approx(expected)
        else:
            assert (plan.status, plan.message) == ("collision", refusal.message)
        outcomes.append(plan.success)
    assert 5 < sum(outcomes) < len(outcomes)


@pytest.mark.parametrize(("name", "count"), [("industrial_arm", 150), ("cobot", 15)])
def test_the_nodes_choose_the_same_and_keep_their_branch_if_told_to(name, count):
    rerouted = 0
    for planner, start, pose, _ in blocked_moves(name, count):
        solver, plan = planner.solver, planner.to_pose(pose, start, any_solution=True)
        validator = StateValidator(planner.arm.joint_names, planner.scene.snapshot())
        goal = PoseGoal(solver, pose)
        expected = end_of(plan) if plan else goal.nearest_valid(validator, start).q
        assert goal.nearest_reachable(validator, start, start).q == pytest.approx(expected)
        assert planner.arm.fk(expected) == pytest.approx(pose, abs=1e-5)
        rerouted += plan.success
        guarded = PoseGoal(solver, pose, allow_branch_change=False)
        try:
            q = guarded.nearest_reachable(validator, start, start).q
        except RefusalError as refusal:
            assert refusal.outcome.code in ("branch_change", "collision")
        else:
            assert solver.branch(q) == solver.branch(start)
    assert rerouted >= 2


def test_an_orientation_error_names_the_settings_that_would_accept_it():
    arm = load("desk_arm")
    solver, validator = IKSolver(arm, goal="position_first"), StateValidator(arm.joint_names)
    target = lie.pose([0.25, 0, 0.1], rpy=[np.pi, 0, 0.6])
    with pytest.raises(RefusalError, match="goal:=position") as refusal:
        PoseGoal(solver, target, 0.1).nearest_valid(validator, arm.home)
    assert refusal.value.outcome.code == "orientation_error"
    advised = float(str(refusal.value).split("max_orientation_error:=")[1].split()[0])
    result = PoseGoal(solver, target, advised).nearest_valid(validator, arm.home)
    assert advised - 1e-4 < result.rotation_error <= advised
