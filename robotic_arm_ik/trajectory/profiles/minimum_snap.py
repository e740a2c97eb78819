"""The minimum-snap profile: one smooth curve through all the waypoints."""

import math

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import Shape, as_array, as_floats
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.arguments import check_profile_arguments, with_initial_wait
from robotic_arm_ik.trajectory.bounds import HIGH, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.braking.from_state import stop_from_state
from robotic_arm_ik.trajectory.inputs import MAX_SIZE, all_within, within_size
from robotic_arm_ik.trajectory.limit_check import (
    LimitError,
    find_violation,
    require_within,
    waypoint_ranges,
)
from robotic_arm_ik.trajectory.motion_profile import EXITS, MotionProfile, with_lead_in
from robotic_arm_ik.trajectory.snap.blend import earliest_arrival, shortest_piece
from robotic_arm_ik.trajectory.snap.curves import (
    curve_at_times,
    from_rest,
    from_state,
    rest_state,
)
from robotic_arm_ik.trajectory.snap.overshoot import limit_overshoot
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

_BACKWARDS = np.array([[1.0], [-1.0], [1.0], [-1.0]])
_EXITS_FROM_REST_ON = np.append(1.0, EXITS)
_COASTING = 2.2  # a piece overshoots if its start speed would carry it this many times as far


class MinimumSnap(MotionProfile):
    """Degree-7 pieces, continuous at least up to jerk."""

    is_smooth = True

    def from_rest(self, waypoints: Array, bounds: Bounds) -> Trajectory:
        return from_rest(waypoints, bounds)

    def at_times(self, waypoints: Array, times: Array, bounds: Bounds) -> Trajectory:
        return curve_at_times(
            waypoints, times, rest_state(waypoints[0]), rest_state(waypoints[-1]), bounds
        )

    def blend(self, state: Array, stops: Array, bounds: Bounds) -> Trajectory | None:
        last = rest_state(stops[-1])
        if len(stops) == 1:
            return shortest_piece(state, last, bounds)
        q = state[POSITION]
        return from_state(np.vstack((q, stops)), state, last, bounds.including(q))

    def blend_from_braking(self, brake: Trajectory, stops: Array, bounds: Bounds) -> Trajectory:
        if len(stops) == 1 and brake.duration:  # all exits in one call of the kernel
            times = _EXITS_FROM_REST_ON * brake.duration
            states = brake.states(times).swapaxes(0, 1).copy()
            index, onward = earliest_arrival(states, times, rest_state(stops[0]), bounds)
            if onward is not None:
                return with_lead_in(_up_to(brake, times[index]), onward)
        return super().blend_from_braking(brake, stops, bounds)

    def blend_with_duration(
        self, state: Array, goal: Array, quickest: float, duration: float, bounds: Bounds
    ) -> Trajectory | None:
        distance, speed = abs(goal - state[POSITION]).max(), abs(state[VELOCITY]).max()
        if speed * duration > _COASTING * distance:
            duration = _COASTING * distance / speed
        if duration <= quickest:
            return None
        ends, times = np.array((state[POSITION], goal)), np.array((0.0, duration))
        return curve_at_times(ends, times, state, rest_state(goal), None)

    def without_overshoot(self, move: Trajectory) -> Trajectory:
        if move.duration == 0:
            return move
        return limit_overshoot(move, rest_state(move(move.duration)), waypoint_ranges(move))[0]


def minimum_snap(
    waypoints: ArrayLike,
    *,
    times: ArrayLike | None = None,
    limits: Limits | None = None,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
) -> Trajectory:
    """Compute the curve through the waypoints that has the least squared snap.

    Args:
        waypoints: (n, dof) joint values in rad or m, or (n,) for one joint.
        times: (n,) increasing times in s, at which to reach the waypoints.
            Without them, times are chosen that make the move short within `limits`.
        limits: The position, velocity, acceleration and jerk limits to keep.
        start: The velocity (dof,) at the start, or up to three rows of velocity, acceleration
            and jerk, in rad or m and s. What is not given is zero.
        end: The same, at the end.

    Returns:
        The trajectory. Its `times` say when each waypoint is reached.

    Raises:
        LimitError: If a waypoint is outside the limits, or the given times break one.
        InputError: If the input is malformed, or neither times nor limits set a speed.

    Example:
        >>> move = minimum_snap([0, 1], times=[0, 1])
        >>> move(0.5, derivative=1).round(4).tolist()
        [2.1875]
    """
    points, given, bounds = check_profile_arguments(waypoints, times, limits)
    first, last = _state(points[0], start, "start"), _state(points[-1], end, "end")
    is_moving = any(first[VELOCITY:].flat) or any(last[VELOCITY:].flat)
    if is_moving and len(points) == 1:
        raise InputError("a move with start= or end= needs at least two waypoints")
    if given is not None:
        if given[0] and first[VELOCITY:].any():
            raise InputError(f"with start=, the first time must be 0, not {given[0]:g}")
        shaping = None if limits is None else bounds
        curve = with_initial_wait(
            curve_at_times(points, given - given[0], first, last, shaping), given
        )
        return curve if limits is None else require_within(curve, bounds)
    if not is_moving:
        return from_rest(points, bounds)
    if not any(map(math.isfinite, bounds.exact[HIGH, VELOCITY:].flat)):
        raise InputError("give times, or a velocity, acceleration or jerk limit")
    if len(points) == 2 and (piece := shortest_piece(first, last, bounds)):
        return piece
    return _between_states(points, first, last, bounds)


def _up_to(move: Trajectory, time: float) -> Trajectory:
    """The part before a time above 0, far quicker than by `between`."""
    count = move.breakpoints.searchsorted(time)
    breakpoints = move.breakpoints[: count + 1].copy()
    breakpoints[-1] = time
    return Trajectory.trusted(breakpoints, move.coefficients[:count])


def _between_states(waypoints: Array, first: Array, last: Array, bounds: Bounds) -> Trajectory:
    """Try one direct curve. If none fits, brake first, and reach the end state by a run-up."""
    if len(waypoints) > 2 and (direct := from_state(waypoints, first, last, bounds)):
        return direct
    if not np.count_nonzero(last[VELOCITY:]):
        return MinimumSnap().blend_from_braking(
            _checked_stop(first, bounds, "start"), waypoints[1:], bounds
        )
    run_up = _checked_stop(last * _BACKWARDS, bounds, "end").reversed()
    brake = _checked_stop(first, bounds, "start")
    stops = np.vstack((waypoints[1:-1], run_up(0.0)))
    move = concatenate([MinimumSnap().blend_from_braking(brake, stops, bounds), run_up])
    return move.with_times([*move.times[: len(waypoints) - 1], move.duration])


def _checked_stop(state: Array, bounds: Bounds, name: str) -> Trajectory:
    if not state[VELOCITY:].any():
        return Trajectory.hold(state[POSITION])
    stop = stop_from_state(state, bounds)
    if violation := find_violation(stop, bounds):
        when = "braking from" if name == "start" else "counting time back from"
        raise LimitError(f"{name}= cannot be met within the limits: {when} it, {violation}")
    return stop


def _state(position: Array, derivatives: ArrayLike | None, name: str) -> Array:
    state = rest_state(position)
    if derivatives is None:
        return state
    rows, dof = as_floats(derivatives, name), len(position)
    if rows.shape != (3, dof) or not all_within(rows, MAX_SIZE):  # a replan skips this
        shapes: list[Shape] = [(3, dof), (2, dof), (1, dof), (dof,)]
        if dof == 1:
            shapes += [(), (2,), (3,)]
        rows = within_size(as_array(rows, name, *shapes), name).reshape(-1, dof)
    state[VELOCITY : VELOCITY + len(rows)] = rows
    return state
