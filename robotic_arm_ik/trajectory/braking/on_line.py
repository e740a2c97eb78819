"""The quickest stop of a move that runs on one straight line in joint space."""

import numpy as np

from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.braking.from_state import stop_from_state
from robotic_arm_ik.trajectory.limit_check import stays_within
from robotic_arm_ik.trajectory.trajectory import Trajectory

_STRAIGHT = 1e-9


def smooth_stop_on_line(move: Trajectory, bounds: Bounds) -> Trajectory | None:
    """Return a jerk-limited stop, or None if the move bends or ends before the stop would."""
    state = move.state(0.0)
    line = move(move.duration) - state[POSITION]
    length = float(np.linalg.norm(line))
    if length < _STRAIGHT:
        return None
    direction = line / length
    terms = move.coefficients[:, 1:]
    across = terms - (terms @ direction)[..., None] * direction
    if abs(across).max(initial=0.0) > _STRAIGHT * max(abs(terms).max(initial=0.0), 1.0):
        return None
    shares = np.maximum(abs(direction), 1e-300)
    with np.errstate(over="ignore"):
        most = np.append(length, (bounds.exact[HIGH, VELOCITY:] / shares).min(axis=1))
    on_line = Bounds(np.array((np.append(-_STRAIGHT, -most[1:]), most))[..., None])
    along = np.append(0.0, state[VELOCITY:] @ direction)
    if along[VELOCITY] <= 0:
        return None
    stop = stop_from_state(along[:, None], on_line)
    if not stays_within(stop, on_line.tolerant):
        return None
    coefficients = stop.coefficients * direction
    coefficients[:, POSITION] += state[POSITION]
    return Trajectory.trusted(stop.breakpoints, coefficients, stop.times)


def ramp_stop_on_line(move: Trajectory, bounds: Bounds) -> Trajectory | None:
    """Return a stop at full deceleration, or None unless the move is a trapezoid on that line."""
    if move.coefficients.shape[1] > 3:
        return None
    q, v = move.state(0.0)[:ACCELERATION]
    duration = float((abs(v) / bounds.exact[HIGH, ACCELERATION]).max())
    if not 0 < duration < move.duration:
        return None
    times = np.append(move.breakpoints[move.breakpoints < duration], duration)
    ahead = move.states(times, ACCELERATION)
    shares = ahead[VELOCITY] @ v / (v @ v)
    is_straight = abs(ahead[VELOCITY] - np.outer(shares, v)).max() < 1e-9 and shares.min() > -1e-9
    if not is_straight or (ahead[POSITION, -1] - q - v * duration / 2) @ v < -1e-12:
        return None
    return Trajectory.trusted(np.array((0.0, duration)), np.array([[q, v, -v / (2 * duration)]]))
