"""Turns a path in joint space into trajectories that keep the limits.

A path gives several candidates, the quickest first and the most cautious last. Validation takes
the first that is free, so a later one is computed only if it is needed. With torque limits, each is
then slowed where it must be.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.context import PlanningContext, Start, final_configuration
from robotic_arm_ik.planning.validation import find_broken_limit, find_overload
from robotic_arm_ik.trajectory.bounds import ACCELERATION, POSITION
from robotic_arm_ik.trajectory.gentler_bounds import gentler_bounds
from robotic_arm_ik.trajectory.inputs import all_within
from robotic_arm_ik.trajectory.limit_check import (
    describe_outside_limits,
    find_violation,
    time_scale,
)
from robotic_arm_ik.trajectory.motion_profile import with_lead_in
from robotic_arm_ik.trajectory.parameterization.polyline import (
    parameterize_polyline,
    simplify_polyline,
)
from robotic_arm_ik.trajectory.parameterization.rounded_polyline import parameterize_rounded
from robotic_arm_ik.trajectory.parameterization.sampled_path import PathDeviationError
from robotic_arm_ik.trajectory.snap.blend import shortest_piece
from robotic_arm_ik.trajectory.snap.curves import SAME_WAYPOINT, without_repeats
from robotic_arm_ik.trajectory.trajectory import Trajectory

_TOLERANCE_SHARES = (1.0, 0.2, 0.02)  # a polyline is followed more closely while it collides
# A searched path likewise: the share of its blends, and how far smoothing may leave them, in rad.
_ROUNDINGS = ((1.0, 0.02), (0.6, 0.004), (0.2, 0.0005))
# In braking times: when a moving arm leaves its own path, and when it joins a move from rest.
_EXITS, _JOINS = (0.0, 0.25, 0.5), (0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)


def within_torque(context: PlanningContext, move: Trajectory) -> Trajectory:
    """A move from rest on the same path, slowed only where the torque limits need it.

    One that passes a pose which cannot be held is left as it is, for validation to refuse.
    """
    return _slowed_for_torque(context, move, starts_at_rest=True) or move


def finished(context: PlanningContext, move: Trajectory) -> Trajectory:
    """A move along a path from rest, as the profile finally times it, within the torque limits."""
    return within_torque(context, context.profile.quickest(move, context.bounds))


def through_waypoints(
    context: PlanningContext, waypoints: Array, start: Start
) -> Iterator[Trajectory]:
    """From the start through waypoints (n, dof), to rest at the last."""
    if isinstance(start, Trajectory):
        state = start.state(0.0)
        if not context.profile.is_at_rest(state):
            return _from_motion(context, start, state, waypoints)
        start = state[POSITION]
    return _from_rest(context, np.vstack((start, waypoints)))


def with_min_duration(
    context: PlanningContext, candidates: Iterator[Trajectory], duration: float
) -> Iterator[Trajectory]:
    """The candidates, after a gentler one of about `duration` s if the first is shorter."""
    quickest = next(candidates)
    if 0 < quickest.duration < duration:
        state, goal = quickest.state(0.0), final_configuration(quickest)
        gentle = context.profile.blend_with_duration(
            state, goal, quickest.duration, duration, context.bounds
        )
        if gentle is not None and not find_broken_limit(context, gentle):
            yield gentle
    yield quickest
    yield from candidates


def between_waypoints(
    context: PlanningContext, waypoints: Array, start: Start
) -> Iterator[Trajectory]:
    """To rest, and then through waypoints (n, dof) with no joint overshooting any of them."""
    braking, moves = brake(context, start), []
    points = np.vstack((final_configuration(braking), waypoints))
    for move in _from_rest(context._replace(torque=None), points):
        kept = context.profile.without_overshoot(move)
        if kept is move:
            moves.append(within_torque(context, move))
        else:
            moves.append(finished(context, kept.slowed(time_scale(kept, context.bounds))))
    return (with_lead_in(braking, move) for move in sorted(moves, key=lambda move: move.duration))


def near_polyline(
    context: PlanningContext, points: Array, tolerance: float
) -> Iterator[Trajectory]:
    """From rest along the lines between points (n, dof): corners rounded, and at last sharp."""
    profile, bounds = context.profile, context.bounds
    for share in _TOLERANCE_SHARES:
        with suppress(PathDeviationError):
            rounded = parameterize_polyline(points, share * tolerance, bounds, profile.is_smooth)
            if find_violation(rounded, bounds) is None:
                yield finished(context, rounded)
    points, _ = without_repeats(points)
    points = points[simplify_polyline(points, SAME_WAYPOINT)] if len(points) > 1 else points
    yield within_torque(context, profile.stop_at_each(points, bounds))


def along_rounded(context: PlanningContext, points: Array, blends: Array) -> Iterator[Trajectory]:
    """From rest along the lines between points (n, dof): corners rounded, and at last sharp."""
    profile, bounds = context.profile, context.bounds
    for share, tolerance in _ROUNDINGS:
        rounded = parameterize_rounded(points, share * blends, tolerance, bounds, profile.is_smooth)
        yield finished(context, rounded)
    yield within_torque(context, profile.stop_at_each(points, bounds))


def merging_into(
    context: PlanningContext, running: Trajectory, onward: Trajectory
) -> Iterator[Trajectory]:
    """Blends from a running move into one that starts where braking ends; at last, a stop."""
    braking, blends = brake(context, running), []
    for exit_share, join_share in product(_EXITS, _JOINS) if braking.duration else ():
        leave, join = exit_share * braking.duration, join_share * braking.duration
        if join < onward.duration:
            first, last = braking.state(leave), onward.state(join)
            if not context.profile.is_smooth:
                first[ACCELERATION:] = last[ACCELERATION:] = 0.0
            if blend := _joining_piece(context, first, last):
                blends.append((leave + blend.duration - join, leave, join, blend))
    for _, leave, join, blend in sorted(blends, key=lambda each: each[0]):
        lead_in = with_lead_in(braking.between(0.0, leave), blend)
        yield with_lead_in(lead_in, onward.between(join, onward.duration))
    yield with_lead_in(braking, onward)


def brake(context: PlanningContext, start: Start) -> Trajectory:
    """To rest, on the running move's own path.

    A move that is already beyond the torque limits, as after a load was added, must still stop.
    """
    if not isinstance(start, Trajectory):
        return Trajectory.hold(start)
    stop = context.profile.brake(start, context.bounds, context.torque)
    return context.profile.brake(start, context.bounds) if find_overload(context, stop) else stop


def to_rest_within_limits(context: PlanningContext, start: Start) -> Trajectory:
    """To rest, and then inside the position limits, since IK works only there."""
    braking, bounds = brake(context, start), context.bounds
    q = final_configuration(braking)
    if describe_outside_limits(q[None], bounds) is None:
        return braking
    inside = q.clip(*bounds.exact[:, POSITION])
    inward = context.profile.from_rest(np.array((q, inside)), bounds)
    return with_lead_in(braking, within_torque(context, inward))


def warm_up_retiming(context: PlanningContext) -> None:
    """Compile or load the kernels that only the profile or the torque limits need."""
    context.profile.warm_up()
    if context.torque is not None:
        from robotic_arm_ik.trajectory.parameterization.retiming import warm_up_torque

        warm_up_torque()


def _from_rest(context: PlanningContext, points: Array) -> Iterator[Trajectory]:
    bounds = context.bounds.including(points[0])
    if context.torque is None:
        yield context.profile.from_rest(points, bounds)
    else:
        yield within_torque(
            context, context.profile.from_rest_under(context.torque, points, bounds)
        )
    if not context.profile.keeps_to_lines and len(points) > 2:
        yield within_torque(context, context.profile.stop_at_each(points, bounds))


def _from_motion(
    context: PlanningContext, running: Trajectory, state: Array, waypoints: Array
) -> Iterator[Trajectory]:
    """The running move if it is the quickest, a blend, and then braking and a move from rest."""
    profile, bounds = context.profile, context.bounds
    blend = _blend(context, state, waypoints)
    may_carry_on = len(waypoints) == 1 and (blend is None or blend.duration > running.duration)
    if may_carry_on and _ends_at(running, waypoints[0]) and not find_broken_limit(context, running):
        yield running.with_times([0.0, running.duration])
    if blend is not None:
        yield blend
    braking = brake(context, running)
    q = final_configuration(braking)
    if blend is None:
        later = profile.blend_from_braking(braking, waypoints, bounds.including(q))
        if slowed := _slowed_for_torque(context, later, starts_at_rest=False):
            yield slowed
    for onward in _from_rest(context, np.vstack((q, waypoints))):
        yield with_lead_in(braking, onward)


def _blend(context: PlanningContext, state: Array, waypoints: Array) -> Trajectory | None:
    """A blend that turns too sharply for the torque cannot be slowed in time, so it is redone."""
    profile = context.profile
    if context.torque is None:
        return profile.blend(state, waypoints, context.bounds)
    for bounds in gentler_bounds(context.bounds, state[ACCELERATION] if profile.is_smooth else 0.0):
        if (blend := profile.blend(state, waypoints, bounds)) is None:
            break
        if slowed := _slowed_for_torque(context, blend, starts_at_rest=False):
            return slowed
    return None


def _joining_piece(context: PlanningContext, first: Array, last: Array) -> Trajectory | None:
    accelerations = np.maximum(abs(first[ACCELERATION]), abs(last[ACCELERATION]))
    for bounds in gentler_bounds(context.bounds, accelerations):
        piece = shortest_piece(first, last, bounds)
        if piece is None or context.torque is None or context.torque.allow(piece):
            return piece
    return None


def _slowed_for_torque(
    context: PlanningContext, move: Trajectory, starts_at_rest: bool
) -> Trajectory | None:
    if context.torque is None:
        return move
    from robotic_arm_ik.trajectory.parameterization.retiming import slowed_for_torque

    is_smooth = context.profile.is_smooth
    return slowed_for_torque(move, context.bounds, context.torque, is_smooth, starts_at_rest)


def _ends_at(move: Trajectory, goal: Array) -> bool:
    miss = move.states(move.breakpoints[-1:], ACCELERATION)[:, 0]
    if abs(miss[POSITION, 0] - goal[0]) > SAME_WAYPOINT:  # the usual case, and quick to see
        return False
    miss[POSITION] -= goal
    return all_within(miss, SAME_WAYPOINT)
