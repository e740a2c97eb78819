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
    """Straight lines at the given times or at the velocity limit. Its velocity steps."""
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
    """Motion from a state with its highest derivative held constant.

    The rows of `derivatives` are position, velocity, acceleration, jerk, snap, crackle and pop,
    as far as they are given: four rows move at constant jerk, seven at constant pop.
    """
    rows = as_rows(derivatives, "derivatives")
    if len(rows) > POP + 1:
        raise InputError(f"give at most {POP + 1} rows, from position to pop, not {len(rows)}")
    piece = rows / FALLING.diagonal()[: len(rows), None]
    return Trajectory([0.0, as_number(duration, "duration", 0.0, MAX_DURATION)], piece[None])
