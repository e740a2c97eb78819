"""Checks a whole motion, letting an arm that starts in contact move away but not deeper.

For a pair that starts in contact, a copy of the second solid, moved just clear of the first,
stands in for it. Touching the copy means going deeper. Once the first has moved clear of the real
solid too, that takes over again.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.contact import Contact, Hit
from robotic_arm_ik.collision.kernels.layout import NONE, ORIGIN, SOLID, Tables, per_thread
from robotic_arm_ik.collision.kernels.speed_bounds import Curve
from robotic_arm_ik.collision.kernels.sweep import CLEARANCE, STAND_IN, sweep_pairs
from robotic_arm_ik.collision.snapshot import Snapshot
from robotic_arm_ik.collision.solids import joined

SLACK = 1e-4  # m: how much deeper than at the start a contact may get


_CELLS = 24  # more cells bound the speeds more tightly
_MAX_JUMP = 1e-6  # rad or m, from one piece to the next
_MAX_TERMS = 1e9  # rad or m, summed over the motion


def as_curve(breakpoints: ArrayLike, coefficients: ArrayLike, dof: int) -> Curve:
    times = as_array(breakpoints, "breakpoints", (None,))
    pieces = as_array(coefficients, "coefficients", (len(times) - 1, None, dof))
    spans = times[1:] - times[:-1]
    if pieces.size == 0 or spans.min() < 0:
        raise InputError("a motion needs at least one piece, and breakpoints that never fall")
    with np.errstate(all="ignore"):
        terms = pieces * (spans[:, None] ** np.arange(pieces.shape[1]))[:, :, None]
    if not abs(terms[:, 1:]).sum() <= _MAX_TERMS:
        raise InputError("the motion's coefficients are too large to check; check their units")
    if len(pieces) > 1 and abs(terms[:-1].sum(axis=1) - pieces[1:, 0]).max() > _MAX_JUMP:
        raise InputError("the motion jumps at a breakpoint; each piece must start where one ends")
    cells = len(pieces) * max(2, _CELLS // len(pieces))
    return Curve(times, pieces, np.empty(cells), np.empty((cells, dof)), np.zeros(dof))


def first_hit(snapshot: Snapshot, curve: Curve) -> Hit | None:
    tables, pairs, releases = _with_stand_ins(snapshot, curve.coefficients[0, 0].copy())
    memory, listed = per_thread.scratch, per_thread.one_pair
    time, first, second = sweep_pairs(tables, pairs, releases, curve, memory, listed)
    if math.isnan(time):
        raise InputError("the motion is too long to check this near to a body; split it up")
    if first == NONE:
        return None
    piece = min(int(np.searchsorted(curve.breakpoints, time, "right")), len(curve.coefficients)) - 1
    q = np.polynomial.polynomial.polyval(time - curve.breakpoints[piece], curve.coefficients[piece])
    gap = snapshot.gap(first, second, q)
    return Hit(float(time), q, Contact.from_gap(*snapshot.bodies(first, second), gap))


def _with_stand_ins(snapshot: Snapshot, start: Array) -> tuple[Tables, IntArray, Array]:
    tables = snapshot.tables
    pairs = np.full((len(snapshot.pairs), STAND_IN + 1), NONE)
    pairs[:, :STAND_IN] = snapshot.pairs
    touching = snapshot.within(start, 2 * CLEARANCE)
    if not touching:
        return tables, pairs, np.zeros(len(pairs))

    exempt, stand_ins = tables.exempt.copy(), tables.solids[[second for _, second in touching]]
    own_rows, releases = [], []
    for index, (first, second) in enumerate(touching):
        distance, _, normal = snapshot.gap(first, second, start)
        # Measuring left the frames of the start in this thread's scratch memory.
        axes = per_thread.scratch["frames"][0, stand_ins["frame"][index], :ORIGIN].reshape(3, 3)
        stand_ins["pose"][index, ORIGIN:] += axes @ normal * (SLACK - distance)
        own_rows.append((first, second, len(tables.solids) + index))
        releases.append(2 * SLACK - distance)
        exempt[first, second] = True
    pairs = pairs[(pairs[:, 1] < 0) | ~exempt[pairs[:, 0], pairs[:, 1]]]
    tables = tables._replace(solids=joined([tables.solids, stand_ins], SOLID), exempt=exempt)
    return tables, np.concatenate([own_rows, pairs]), np.append(releases, np.zeros(len(pairs)))
