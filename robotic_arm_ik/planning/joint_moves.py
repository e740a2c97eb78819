"""Moves in joint space on checked input: what is tried, in what order, and what is checked."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.plan import Plan, PlanStatus, blocked, broken_limit
from robotic_arm_ik.trajectory.bounds import ACCELERATION, POSITION, Bounds
from robotic_arm_ik.trajectory.inputs import all_within
from robotic_arm_ik.trajectory.limit_check import Violation, describe_outside_limits, find_violation
from robotic_arm_ik.trajectory.motion_profile import MotionProfile, with_lead_in
from robotic_arm_ik.trajectory.parameterization.polyline import (
    parameterize_polyline,
    simplify_polyline,
)
from robotic_arm_ik.trajectory.parameterization.sampled_path import PathDeviationError
from robotic_arm_ik.trajectory.snap.curves import SAME_WAYPOINT, stop_at_each, without_repeats
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.collision import Scene

Start: TypeAlias = Array | Trajectory
Fault: TypeAlias = tuple[Plan, float]  # a refusal, and when on the trajectory

MAX_MOVE_SECONDS = 86_400.0
START_TOLERANCE = 0.01  # between the start and a waypoint at time 0

_TIGHTENINGS = (1.0, 0.2, 0.02)  # of a retimed path's tolerance, while it collides


@dataclass(frozen=True)
class JointMoves:
    style: MotionProfile
    bounds: Bounds
    names: list[str]
    scene: "Scene | None"
    note: str  # said with every plan

    def through(self, stops: Array, start: Start, min_duration: float = 0.0) -> Plan:
        if problem := describe_outside_limits(stops, self._from(start, stops), self.names):
            return Plan(PlanStatus.JOINT_LIMIT, problem)
        ways = self._ways(stops, start)
        return self._first_free(self._unhurried(ways, min_duration) if min_duration else ways)

    def at_times(self, stops: Array, times: Array, start: Start) -> Plan:
        brake = self.brake(start)
        q = brake(brake.duration)
        if problem := describe_outside_limits(stops, self._from(q, stops), self.names):
            return Plan(PlanStatus.JOINT_LIMIT, problem)
        if times[0] == 0:
            joint = int(abs(stops[0] - q).argmax())
            if abs(stops[0, joint] - q[joint]) > START_TOLERANCE:
                return Plan(
                    PlanStatus.START_MISMATCH,
                    f"the waypoint at time 0 has {self.names[joint]} at {stops[0, joint]:.4g}, but "
                    f"it starts at {q[joint]:.4g}; give the first waypoint a later time",
                )
            stops, times = stops[1:], times[1:]
        bounds = self.bounds.including(q)
        move = self.style.at_times(np.vstack((q, stops)), np.append(0.0, times), bounds)
        if violation := find_violation(move, bounds, self.names):
            return broken_limit(violation)
        return self._first_free(iter([with_lead_in(brake, move)]))

    def near(self, waypoints: Array, tolerance: float) -> Plan:
        bounds = self.bounds.including(waypoints[0])
        if problem := describe_outside_limits(waypoints, bounds, self.names):
            return Plan(PlanStatus.JOINT_LIMIT, problem)
        return self._first_free(self._ways_near(waypoints, tolerance, bounds))

    def brake(self, start: Start) -> Trajectory:
        if not isinstance(start, Trajectory):
            return Trajectory.hold(start)
        return self.style.brake(start, self.bounds)

    def rest_inside(self, start: Start) -> Trajectory:
        """To rest, and then inside the position limits, where alone IK can work."""
        brake = self.brake(start)
        q = brake(brake.duration)
        if describe_outside_limits(q[None], self.bounds) is None:
            return brake
        inside = q.clip(*self.bounds.exact[:, POSITION])
        return with_lead_in(brake, self.style.from_rest(np.array((q, inside)), self.bounds))

    def allows(self, q: Array) -> bool:
        """Whether a move may end at q."""
        is_inside = describe_outside_limits(q[None], self.bounds) is None
        return is_inside and (self.scene is None or not self.scene.in_collision(q))

    def why_not(self, q: Array) -> Plan:
        contacts = [] if self.scene is None else self.scene.contacts(q)
        if not contacts:
            return Plan(
                PlanStatus.JOINT_LIMIT,
                str(describe_outside_limits(q[None], self.bounds, self.names)),
            )
        contact = contacts[0]
        message = f"no IK solution is free: in the nearest, {contact.first} hits {contact.second}"
        return Plan(PlanStatus.COLLISION, message, contact=contact)

    def fault(self, trajectory: Trajectory) -> Fault | None:
        """A broken limit or, failing that, a collision."""
        if violation := self._broken_limit(trajectory):
            return broken_limit(violation), violation.time
        return self.hit(trajectory)

    def hit(self, trajectory: Trajectory) -> Fault | None:
        if self.scene is None or trajectory.duration == 0:
            return None
        hit = self.scene.sweep(trajectory.breakpoints, trajectory.coefficients)
        return None if hit is None else (blocked(hit), hit.time)

    def solved(self, trajectory: Trajectory) -> Plan:
        if trajectory.duration > MAX_MOVE_SECONDS:
            raise InputError(
                f"the move would take {trajectory.duration:g} s; the limit is "
                f"{MAX_MOVE_SECONDS:g} s: check the units of its goal, times and speed"
            )
        return Plan(PlanStatus.SOLVED, self.note, trajectory, 1.0)

    def _broken_limit(self, trajectory: Trajectory) -> Violation | None:
        bounds = self.bounds.including(trajectory.coefficients[0, POSITION])
        return find_violation(trajectory, bounds, self.names)

    def _first_free(self, ways: Iterator[Trajectory]) -> Plan:
        """The first way that is free of collisions, or else the refusal of the last."""
        for way in ways:
            plan = self.solved(way)
            fault = self.hit(way)
            if fault is None:
                return plan
            refusal = fault[0]
        return refusal

    def _ways(self, stops: Array, start: Start) -> Iterator[Trajectory]:
        """Moves within the limits, the best first and the most cautious last."""
        style = self.style
        if isinstance(start, Trajectory):
            state = start.state(0.0)
            if not style.is_at_rest(state):
                yield from self._ways_off(start, state, stops)
                return
            start = state[POSITION]
        yield from self._ways_from_rest(np.vstack((start, stops)))

    def _unhurried(self, ways: Iterator[Trajectory], duration: float) -> Iterator[Trajectory]:
        quickest = next(ways)
        if 0 < quickest.duration < duration:
            state, goal = quickest.state(0.0), quickest(quickest.duration)
            gentle = self.style.blend_with_duration(
                state, goal, quickest.duration, duration, self.bounds
            )
            if gentle is not None and not self._broken_limit(gentle):
                yield gentle
        yield quickest
        yield from ways

    def _ways_from_rest(self, waypoints: Array) -> Iterator[Trajectory]:
        bounds = self.bounds.including(waypoints[0])
        yield self.style.from_rest(waypoints, bounds)
        if self.style.is_smooth and len(waypoints) > 2:
            yield stop_at_each(waypoints, bounds)  # on the lines that the waypoints suggest

    def _ways_off(self, move: Trajectory, state: Array, stops: Array) -> Iterator[Trajectory]:
        style, bounds = self.style, self.bounds
        blend = style.blend(state, stops, bounds)
        may_carry_on = len(stops) == 1 and (blend is None or blend.duration > move.duration)
        if may_carry_on and self._ends_at(move, stops[0]) and not self._broken_limit(move):
            yield move.with_times([0.0, move.duration])
        if blend is not None:
            yield blend
        brake = style.brake(move, bounds)
        q = brake(brake.duration)
        if blend is None:
            yield style.blend_from_braking(brake, stops, bounds.including(q))
        for onward in self._ways_from_rest(np.vstack((q, stops))):
            yield with_lead_in(brake, onward)

    def _ways_near(self, points: Array, tolerance: float, bounds: Bounds) -> Iterator[Trajectory]:
        for share in _TIGHTENINGS:
            with suppress(PathDeviationError):
                way = parameterize_polyline(points, share * tolerance, bounds, self.style.is_smooth)
                if find_violation(way, bounds) is None:
                    yield way
        points, _ = without_repeats(points)
        points = points[simplify_polyline(points, SAME_WAYPOINT)] if len(points) > 1 else points
        yield (stop_at_each if self.style.is_smooth else self.style.from_rest)(points, bounds)

    def _from(self, start: Start, stops: Array) -> Bounds:
        """The bounds on stops: waypoints may lead in from a start outside, but a goal may not."""
        if len(stops) == 1 or isinstance(start, Trajectory):
            return self.bounds
        return self.bounds.including(start)

    @staticmethod
    def _ends_at(move: Trajectory, goal: Array) -> bool:
        miss = move.state(move.duration)[:ACCELERATION]
        miss[POSITION] -= goal
        return all_within(miss, SAME_WAYPOINT)
