"""Checks a trajectory along its whole length: its limits, collisions and path constraints."""

from collections.abc import Iterable
from typing import TypeAlias

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.context import PlanningContext, Start
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.trajectory.bounds import POSITION
from robotic_arm_ik.trajectory.limit_check import Violation, describe_outside_limits, find_violation
from robotic_arm_ik.trajectory.trajectory import Trajectory

Fault: TypeAlias = tuple[Plan, float]  # a refusal, and the time on the trajectory that it is about

MAX_MOVE_SECONDS = 86_400.0


def first_valid(context: PlanningContext, candidates: Iterable[Trajectory]) -> Plan:
    """The plan of the first candidate that is free and keeps the constraints.

    If there is none, this is the refusal of the last. The candidates must be within the bounds.
    """
    for candidate in candidates:
        plan = solved_plan(context, candidate)
        fault = find_overload(context, candidate) or find_obstruction(context, candidate)
        if fault is None:
            return plan
        refusal = fault[0]
    return refusal


def solved_plan(context: PlanningContext, trajectory: Trajectory) -> Plan:
    """The plan for a valid trajectory. One that takes over a day raises an InputError."""
    if trajectory.duration > MAX_MOVE_SECONDS:
        raise InputError(
            f"the move would take {trajectory.duration:g} s; the limit is "
            f"{MAX_MOVE_SECONDS:g} s: check the units of its goal, times and speed"
        )
    return Plan(Status.SOLVED, context.note, trajectory, 1.0)


def check_waypoints(context: PlanningContext, waypoints: Array, start: Start) -> Plan | None:
    """The refusal of waypoints (n, dof) that are outside the position limits.

    Several waypoints may lead in from a start that is outside, but a single goal may not.
    """
    bounds = context.bounds
    if len(waypoints) > 1 and not isinstance(start, Trajectory):
        bounds = bounds.including(start)
    problem = describe_outside_limits(waypoints, bounds, context.validator.joint_names)
    return Plan(Status.JOINT_LIMIT, problem) if problem else None


def find_fault(context: PlanningContext, trajectory: Trajectory) -> Fault | None:
    """A broken limit or, failing that, a collision."""
    return find_broken_limit(context, trajectory) or find_collision(context, trajectory)


def find_fault_at_any_speed(context: PlanningContext, trajectory: Trajectory) -> Fault | None:
    """As `find_fault`, for a move that is yet to be slowed for torque."""
    fault = find_fault(context._replace(torque=None), trajectory)
    return fault or find_overload(context, trajectory, only_static=True)


def find_obstruction(context: PlanningContext, trajectory: Trajectory) -> Fault | None:
    """A collision or, failing that, a broken path constraint."""
    return find_collision(context, trajectory) or find_broken_constraint(context, trajectory)


def find_broken_limit(context: PlanningContext, trajectory: Trajectory) -> Fault | None:
    """A joint may start outside its position limits, but not go further out."""
    bounds = context.bounds.including(trajectory.coefficients[0, POSITION])
    violation = find_violation(trajectory, bounds, context.validator.joint_names)
    if violation is None:
        return find_overload(context, trajectory)
    return limit_refusal(violation), violation.time


def find_overload(
    context: PlanningContext, trajectory: Trajectory, only_static: bool = False
) -> Fault | None:
    """A joint that is too weak to hold the arm somewhere or, unless `only_static`, to move it."""
    if context.torque is None:
        return None
    from robotic_arm_ik.planning.torque_limits import find_torque_fault

    return find_torque_fault(context.torque, trajectory, context.validator.joint_names, only_static)


def limit_refusal(violation: Violation) -> Plan:
    """The plan that reports a broken limit."""
    is_position = violation.quantity == "position"
    return Plan(Status.JOINT_LIMIT if is_position else Status.TOO_FAST, str(violation))


def find_collision(context: PlanningContext, trajectory: Trajectory) -> Fault | None:
    """The first contact, by the exact sweep."""
    scene = context.validator.scene
    if scene is None or trajectory.duration == 0:
        return None
    hit = context.validator.first_hit(trajectory.breakpoints, trajectory.coefficients)
    if hit is None:
        return None
    message = f"{hit.contact.first} would hit {hit.contact.second} at {hit.time:.3f} s"
    message += scene.srdf_advice([hit.contact])
    return Plan(Status.COLLISION, message, contact=hit.contact), hit.time


def find_broken_constraint(context: PlanningContext, trajectory: Trajectory) -> Fault | None:
    """The first of the path constraints that the trajectory breaks."""
    validator = context.validator
    for constraint in validator.constraints:
        assert validator.state is not None
        time = constraint.first_breach(validator.state, validator.joint_names, trajectory)
        if time is not None:
            message = f"the direct move breaks {constraint}, which holds along the path"
            return Plan(Status.BREAKS_PATH, message), time
    return None
