"""Checks a whole curve against its limits, not only samples of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.trajectory.bounds import (
    ACCELERATION,
    HIGH,
    LOW,
    POSITION,
    POSITION_TOLERANCE,
    VELOCITY,
    Bounds,
)
from robotic_arm_ik.trajectory.extrema import (
    INSIDE,
    fill_time_scales,
    first_peak_outside,
    measure_overshoots,
    new_stack,
    widen_to_curve,
)
from robotic_arm_ik.trajectory.polynomial import FALLING
from robotic_arm_ik.trajectory.trajectory import Trajectory

QUANTITIES = ("position", "velocity", "acceleration", "jerk")
Names = Sequence[str] | None

_SMALLEST_STEP = 1e-6
_NOTABLE_OVERSHOOT = 1e-3  # rad or m
_ROUNDING = 0.1 * POSITION_TOLERANCE * np.array([-1, 1])[:, None, None]


@dataclass(frozen=True)
class Violation:
    """A broken limit: the joint, the time in s, the peak value and the limit.

    `value` is infinite where the next lower derivative steps.
    """

    joint: str
    quantity: str
    time: float
    value: float
    limit: float

    def __str__(self) -> str:
        digits = 4 if abs(self.value - self.limit) > 1e-3 * abs(self.limit) else 10
        return (
            f"the {self.quantity} of {self.joint} reaches {self.value:.{digits}g} at "
            f"{self.time:.3f} s, beyond its limit of {self.limit:.{digits}g}"
        )


class LimitError(InputError):
    """Waypoints, times or end states that cannot be met within the limits."""


def first_violation(
    trajectory: Trajectory, limits: Limits, joint_names: Names = None
) -> Violation | None:
    """Find the first place where a trajectory breaks a limit.

    A step in position breaks a velocity limit, and a step in velocity an acceleration limit. A
    step in acceleration does not count against jerk, so that trapezoids can be checked.

    Args:
        trajectory: The curve to check. All of it is checked, not only samples.
        limits: The position, velocity, acceleration and jerk limits.
        joint_names: One name for each joint, to use in the result.

    Returns:
        The earliest peak beyond a limit, or None if the trajectory keeps them all.

    Raises:
        InputError: If the limits or the names are for another number of joints.

    Example:
        >>> print(first_violation(Trajectory([0, 1], [[[0.0], [3.0]]]), Limits(upper=2)))
        the position of joint 0 reaches 3 at 1.000 s, beyond its limit of 2
    """
    if joint_names is not None and len(joint_names) != trajectory.dof:
        raise InputError(f"there are {len(joint_names)} names for {trajectory.dof} joints")
    return find_violation(trajectory, Bounds.of(limits, trajectory.dof), joint_names)


def find_violation(trajectory: Trajectory, bounds: Bounds, names: Names = None) -> Violation | None:
    """Do what `first_violation` does, on checked input."""
    peak = first_peak_outside(
        trajectory.breakpoints, trajectory.coefficients, bounds.tolerant, new_stack()
    )
    found = [excess for excess in (peak, *_steps(trajectory, bounds)) if excess[0] != INSIDE]
    if not found:
        return None
    time, joint, order, value = min(found)
    side = HIGH if value > bounds.exact[HIGH, order, joint] else LOW
    limit = float(bounds.exact[side, order, joint])
    return Violation(joint_name(joint, names), QUANTITIES[order], float(time), float(value), limit)


def stays_within(trajectory: Trajectory, bounds: Array) -> bool:
    """Tell whether every piece stays inside `bounds`, which is one array of a `Bounds`."""
    excess = first_peak_outside(
        trajectory.breakpoints, trajectory.coefficients, bounds, new_stack()
    )
    return excess[0] == INSIDE


def widen_to_fit(bounds: Array, trajectory: Trajectory) -> Array:
    """Return a copy of a bounds array that is just wide enough to hold the trajectory."""
    bounds = bounds.copy()
    widen_to_curve(trajectory.breakpoints, trajectory.coefficients, bounds, new_stack())
    return bounds


def time_scale(trajectory: Trajectory, bounds: Bounds) -> float:
    """Return the factor on the duration at which the tightest limit is just reached."""
    return float(piece_time_scales(trajectory, bounds, np.inf).max())


def piece_time_scales(trajectory: Trajectory, bounds: Bounds, exact_above: float = 1.0) -> Array:
    """Return `time_scale` for each piece: exact above `exact_above`, and for the largest."""
    breakpoints, pieces = trajectory.breakpoints, trajectory.coefficients
    scales = np.empty(len(pieces))
    fill_time_scales(breakpoints, pieces, bounds.aim, exact_above, new_stack(), scales)
    return scales


def require_within(trajectory: Trajectory, bounds: Bounds, names: Names = None) -> Trajectory:
    """Return a trajectory whose times were given, or raise if they break a limit."""
    if violation := find_violation(trajectory, bounds, names):
        advice = "" if violation.quantity == "position" else "; allow more time, or give no times"
        raise LimitError(f"{violation}{advice}")
    return trajectory


def describe_outside_limits(waypoints: Array, bounds: Bounds, names: Names = None) -> str | None:
    """Describe the first waypoint that is outside the position limits, or return None."""
    row, joint = _first_outside(waypoints.copy(), bounds.aim)
    if row < 0:
        return None
    low, high = bounds.exact[:, POSITION, joint]
    which = "the goal" if len(waypoints) == 1 else f"waypoint {row}"
    return (
        f"{which} has {joint_name(joint, names)} at {waypoints[row, joint]:.6g}, outside its "
        f"limits of {low:.6g} to {high:.6g}"
    )


def describe_overshoot(trajectory: Trajectory, names: Names = None) -> str | None:
    """Describe where a joint is furthest beyond its neighbouring waypoints, if that is notable."""
    if len(trajectory.times) < 3:  # a single line from rest to rest has none
        return None
    ranges = waypoint_ranges(trajectory)
    overshoots = overshoots_of(trajectory, ranges)
    piece, joint = divmod(int(abs(overshoots).argmax()), trajectory.dof)
    excess, (low, high) = overshoots[piece, joint], ranges[:, piece, joint].round(9) + 0.0
    if abs(excess) < _NOTABLE_OVERSHOOT:
        return None
    return (
        f"{joint_name(joint, names)} swings to {(high if excess > 0 else low) + excess:.4g} "
        f"between waypoints at {low:.4g} and {high:.4g} (in radians or metres)"
    )


def overshoots_of(trajectory: Trajectory, ranges: Array) -> Array:
    """Return by how much each piece is above (+) or below (-) its range in (2, pieces, dof)."""
    breakpoints, pieces = trajectory.breakpoints, trajectory.coefficients
    overshoots, ranges = np.empty(ranges.shape[1:]), np.ascontiguousarray(ranges + _ROUNDING)
    measure_overshoots(breakpoints, pieces, ranges, new_stack(), overshoots)
    return overshoots


def waypoint_ranges(trajectory: Trajectory) -> Array:
    """Return, as (2, pieces, dof), the range between the two waypoints around each piece."""
    waypoints = trajectory(trajectory.times)
    before = trajectory.times[1:-1].searchsorted(trajectory.breakpoints[:-1], "right")
    return np.sort((waypoints[before], waypoints[before + 1]), axis=0)


def joint_name(joint: int, names: Names) -> str:
    return f"joint {joint}" if names is None else names[joint]


def discontinuities(trajectory: Trajectory, order: int) -> Array:
    """Return how much a derivative steps at each inner breakpoint, as (pieces - 1, dof)."""
    coefficients = trajectory.coefficients
    powers = np.arange(order, coefficients.shape[1])
    if len(powers) == 0:
        return np.zeros((len(coefficients) - 1, trajectory.dof))
    durations = trajectory.breakpoints[1:-1] - trajectory.breakpoints[:-2]
    weights = FALLING[powers, order] * durations[:, None] ** (powers - order)
    before = np.einsum("pk,pkj->pj", weights, coefficients[:-1, order:])
    return FALLING[order, order] * coefficients[1:, order] - before


@kernel
def _first_outside(waypoints: Array, bounds: Array) -> tuple[int, int]:
    for row in range(len(waypoints)):
        for joint in range(waypoints.shape[1]):
            q = waypoints[row, joint]
            if q < bounds[LOW, POSITION, joint] or q > bounds[HIGH, POSITION, joint]:
                return row, joint
    return -1, -1


def _steps(trajectory: Trajectory, bounds: Bounds) -> list[tuple[float, int, int, float]]:
    found = []
    for order in (VELOCITY, ACCELERATION) if len(trajectory.coefficients) > 1 else ():
        sizes = discontinuities(trajectory, order - 1)
        breaks = (abs(sizes) > _SMALLEST_STEP) & np.isfinite(bounds.exact[HIGH, order])
        if breaks.any():
            piece, joint = np.argwhere(breaks)[0]
            value = np.copysign(np.inf, sizes[piece, joint])
            found.append((trajectory.breakpoints[piece + 1], joint, order, value))
    return found
