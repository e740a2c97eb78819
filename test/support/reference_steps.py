"""How far a trajectory controller's reference has stepped, by its own reports."""

import numpy as np

from robotic_arm_ik.ros.conversions.messages import seconds

_LONGEST_CYCLE = 0.02  # s; over a longer one the velocities tell too little


def reference_steps(states, slider=1.0):
    """For each cycle, the change of the reference that its velocity does not explain, in rad."""
    intervals = np.diff([seconds(state.header.stamp) for state in states])[:, None]
    positions, velocities = (
        np.array([getattr(state.reference, field) for state in states])
        for field in ("positions", "velocities")
    )
    explained = slider * intervals * (velocities[1:] + velocities[:-1]) / 2
    steps = abs(np.diff(positions, axis=0) - explained).max(axis=1)
    return steps[intervals[:, 0] <= _LONGEST_CYCLE]
