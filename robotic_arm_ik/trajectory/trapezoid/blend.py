"""Constant-acceleration blends from a moving start to a goal.

A blend ramps to a cruising velocity, cruises and brakes, and all joints share the three phases.
So it is a straight line whenever the start's velocity points along that line.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, LOW, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.inputs import check_duration, cumulative_sum
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SHORTEST_PHASE = 1e-3
_GRID = np.linspace(0.0, 1.0, 40)
_TINY = 1e-30


def trapezoid_blend(state: Array, goal: Array, bounds: Bounds) -> Trajectory | None:
    """Return the quickest blend from a state's position and velocity, or None if none fits."""
    q, v = state[POSITION], state[VELOCITY]
    if (abs(v) > bounds.tolerant[HIGH, VELOCITY]).any():
        return None
    most_a = bounds.aim[HIGH, ACCELERATION]
    longest = (3 * abs(v) / most_a + np.sqrt(abs(goal - q) / most_a)).max() + _SHORTEST_PHASE
    check_duration(longest)
    ramps = _SHORTEST_PHASE * (longest / _SHORTEST_PHASE) ** _GRID
    totals = _blends(q, v, goal, ramps, bounds)[0].sum(axis=0)
    best = int(totals.argmin())
    if totals[best] == np.inf:
        return None
    low, high = ramps[max(best - 1, 0)], ramps[min(best + 1, len(ramps) - 1)]
    ramps = np.append(low + (high - low) * _GRID, ramps[best])
    phases, cruises = _blends(q, v, goal, ramps, bounds)
    best = int(phases.sum(axis=0).argmin())
    (ramp, _, brake), cruise = phases[:, best], cruises[best]
    pieces = np.array(
        [
            [q, v, (cruise - v) / (2 * ramp)],
            [q + (v + cruise) * ramp / 2, cruise, np.zeros_like(q)],
            [goal - cruise * brake / 2, cruise, -cruise / (2 * brake)],
        ]
    )
    breakpoints = cumulative_sum(phases[:, best])
    check_duration(breakpoints[-1])
    return Trajectory.trusted(breakpoints, pieces, breakpoints[[0, -1]])


def _blends(q: Array, v: Array, goal: Array, ramps: Array, bounds: Bounds) -> tuple[Array, Array]:
    """For each duration of the first ramp, return the phases (3, n) and the cruise (n, dof).

    `remaining` is the distance left once the start's velocity has ramped to zero. The cruising
    velocity is `remaining · rate`. Each limit bounds that rate to an interval, and the top of
    their overlap is quickest. If they do not overlap, the cruise phase is infinitely long.
    """
    ramp = ramps[:, None]
    most_v = np.maximum(bounds.aim[HIGH, VELOCITY], abs(v))
    most_a = bounds.aim[HIGH, ACCELERATION]
    remaining = goal - q - v * ramp / 2
    remaining[abs(remaining) < _TINY] = _TINY
    edges = (
        np.maximum(v - most_a * ramp, -most_v) / remaining,
        np.minimum(v + most_a * ramp, most_v) / remaining,
    )
    braking = (abs(remaining) / most_a).max(axis=1)  # the last phase takes this times the rate
    before = ramps / 2 + _SHORTEST_PHASE
    least = np.maximum((before + np.sqrt(before**2 + 2 * braking)) / 2, before + _SHORTEST_PHASE)
    rate = np.minimum(np.maximum(*edges).min(axis=1), 1 / least)
    fits = rate >= np.minimum(*edges).max(axis=1).clip(min=_TINY)
    rate = np.where(fits, rate, 1.0)
    cruise = remaining * rate[:, None]
    turn = q + v * v * ramp / (2 * np.where(v * cruise < 0, v - cruise, np.inf))
    fits &= ((turn >= bounds.aim[LOW, POSITION]) & (turn <= bounds.aim[HIGH, POSITION])).all(axis=1)
    brake = np.maximum(braking * rate, _SHORTEST_PHASE)
    coast = np.where(fits, 1 / rate - (ramps + brake) / 2, np.inf)
    return np.array((ramps, coast, brake)), cruise
