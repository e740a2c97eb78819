"""Chooses the durations of a minimum-snap curve's segments, to make the whole move short.

Slowing a curve by the factor k divides its n-th derivative by k^n. So once it is scaled to its
limits, a curve takes its duration times the largest (|derivative| / limit)^(1/n) anywhere on it.
L-BFGS minimises the logarithm of that over the log durations, with the largest value replaced by
a p-norm over samples, and the gradient taken by the spline's adjoint.
"""

import math
from functools import partial

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.bounds import HIGH, VELOCITY, Bounds
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.polynomial import FALLING, STATE_ORDERS
from robotic_arm_ik.trajectory.snap.lbfgs import minimise
from robotic_arm_ik.trajectory.snap.spline import Spline
from robotic_arm_ik.trajectory.snap.spline_gradient import duration_gradient

# The norm's power, and the gain that is too small to go on for. A soft norm feels every peak.
_STAGES = ((24, 0.02), (96, 0.004))
_MOST_STEPS = 40
_CHEAP_BELOW = 80  # segments; with fewer, smaller gains are worth their steps

_SAMPLES = 8
_PEAK = _SAMPLES  # where the largest of them is kept
_NEGLIGIBLE = 1e-4  # of the largest sample's weight
_ENDS = 2 * STATE_ORDERS


def _sampling_matrices() -> Array:
    """[order - 1] turns both end states of a unit segment into that derivative's samples."""
    powers = np.arange(_ENDS)

    def rows(order: int, at: Array) -> Array:
        return FALLING[:, order] * at[:, None] ** np.maximum(powers - order, 0)

    ends = np.vstack([rows(order, np.array([t])) for t in (0.0, 1.0) for order in range(4)])
    at = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    return np.array([(rows(order, at) @ np.linalg.inv(ends)).T for order in (1, 2, 3)])


_SAMPLING = _sampling_matrices()


class SegmentTimeOptimizer:
    """Searches for the durations between one set of waypoints. `start` and `end` are states."""

    def __init__(self, waypoints: Array, start: Array, end: Array, bounds: Bounds) -> None:
        count, dof = waypoints.shape
        self._spline = Spline(waypoints, start, end, STATE_ORDERS)
        self._inverse_limits = 1 / bounds.aim[HIGH, VELOCITY:]
        self._is_moving = bool(start[VELOCITY:].any() or end[VELOCITY:].any())
        self._states = np.empty((count, STATE_ORDERS, dof))
        self._states[-1] = end
        self._ratios = np.zeros((3, count - 1, dof, _SAMPLES + 1))
        self.kept: Array | None = None  # the share that `limit_overshoot` leaves of each state

    def optimize(self, *guesses: Array) -> Array:
        """Return the durations that L-BFGS reaches from the best of the guesses."""
        logs = np.log(guesses[0])
        if len(guesses) > 1:
            logs = min(np.log(guesses), key=lambda x: self.cost(x, _STAGES[0][0])[0])
        for power, enough in _STAGES:
            enough *= min(1.0, len(logs) / _CHEAP_BELOW)
            logs = minimise(partial(self.cost, power=power), logs, _MOST_STEPS, enough)
        return np.exp(logs)

    def cost(self, log_durations: Array, power: int) -> tuple[float, Array]:
        """The smoothed log duration, and its gradient."""
        durations = np.exp(log_durations)
        times = cumulative_sum(durations)
        if durations.min() < 1e-13 * times[-1]:
            return math.inf, durations
        states = self._states
        states[:-1] = self._spline.solve(times)
        if self.kept is not None:
            states *= self.kept
        states_bar, gradient = np.zeros(states.shape), np.zeros(len(durations))
        slowing = _sample_ratios(states, durations, self._inverse_limits, self._ratios)
        if not 0 < slowing < math.inf:
            return math.inf, gradient
        total = _sum_norm_terms(
            states, durations, self._inverse_limits, self._ratios, slowing, power,
            states_bar, gradient,
        )  # fmt: skip
        if self.kept is not None:
            states_bar *= self.kept
        gradient += durations * duration_gradient(self._spline, states_bar)
        log_norm, slope = math.log(slowing) + math.log(total) / power, 1.0
        if self._is_moving:
            # A moving end cannot be rescaled, so the norm is a penalty that sets in near 1.
            excess = power * log_norm
            log_norm, slope = 4 * np.logaddexp(0, excess) / power, 2 + 2 * math.tanh(excess / 2)
        return math.log(times[-1]) + log_norm, durations / times[-1] + gradient * (slope / total)


@inlined
def _unit_ends(states: Array, segment: int, joint: int, t: float) -> tuple[float, ...]:
    """A segment's end states when its duration is scaled to 1."""
    a, b = states[segment], states[segment + 1]
    return (
        0.0, a[1, joint] * t, a[2, joint] * t * t, a[3, joint] * t * t * t,
        b[0, joint] - a[0, joint], b[1, joint] * t, b[2, joint] * t * t, b[3, joint] * t * t * t,
    )  # fmt: skip


@kernel
def _sample_ratios(states: Array, durations: Array, inverse_limits: Array, ratios: Array) -> float:
    """Sample each derivative over its limit, and return the slowing that the worst one needs.

    `ratios` is filled as (orders, segments, dof, samples + 1), with the peak of the samples last.
    """
    slowing = 0.0
    for row in range(3):
        worst = 0.0
        for segment in range(len(durations)):
            unscale = durations[segment] ** -(row + 1)
            for joint in range(states.shape[2]):
                scale = inverse_limits[row, joint] * unscale
                if scale == 0.0:
                    continue
                ends = _unit_ends(states, segment, joint, durations[segment])
                samples = ratios[row, segment, joint]
                for sample in range(_SAMPLES):
                    value = 0.0
                    for k in range(1, _ENDS):
                        value += _SAMPLING[row, k, sample] * ends[k]
                    samples[sample] = value * scale
                peak = 0.0
                for sample in range(_SAMPLES):
                    peak = max(peak, abs(samples[sample]))
                samples[_PEAK] = peak
                worst = max(worst, peak)
        slowing = max(slowing, worst ** (1 / (row + 1)))
    return slowing


@kernel
def _sum_norm_terms(
    states: Array,
    durations: Array,
    inverse_limits: Array,
    ratios: Array,
    slowing: float,
    power: int,
    states_bar: Array,
    logs_bar: Array,
) -> float:
    """Return the sum inside the p-norm, and fill in its gradient divided by `power`.

    `states_bar` is the gradient by the states, and `logs_bar` that by the log durations.
    """
    total = 0.0
    for row in range(3):
        order = row + 1
        exponent, top = power // order, slowing**order
        floor = top * _NEGLIGIBLE ** (1 / exponent)
        for segment in range(len(durations)):
            t = durations[segment]
            unscale = t**-order
            for joint in range(states.shape[2]):
                if ratios[row, segment, joint, _PEAK] <= floor:
                    continue
                for sample in range(_SAMPLES):
                    ratio = ratios[row, segment, joint, sample]
                    if abs(ratio) < floor:
                        continue
                    weight = (abs(ratio) / top) ** exponent
                    total += weight
                    logs_bar[segment] -= weight
                    value_bar = weight / (order * ratio) * inverse_limits[row, joint] * unscale
                    for k in range(1, STATE_ORDERS):
                        value_bar *= t
                        for side in range(2):
                            bar = value_bar * _SAMPLING[row, side * STATE_ORDERS + k, sample]
                            states_bar[segment + side, k, joint] += bar
                            logs_bar[segment] += k * bar * states[segment + side, k, joint]
    return total
