"""Lower acceleration limits, for a blend or a stop that takes too much torque at the full ones."""

from collections.abc import Iterator

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.trajectory.bounds import ACCELERATION, HIGH, LOW, Bounds

_SHARES = 0.7 ** np.arange(1, 8)
_ROOM = 1.03  # an acceleration that is still rising must have time to turn


def gentler_bounds(bounds: Bounds, accelerations: Array | float) -> Iterator[Bounds]:
    """Yield the bounds, and then ever lower ones that still hold these accelerations (dof,)."""
    yield bounds
    most = bounds.exact[HIGH, ACCELERATION]
    least = np.minimum(_ROOM * np.abs(accelerations), most)
    for share in _SHARES:
        exact = bounds.exact.copy()
        exact[HIGH, ACCELERATION] = np.maximum(share * most, least)
        exact[LOW, ACCELERATION] = -exact[HIGH, ACCELERATION]
        yield Bounds(exact)
