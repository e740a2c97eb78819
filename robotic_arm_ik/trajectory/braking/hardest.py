"""Brakes along a running move's own path as hard as the limits allow. Acceleration may step."""

from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, Bounds
from robotic_arm_ik.trajectory.parameterization.path_constraints import PathConstraints
from robotic_arm_ik.trajectory.parameterization.retiming import grid_for
from robotic_arm_ik.trajectory.torque_check import TorqueLimits
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SHORTEST_LOOK = 0.02  # s
_LOOKS = (2, 8, 32, 128)  # stopping times: how far ahead the stop is sought


def hardest_stop(
    move: Trajectory, bounds: Bounds, torque: TorqueLimits | None
) -> Trajectory | None:
    """Return the stop that uses the least of the path, or None if the move breaks the limits."""
    q, v = move.state(0.0)[:ACCELERATION]
    unit = max((abs(v) / bounds.exact[HIGH, ACCELERATION]).max(), _SHORTEST_LOOK)
    for look in _LOOKS:
        ahead = move.between(0.0, min(look * unit, move.duration))
        constraints = PathConstraints(ahead, grid_for(ahead), bounds.including(q), torque)
        if stop := constraints.checked_move(constraints.hardest_braking, starts_at_rest=False):
            return stop.with_times([0.0, stop.duration])
        if ahead.duration == move.duration:
            break
    return None
