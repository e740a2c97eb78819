"""The one way from a goal to a motion. Every caller goes through these stages:

    goal                   goals/                     what is asked for
    goal configurations    Goal.configurations        the joint values that meet it, best first
    geometric path         geometric_path.py          where the arm goes, without times;
                           detours.py, sampling/      a search gives one around obstacles
    time parameterization  time_parameterization.py   trajectories along it, within the limits
    validation             validation.py              the first that is free and keeps constraints
    Plan                   plan.py                    that trajectory, or why there is none

A request that gives its own path, such as waypoints, enters at `GeometricPath.plan`. All stages
of one request share a `PlanningContext`, and with it one snapshot of the scene.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.context import PlanningContext, Start
from robotic_arm_ik.planning.geometric_path import GeometricPath, WaypointPath
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.plan import Plan

# Joins a start to goal configurations. It gives at least one path, and the best first.
PathPlanner: TypeAlias = Callable[
    [PlanningContext, Start, Iterator[Array]], Iterator[GeometricPath]
]


def direct_path(
    context: PlanningContext, start: Start, ends: Iterator[Array], min_duration: float = 0.0
) -> Iterator[GeometricPath]:
    """The path planner that goes straight, in joint space, to the best goal configuration."""
    yield WaypointPath(next(ends)[None], min_duration)


def direct_paths(
    context: PlanningContext, start: Start, ends: Iterator[Array]
) -> Iterator[GeometricPath]:
    """The path planner that tries the straight line to each goal configuration in turn."""
    return (WaypointPath(q[None]) for q in ends)


def plan_to_goal(
    context: PlanningContext, goal: Goal, start: Start, path_planner: PathPlanner = direct_path
) -> Plan:
    """Run all stages, and give the first plan that succeeds, or else the first refusal.

    Raises:
        RefusalError: No valid configuration meets the goal.
    """
    refusals = []
    for path in path_planner(context, start, goal.configurations(context.validator, start)):
        plan = path.plan(context, start)
        if plan.success:
            return plan
        refusals.append(plan)
    return refusals[0]
