"""A move's derivatives and torque as points to plot, and the instants where they are unbounded."""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.trajectory.bounds import JERK
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SAMPLES = 120
_SAMPLES_A_PIECE = 8  # at least, so that no peak is missed
_MOST_POINTS = 600
_STEP = 1e-4  # of a derivative's peak; a smaller jump is rounding
_NOISE = 1e-7


class Curves(NamedTuple):
    times: Array  # (n,)
    values: Array  # (n, dof)
    spike_times: Array  # (k,) at which some joint's value is unbounded
    rises: BoolArray  # (k, dof): whether it is unbounded above
    falls: BoolArray  # and below


def curves_of(trajectory: Trajectory, order: int) -> Curves:
    """The position for order 0, the velocity for order 1, and so on."""
    times = _sample_times(trajectory)
    times, values = _thinned(times, trajectory(times, order))
    return Curves(times, values, *spikes(trajectory, order))


def torque_curves(trajectory: Trajectory, arm: Arm) -> Curves:
    """Without a payload. The torque is unbounded where the acceleration is."""
    times = _sample_times(trajectory)
    times, torques = _thinned(times, arm.torques(*trajectory.states(times, JERK)))
    return Curves(times, torques, *spikes(trajectory, JERK - 1))


def _thinned(times: Array, values: Array) -> tuple[Array, Array]:
    """A long curve keeps the least and the greatest values of each stretch of time."""
    if len(times) > _MOST_POINTS:
        starts = np.linspace(0, times[-1], _MOST_POINTS // 2)
        first = np.unique(times.searchsorted(starts))
        extremes = [extreme.reduceat(values, first) for extreme in (np.minimum, np.maximum)]
        times, values = times[first].repeat(2), np.hstack(extremes).reshape(-1, values.shape[1])
    return times, values


def spikes(trajectory: Trajectory, order: int) -> tuple[Array, BoolArray, BoolArray]:
    """Where a derivative is unbounded, as in `Curves`.

    A step in the derivative below gives a spike in its direction. A step in any lower one gives a
    spike both ways. The arm rests after the end, and before the start unless that has a velocity.
    """
    times, even = trajectory.breakpoints, np.linspace(0, trajectory.duration, _SAMPLES)
    rises = falls = np.zeros((len(times), trajectory.dof), bool)
    for lower in range(1, order):
        before, after = trajectory(np.nextafter(times, -1), lower), trajectory(times, lower)
        after[-1] = 0.0
        if _starts_moving(trajectory):
            before[0] = after[0]
        peak = max(abs(trajectory(even, lower)).max(), abs(after).max())
        least, earlier = _STEP * peak + _NOISE, rises | falls
        rises, falls = earlier | (after - before > least), earlier | (before - after > least)
    has_spike = (rises | falls).any(axis=1)
    return times[has_spike], rises[has_spike], falls[has_spike]


def _sample_times(trajectory: Trajectory) -> Array:
    """With both sides of each breakpoint, so that a step is drawn upright."""
    ends = trajectory.breakpoints
    within = np.linspace(ends[:-1], ends[1:], _SAMPLES_A_PIECE, endpoint=False).ravel()
    even = np.linspace(0, trajectory.duration or 1.0, _SAMPLES)
    before = np.nextafter(ends[1 if _starts_moving(trajectory) else 0 :], -1)
    return np.unique(np.hstack((even, within, before, np.nextafter(ends[-1], np.inf))))


def _starts_moving(trajectory: Trajectory) -> bool:
    return bool(abs(trajectory(0.0, 1)).max() > _NOISE)
