"""Fits a path that is run by a time law with quintic pieces, which a controller plays exactly."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.hermite import hermite_pieces
from robotic_arm_ik.trajectory.parameterization.averaged_law import AveragedLaw
from robotic_arm_ik.trajectory.trajectory import Trajectory

_TICKS = 64  # in the law's window. No piece is shorter than one, or rounding would show as jerk.
_POSITION_ERROR = 1e-6  # rad or m
_VELOCITY_ERROR = 0.002  # of the speed there
_ACCELERATION_ERROR = 0.005  # of the limit


def quintics_within(knots: Array, states: Array, bounds: Bounds) -> Trajectory:
    """Return the curve through states (3, n, dof) that stays within the position limits.

    A piece stays between its Bézier points. Where one of those is beyond a limit, that joint's
    derivatives at the knot are scaled down, so the curve is still continuous in both.
    """
    lower, upper = bounds.exact[:, POSITION]
    q, v, a = states[POSITION].clip(lower, upper), states[VELOCITY], states[ACCELERATION]
    widths = np.zeros((len(knots) + 1, 1))
    widths[1:-1, 0] = knots[1:] - knots[:-1]
    longest = np.maximum(widths[:-1], widths[1:])
    if (longest * (abs(v) + longest * abs(a)) > np.minimum(q - lower, upper - q)).any():
        shares = np.ones(q.shape)
        for h in (-widths[:-1], widths[1:]):
            for offset in (h * v / 5, h * (2 * v / 5 + h * a / 20)):
                room = np.where(offset > 0, upper - q, q - lower) + 1e-12
                shares = np.minimum(shares, room / np.maximum(abs(offset), 1e-12))
        v, a = shares * v, shares * a
    return Trajectory.trusted(knots, hermite_pieces(knots, q, v, a))


def fit_timed_path(path: Trajectory, law: AveragedLaw, bounds: Bounds) -> Trajectory:
    """Return q(s(t)) for a path q(s). Pieces are halved until their middles agree with it."""
    count = math.ceil(_TICKS * law.duration / law.window)
    tick = law.duration / count
    ticks = np.union1d((law.times_at(path.breakpoints[1:-1]) / tick).round(), [0.0, count])
    states = _timed_states(path, law, tick * ticks)
    states[POSITION, -1], states[VELOCITY:, [0, -1]] = path(path.duration), 0.0
    most = _ACCELERATION_ERROR * bounds.exact[HIGH, ACCELERATION]
    unchecked = np.arange(len(ticks) - 1)
    while True:
        curve = quintics_within(tick * ticks, states, bounds)
        unchecked = unchecked[ticks[unchecked + 1] - ticks[unchecked] > 1]
        middles = (ticks[unchecked] + ticks[unchecked + 1]) // 2
        wanted = _timed_states(path, law, tick * middles)
        errors = abs(curve.states(tick * middles, 3) - wanted)
        speeds = abs(wanted[VELOCITY]).max(axis=1, keepdims=True)
        # A step in jerk off the middle shows there as an error in velocity.
        spans = tick * (ticks[unchecked + 1] - ticks[unchecked])[:, None]
        is_off = (
            (errors[POSITION] > _POSITION_ERROR)
            | (errors[VELOCITY] > np.minimum(_VELOCITY_ERROR * speeds + 1e-9, most * spans / 8))
            | (errors[ACCELERATION] > most)
        ).any(axis=1)
        if not is_off.any():
            return curve
        split = unchecked[is_off]
        ticks = np.insert(ticks, split + 1, middles[is_off])
        states = np.insert(states, split + 1, wanted[:, is_off], axis=1)
        unchecked = ((split + np.arange(len(split)))[:, None] + (0, 1)).ravel()


def _timed_states(path: Trajectory, law: AveragedLaw, times: Array) -> Array:
    s, speed, change = law.states(times)
    states = path.states(s.clip(0.0, path.duration), 3)
    states[ACCELERATION] *= speed[:, None] ** 2
    states[ACCELERATION] += states[VELOCITY] * change[:, None]
    states[VELOCITY] *= speed[:, None]
    return states
