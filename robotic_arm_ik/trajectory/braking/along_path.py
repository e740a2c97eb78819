"""Brakes along a running move's own path, by time scaling.

The move is played on a clock whose rate falls from 1 to 0 over a `span` of time. That adds to
the move's own acceleration, so where the move is already at a limit the span must be long, or
start after a `delay`. The move itself ends at rest, so there is always an answer.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, JERK, VELOCITY, Bounds
from robotic_arm_ik.trajectory.limit_check import stays_within, widen_to_fit
from robotic_arm_ik.trajectory.polynomial import MAX_DEGREE, STATE_ORDERS, join_states
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

if TYPE_CHECKING:
    from robotic_arm_ik.trajectory.torque_check import TorqueLimits

# The clock over a span of 1, in ascending powers. Each ends at 1/2.
SMOOTH_CLOCK = np.array([0.0, 1.0, 0.0, 0.0, -2.5, 3.0, -1.0])  # continuous up to jerk
RAMP_CLOCK = np.array([0.0, 1.0, -0.5])  # continuous in velocity

_SPANS = 1.15 ** np.arange(24)
_PROBES = (np.arange(16) + 0.5) / 16
_DELAYS = np.append(0.0, 1.5 ** np.arange(-6, 20))
_LOOK_AHEAD = 4  # stopping times
_AFTER_A_TURN = np.array([0.02, 0.06, 0.18])  # the same; the joints do not all turn at once
_SHORTEST_SPAN = 4e-3
_SHORTEST_PIECE = 2e-4
_EVEN_PIECES = 4
_FINE = np.linspace(0.0, 1.0, 257)
_SIDE = 1e-9  # how far from a breakpoint its one-sided derivatives are read


def brake_along(
    move: Trajectory, bounds: Bounds, clock: Array, torque: "TorqueLimits | None" = None
) -> Trajectory:
    """Return the soonest stop found on the path of a move that ends at rest.

    Where the move is beyond the limits, as after they were lowered, its own peaks replace them.
    """
    allowed = widen_to_fit(bounds.aim, move)
    allowed[:, VELOCITY:] *= 1 + 1e-9
    most = allowed[HIGH, VELOCITY:]
    unit = max(_stopping_time(move.state(0.0), most), 10 * _SHORTEST_SPAN)
    best, path_used = move, move.duration
    for delay in np.union1d(unit * _DELAYS, _turning_times(move, unit, most)):
        if delay > 0.8 * path_used:
            break
        spans = max(_stopping_time(move.state(delay), most), _SHORTEST_SPAN) * _SPANS
        if delay > 0 and delay + spans[0] / 2 > 0.8 * path_used:
            continue
        spans = spans[delay + spans / 2 < path_used]
        for span in _feasible_spans(move, delay, spans, clock, most, torque)[:3]:
            stop = _time_scaled_stop(move, delay, span, clock)
            if stays_within(stop, allowed) and (torque is None or torque.allow(stop)):
                best, path_used = concatenate([move.between(0.0, delay), stop]), delay + span / 2
                if span < 3 * unit:
                    return best.with_times([0.0, best.duration])
                break
    return best.with_times([0.0, best.duration])


def _stopping_time(state: Array, most: Array) -> float:
    """Return a lower bound on the time that a stop from the state takes."""
    _, v, a, _ = abs(state)
    return float(max((v / most[1]).max(), np.sqrt(v / most[2]).max(), (a / most[2]).max()))


def _turning_times(move: Trajectory, unit: float, most: Array) -> Array:
    """Return times just after the move is slowest, as at a reversal, where stopping is easy."""
    times = min(_LOOK_AHEAD * unit, move.duration) * _FINE
    speeds = (abs(move(times, VELOCITY)) / most[1]).max(axis=1)
    is_slowest = (speeds[1:-1] < speeds[:-2]) & (speeds[1:-1] < speeds[2:])
    return (times[1:-1][is_slowest, None] + unit * _AFTER_A_TURN).ravel()


def _feasible_spans(
    move: Trajectory,
    delay: float,
    spans: Array,
    clock: Array,
    most: Array,
    torque: "TorqueLimits | None",
) -> Array:
    """Return the spans that keep the limits at a few samples."""
    shares, span_of = np.tile(_PROBES, len(spans)), np.repeat(spans, len(_PROBES))
    readings = _clock_derivatives(clock, shares, span_of)
    states = _apply_chain_rule(move.states(delay + readings[0]), readings)
    fits = (abs(states[VELOCITY:]) <= most[:, None]).all(axis=(0, 2))
    if torque is not None:
        fits &= (abs(torque.split(*states[:JERK]).sum(axis=0)) < torque.efforts).all(axis=1)
    return spans[fits.reshape(-1, len(_PROBES)).all(axis=1)]


def _time_scaled_stop(move: Trajectory, delay: float, span: float, clock: Array) -> Trajectory:
    """Fit degree-7 pieces to the time-scaled move, with a breakpoint at each of the move's."""
    passed = (move.breakpoints - delay) / span
    passed = passed[(passed > 0) & (passed < 0.5)]
    crossings = np.interp(passed, polyval(_FINE, clock), _FINE)
    for _ in range(3 if len(passed) else 0):  # Newton's method
        rate = np.maximum(polyval(crossings, polyder(clock)), 1e-9)
        crossings = (crossings - (polyval(crossings, clock) - passed) / rate).clip(0.0, 1.0)
    gap = _SHORTEST_PIECE / span
    crossings = crossings[(np.diff(crossings, prepend=0.0) > gap) & (crossings < 1 - gap)]
    even = np.arange(1, _EVEN_PIECES) / _EVEN_PIECES
    is_clear = (abs(even[:, None] - crossings) > 0.25 / _EVEN_PIECES).all(axis=1)
    shares = np.sort(np.hstack((0.0, crossings, even[is_clear], 1.0)))

    readings = _clock_derivatives(clock, shares, np.full(len(shares), span))
    times = delay + readings[0]
    sides = []
    for side in (_SIDE, -_SIDE):
        states = move.states(times)
        states[ACCELERATION:] = move.states(times + side)[ACCELERATION:]
        states[:, 0] = move.state(delay)
        sides.append(_apply_chain_rule(states, readings).swapaxes(0, 1).copy())
    pieces = np.empty((len(shares) - 1, MAX_DEGREE + 1, move.dof))
    join_states(sides[0][:-1], sides[1][1:], span * np.diff(shares), pieces)
    return Trajectory.trusted(span * shares, pieces)


def _clock_derivatives(clock: Array, shares: Array, spans: Array) -> Array:
    """Return the clock and its first three derivatives, at the given shares of the spans."""
    readings = np.empty((STATE_ORDERS, len(shares)))
    powers = np.vander(shares, len(clock), increasing=True)
    for order in range(STATE_ORDERS):
        readings[order] = powers[:, : len(clock)] @ clock * spans ** (1 - order)
        clock = clock[1:] * np.arange(1, len(clock))
    return readings


def _apply_chain_rule(states: Array, readings: Array) -> Array:
    """Convert states from the move's clock to real time, in place."""
    _, rate, change, bend = readings[:, :, None]
    _, v, a, j = states
    states[JERK] = j * rate**3 + 3 * a * rate * change + v * bend
    states[ACCELERATION] = a * rate**2 + v * change
    states[VELOCITY] = v * rate
    return states
