"""Checks on waypoints and times, and the stated limits on their size."""

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError

MAX_WAYPOINTS = 200_000
MAX_POINTS = 100_000  # in a message
MAX_VALUES = 4_000_000  # waypoints times joints
MAX_SIZE = 1e12
MAX_DURATION = 1e7  # seconds; beyond it a float no longer holds nanoseconds
MIN_TIME_STEP = 1e-9


def as_rows(value: ArrayLike, name: str, dof: int | None = None) -> Array:
    """Check an (n, dof) array with n ≥ 1. If `dof` is None, a flat list is one joint's values."""
    check_count(value, name, MAX_WAYPOINTS)
    rows = as_array(value, name, (None, dof), *([(None,)] if dof is None else []))
    if rows.size == 0:
        raise InputError(f"{name} must not be empty")
    if rows.size > MAX_VALUES:
        raise InputError(f"{name} holds {rows.size} numbers; the limit is {MAX_VALUES}")
    return within_size(rows, name).reshape(len(rows), -1)


def all_within(values: Array, bound: float) -> bool:
    """Tell whether no value is larger than `bound` or NaN. On few values this beats `all()`."""
    return bool(np.count_nonzero(abs(values) <= bound) == values.size)


def within_size(values: Array, name: str) -> Array:
    """Return the values, or raise if one is so large that its powers would overflow."""
    if not all_within(values, MAX_SIZE):
        size = abs(values).max()
        raise InputError(f"{name} holds a number of size {size:g}; the limit is {MAX_SIZE:g}")
    return values


def check_count(value: object, name: str, most: int) -> None:
    """Refuse too long a sequence before any time is spent converting it."""
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)
    if is_sequence and (count := len(value)) > most:  # type: ignore[arg-type]
        raise InputError(f"there are {count} {name}; the limit is {most}: send them in parts")


def as_times(value: ArrayLike, count: int) -> Array:
    """Check that there are `count` times, that they increase and that none is negative."""
    times = as_array(value, "times", (count,))
    too_close = times[1:] - times[:-1] < 0.5 * MIN_TIME_STEP
    if too_close.any():
        late = int(too_close.argmax()) + 1
        raise InputError(
            f"times must increase, by a nanosecond at least, but times[{late}] is "
            f"{times[late]:g} after {times[late - 1]:g}"
        )
    if times[0] < 0:
        raise InputError(f"times must not be negative, but the first is {times[0]:g}")
    check_duration(times[-1])
    return times


def check_duration(duration: float) -> None:
    if not duration <= MAX_DURATION:
        raise InputError(
            f"the move would take {duration:g} s; the limit is {MAX_DURATION:g} s: "
            "check the units of its times, positions and limits"
        )


def cumulative_sum(durations: Array) -> Array:
    """Return the running sums of durations or lengths, with a 0 in front."""
    times = np.zeros(len(durations) + 1)
    durations.cumsum(out=times[1:])
    return times
