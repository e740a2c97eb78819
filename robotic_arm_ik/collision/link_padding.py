"""Keeps some links further from obstacles than others.

A margin on a link would count against the other links too, and its spheres would have to be fitted
again. So the obstacles are repeated instead: grown by each padding, for the links that have it.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from robotic_arm_ik.base.arrays import BoolArray, IntArray
from robotic_arm_ik.collision.geometry.layout import SOLID, Table
from robotic_arm_ik.collision.geometry.solids import concatenated

MAX_PADDINGS = 16  # different values in one scene


def with_link_padding(
    rows: Table,
    body_of: IntArray,
    exempt: BoolArray,
    names: Sequence[str],
    extra: Mapping[str, float],
) -> tuple[Table, IntArray, BoolArray]:
    """The solids, their bodies and their exemptions, with `extra` metres around some links."""
    carried = len(exempt)
    paddings = np.array([extra.get(names[body], 0.0) for body in body_of[:carried]])
    solids, bodies, exemptions = [rows[:carried]], [body_of[:carried]], [exempt[:, :carried]]
    for padding in np.unique(paddings):
        solids.append(rows[carried:].copy())
        solids[-1]["margin"] += padding
        bodies.append(body_of[carried:])
        exemptions.append(exempt[:, carried:] | (paddings != padding)[:, None])
    return concatenated(solids, SOLID), np.concatenate(bodies), np.hstack(exemptions)
