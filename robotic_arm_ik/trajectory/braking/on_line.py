"""The quickest smooth stop of a move that runs on one straight line in joint space."""

import numpy as np

from robotic_arm_ik.trajectory.bounds import HIGH, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.braking.from_state import stop_from
from robotic_arm_ik.trajectory.limit_check import keeps
from robotic_arm_ik.trajectory.trajectory import Trajectory

_STRAIGHT = 1e-9


def stop_on_line(move: Trajectory, bounds: Bounds) -> Trajectory | None:
    """None if the move bends, or ends before the stop would."""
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
    stop = stop_from(along[:, None], on_line)
    if not keeps(stop, on_line.tolerant):
        return None
    coefficients = stop.coefficients * direction
    coefficients[:, POSITION] += state[POSITION]
    return Trajectory.trusted(stop.breakpoints, coefficients, stop.times)
