"""The direct move to a goal, with what its plan should say about the choice of IK solution."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.lie.poses import angle_between
from robotic_arm_ik.planning.context import PlanningContext, Start, final_configuration
from robotic_arm_ik.planning.goals.joint_goal import JointGoal
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import Outcome, RefusalError
from robotic_arm_ik.planning.pipeline import direct_path, direct_paths, plan_to_goal
from robotic_arm_ik.planning.plan import Plan, with_note

_ANOTHER_IS_FREE = "the direct move to another IK solution is free: pass any_solution=True"


def plan_to_pose(
    context: PlanningContext, goal: PoseGoal, start: Start, any_solution: bool
) -> Plan:
    """The plan of `Planner.to_pose`, on checked input."""
    try:
        plan = plan_to_goal(context, goal, start, direct_paths if any_solution else direct_path)
    except RefusalError as refusal:
        return _without_valid_solution(context, goal, start, refusal.outcome)
    is_blocked = plan.status is Status.COLLISION and not any_solution
    if is_blocked and plan_to_goal(context, goal, start, direct_paths):
        return with_note(plan, _ANOTHER_IS_FREE)
    return noting_orientation(plan, goal.solver, goal.target)


def noting_orientation(plan: Plan, solver: IKSolver, target: Array) -> Plan:
    """The plan, with a note if it ends with another orientation than the target's."""
    if solver.goal != "position_first" or not plan.success or plan.end is None:
        return plan
    return with_note(plan, describe_orientation_miss(solver, plan.end, target))


def describe_orientation_miss(solver: IKSolver, q: Array, target: Array) -> str:
    """By how much a `position_first` solution misses the target's orientation, if it does."""
    if solver.goal != "position_first":
        return ""
    missed = np.degrees(angle_between(solver.arm.fk(q), target))
    return f"the orientation is {missed:.1f}° from the one asked for" if missed >= 0.05 else ""


def _without_valid_solution(
    context: PlanningContext, goal: PoseGoal, start: Start, refusal: Outcome
) -> Plan:
    """The refusal, unless the arm starts in contact and eases off to the nearest solution."""
    if not refusal.contacts:
        return Plan(Status(refusal.code), refusal.message)
    nearest = JointGoal(goal.solver.solve(goal.target, final_configuration(start)).q)
    easing = plan_to_goal(context, nearest, start)
    return easing or Plan(Status.COLLISION, refusal.message, contact=refusal.contacts[0])
