"""Targets for a first move, so that the page opens with a path, plots and ghosts on it."""

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.model import outline

_TURN = 0.5  # rad, about the base's z axis
_PLACES = ((0.55, 0.3), (0.5, 0.45), (0.45, 0.6), (0.4, 0.2))  # out and up, in arm lengths
_OFFSETS = (0.4, -0.4, 0.1)  # rad or m


def initial_targets(solver: IKSolver) -> list[Array]:
    """The tool pointing down, most branches first; for an arm that cannot, poses near home."""
    arm = solver.arm
    length, (x, y, _) = outline.length(arm), arm.fk(arm.home)[:3, 3]
    turned = lie.pose(rpy=(0, 0, np.arctan2(y, x) + _TURN))
    down = [
        turned @ lie.pose((out * length, 0, up * length), rpy=(np.pi, 0, 0))
        for out, up in (_PLACES if solver.goal == "pose" else ())
    ]
    down.sort(key=lambda target: -len(solver.solve_all(target)))
    halfway_out = ((arm.home + limit) / 2 for limit in (arm.limits.lower, arm.limits.upper))
    near = (arm.home + np.array(_OFFSETS)[:, None]).clip(*halfway_out)
    return [*down, *arm.fk(near)]
