"""Motion with one derivative held constant: velocity, or any up to pop."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.checks import as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.arguments import check_profile_arguments, with_initial_wait
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, VELOCITY
from robotic_arm_ik.trajectory.inputs import MAX_DURATION, as_rows, cumulative_sum
from robotic_arm_ik.trajectory.limit_check import (
    require_within,
)
from robotic_arm_ik.trajectory.polynomial import FALLING
from robotic_arm_ik.trajectory.trajectory import POP, Trajectory
from robotic_arm_ik.trajectory.trapezoid.curves import from_pieces, largest_ratio, safe_divide


def constant_velocity(
    waypoints: ArrayLike, *, times: ArrayLike | None = None, limits: Limits | None = None
) -> Trajectory:
    """Move on straight lines without ramps, so the velocity steps at each waypoint.

    Args:
        waypoints: (n, dof) joint values in rad or m, or (n,) for one joint.
        times: (n,) increasing times in s, at which to reach the waypoints.
            Without them, each line runs at the velocity limit.
        limits: The limits to keep. Those on acceleration and jerk only give a warning.

    Returns:
        The trajectory. Its `times` say when each waypoint is reached.

    Raises:
        LimitError: If a waypoint is outside the limits, or the given times break one.
        InputError: If the input is malformed, or neither times nor limits set a speed.

    Example:
        >>> constant_velocity([0, 4, 1], limits=Limits(velocity=2)).times.tolist()
        [0.0, 2.0, 3.5]
    """
    points, given, bounds = check_profile_arguments(waypoints, times, limits)
    if np.isfinite(bounds.exact[HIGH, ACCELERATION:]).any():
        warnings.warn("constant velocity cannot honour acceleration or jerk limits", stacklevel=2)
        bounds = bounds.up_to(VELOCITY)
    moves = np.diff(points, axis=0)
    durations = largest_ratio(moves, bounds, VELOCITY) if given is None else np.diff(given)
    if (moves[durations == 0] != 0).any():
        raise InputError(
            "constant velocity needs times, or a velocity limit for a joint that moves"
        )
    breakpoints = cumulative_sum(durations) if given is None else given - given[0]
    pieces = np.stack((points[:-1], safe_divide(moves, durations[:, None])), axis=1)
    trajectory = from_pieces(points, breakpoints, pieces, breakpoints)
    return (
        trajectory
        if given is None
        else require_within(with_initial_wait(trajectory, given), bounds)
    )


def constant_derivative(derivatives: ArrayLike, duration: float) -> Trajectory:
    """Move from a state while its highest derivative stays constant.

    Args:
        derivatives: (rows, dof) position, velocity, acceleration, jerk, snap, crackle and pop,
            as far as given, in rad or m and s. Four rows move at constant jerk.
        duration: How long to move, in s.

    Returns:
        A trajectory of one piece.

    Raises:
        InputError: If there are more than seven rows, or the duration is negative.

    Example:
        >>> constant_derivative([0, 0, 0, 6], duration=2.0)(2.0).tolist()  # q = t³
        [8.0]
    """
    rows = as_rows(derivatives, "derivatives")
    if len(rows) > POP + 1:
        raise InputError(f"give at most {POP + 1} rows, from position to pop, not {len(rows)}")
    piece = rows / FALLING.diagonal()[: len(rows), None]
    return Trajectory([0.0, as_number(duration, "duration", 0.0, MAX_DURATION)], piece[None])
