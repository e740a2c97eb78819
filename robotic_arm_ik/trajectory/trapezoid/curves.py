"""Trapezoidal velocity profiles on straight lines, from rest to rest, on checked input."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, VELOCITY, Bounds
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.trajectory import Trajectory, drop_empty_pieces


def fastest_trapezoids(waypoints: Array, bounds: Bounds) -> Trajectory:
    """Run each line in the least time that the velocity and acceleration bounds allow."""
    durations, ramps = line_times(waypoints, bounds)
    return _trapezoids(waypoints, cumulative_sum(durations), ramps)


def line_times(waypoints: Array, bounds: Bounds) -> tuple[Array, Array]:
    """Return the least time for each line from rest to rest, and that of each of its ramps."""
    moves = np.diff(waypoints, axis=0)
    # For a line of length 1, these are 1 / v and 1 / a.
    cruising, reaching = (
        largest_ratio(moves, bounds, VELOCITY),
        largest_ratio(moves, bounds, ACCELERATION),
    )
    if (moves[reaching == 0] != 0).any():
        raise InputError("give times, or an acceleration limit for a joint that moves")
    unramped = np.maximum(cruising, np.sqrt(reaching))
    ramps = np.minimum(safe_divide(reaching, unramped), unramped)
    return unramped + ramps, ramps


def trapezoids_at(waypoints: Array, times: Array, bounds: Bounds) -> Trajectory:
    """Run each line in its given time, with the least acceleration that keeps the velocity."""
    durations = np.diff(times)
    spare = durations - largest_ratio(np.diff(waypoints, axis=0), bounds, VELOCITY)
    ramps = np.where(spare > 0, np.minimum(spare, durations / 2), durations / 2)
    return _trapezoids(waypoints, times, ramps)


def _trapezoids(waypoints: Array, times: Array, ramps: Array) -> Trajectory:
    starts, ends, ramp = waypoints[:-1], waypoints[1:], ramps[:, None]
    velocity = safe_divide(ends - starts, np.diff(times)[:, None] - ramp)
    half_acceleration, ramp_move = safe_divide(velocity, 2 * ramp), velocity * ramp / 2
    pieces = np.zeros((len(starts), 3, 3, waypoints.shape[1]))
    speeding, cruising, braking = pieces.swapaxes(0, 1)
    speeding[:, 0], speeding[:, 2] = starts, half_acceleration
    cruising[:, 0], cruising[:, 1] = starts + ramp_move, velocity
    braking[:, 0], braking[:, 1], braking[:, 2] = ends - ramp_move, velocity, -half_acceleration
    cruise_start, cruise_end = times[:-1] + ramps, times[1:] - ramps
    has_cruise = cruise_end - cruise_start > 4 * np.spacing(times[1:])
    phases = (times[:-1], cruise_start, np.where(has_cruise, cruise_end, cruise_start))
    breakpoints = np.append(np.column_stack(phases), times[-1])
    return from_pieces(waypoints, breakpoints, pieces.reshape(-1, 3, waypoints.shape[1]), times)


def from_pieces(waypoints: Array, breakpoints: Array, pieces: Array, times: Array) -> Trajectory:
    """Build a trajectory from pieces that may take no time, or from a single waypoint."""
    if len(waypoints) == 1:
        return Trajectory.hold(waypoints[0]).with_times(times)
    return drop_empty_pieces(breakpoints, pieces, times)


def largest_ratio(moves: Array, bounds: Bounds, order: int) -> Array:
    """For each move (n, dof), return the largest of a joint's distance over its limit."""
    return (abs(moves) / bounds.exact[HIGH, order]).max(axis=1)


def safe_divide(top: Array, bottom: Array) -> Array:
    """Divide, and give 0 where `bottom` is 0, as for a line of no length."""
    return top / np.where(bottom > 0, bottom, np.inf)
