"""The kinds of path that an arm can be asked to follow. A path says where, and not how fast."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.planning import time_parameterization, validation
from robotic_arm_ik.planning.cartesian.move import CartesianMove
from robotic_arm_ik.planning.cartesian.tool_path import ToolPath
from robotic_arm_ik.planning.context import PlanningContext, Start, final_configuration
from robotic_arm_ik.planning.plan import Plan, with_note
from robotic_arm_ik.trajectory.limit_check import describe_overshoot, find_violation
from robotic_arm_ik.trajectory.motion_profile import with_lead_in
from robotic_arm_ik.trajectory.trajectory import Trajectory

START_TOLERANCE = 0.01  # rad or m between the start and a waypoint at time 0


class GeometricPath(ABC):
    """A path that leads on from wherever the arm starts."""

    @abstractmethod
    def plan(self, context: PlanningContext, start: Start) -> Plan:
        """Parameterize the path in time, and validate the result."""


@dataclass(eq=False)
class WaypointPath(GeometricPath):
    """Through joint waypoints (n, dof), as fast as the limits allow.

    A move to one waypoint that would take less than `min_duration`, in s, is eased toward that.
    Without `overshoot`, each joint stays between its neighbouring waypoints.
    """

    waypoints: Array
    min_duration: float = 0.0
    overshoot: bool = True

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        if (refusal := validation.check_waypoints(context, self.waypoints, start)) is not None:
            return refusal
        if self.overshoot:
            candidates = time_parameterization.through_waypoints(context, self.waypoints, start)
        else:
            candidates = time_parameterization.between_waypoints(context, self.waypoints, start)
        if self.min_duration:
            candidates = time_parameterization.with_min_duration(
                context, candidates, self.min_duration
            )
        return validation.first_valid(context, candidates)


@dataclass(eq=False)
class TimedWaypointPath(GeometricPath):
    """Through joint waypoints (n, dof) at `times` (n,), in s from when the arm is at rest.

    Without `overshoot`, each joint stays between its neighbouring waypoints.
    """

    waypoints: Array
    times: Array
    overshoot: bool = True

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        waypoints, times, names = self.waypoints, self.times, context.validator.joint_names
        braking = time_parameterization.brake(context, start)
        q = final_configuration(braking)
        if (refusal := validation.check_waypoints(context, waypoints, q)) is not None:
            return refusal
        if times[0] == 0:
            joint = int(abs(waypoints[0] - q).argmax())
            if abs(waypoints[0, joint] - q[joint]) > START_TOLERANCE:
                return Plan(
                    Status.START_MISMATCH,
                    f"the waypoint at time 0 has {names[joint]} at {waypoints[0, joint]:.4g}, but "
                    f"it starts at {q[joint]:.4g}; give the first waypoint a later time",
                )
            waypoints, times = waypoints[1:], times[1:]
        bounds = context.bounds.including(q)
        move = context.profile.at_times(np.vstack((q, waypoints)), np.append(0.0, times), bounds)
        if not self.overshoot:
            move = context.profile.without_overshoot(move)
        if violation := find_violation(move, bounds, names):
            return validation.limit_refusal(violation)
        plan = validation.first_valid(context, [with_lead_in(braking, move)])
        if overshoot := describe_overshoot(move, names):
            return with_note(plan, f"{overshoot}: overshoot=False (--no-overshoot) forbids that")
        return plan


@dataclass(eq=False)
class PolylinePath(GeometricPath):
    """Within `tolerance` of the straight lines between joint waypoints (n, dof).

    This is the path that another planner gives. It starts at rest, at its first waypoint.
    """

    waypoints: Array
    tolerance: float

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        context = context._replace(bounds=context.bounds.including(self.waypoints[0]))
        if (refusal := validation.check_waypoints(context, self.waypoints, start)) is not None:
            return refusal
        candidates = time_parameterization.near_polyline(context, self.waypoints, self.tolerance)
        return validation.first_valid(context, candidates)


@dataclass(eq=False)
class RoundedPath(GeometricPath):
    """Along free lines between waypoints (n, dof), as a search gives them.

    The first waypoint is where the arm is, or would come to rest by braking. The corner at each
    inner one is rounded from as far before it as `blends` (n - 2,) says, where that is free too.
    """

    waypoints: Array
    blends: Array

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        candidates = time_parameterization.along_rounded(context, self.waypoints, self.blends)
        plan = validation.first_valid(context, candidates)
        if isinstance(start, Trajectory) and plan.trajectory is not None:
            merges = time_parameterization.merging_into(context, start, plan.trajectory)
            plan = validation.first_valid(context, merges)
        return replace(plan, path=self.waypoints) if plan else plan


@dataclass(eq=False)
class CartesianPath(GeometricPath):
    """The tool of `solver` through poses (n, 4, 4). `Planner.along` describes the fields.

    Timing and validation take turns here, since a path that fails is cut short and timed again.
    """

    solver: IKSolver
    poses: Array
    kind: str = "line"
    speed: float | None = None
    partial: bool = False

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        lead_in = time_parameterization.to_rest_within_limits(context, start)
        if fault := validation.find_collision(context, lead_in):
            return fault[0]
        solver, q = self.solver, final_configuration(lead_in)
        tool_path = ToolPath(
            np.vstack((solver.arm.fk(q)[None], self.poses)), self.kind, solver.goal
        )
        bounds, is_smooth = context.bounds.including(q), context.profile.is_smooth
        check = partial(validation.find_fault_at_any_speed, context)
        move = CartesianMove(solver, tool_path, bounds, is_smooth, self.speed, check)
        plan = move.plan(q, self.partial)
        if plan.trajectory is None:
            return plan
        retime = (
            time_parameterization.within_torque if self.speed else time_parameterization.finished
        )
        timed = retime(context, plan.trajectory)
        if timed is not plan.trajectory and (fault := validation.find_fault(context, timed)):
            return fault[0]
        whole = with_lead_in(lead_in, timed)
        if fault := validation.find_broken_constraint(context, whole):
            return fault[0]
        return validation.solved_plan(context, whole) if plan else replace(plan, trajectory=whole)
