"""Checks a whole motion, letting an arm that starts in contact move away but not deeper.

For a pair that starts in contact, a copy of the second solid, moved just clear of the first,
is checked as its proxy. Touching the proxy means going deeper. Once the first has moved clear of
the real solid too, the real one is checked again.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.exact.conservative_advancement import CLEARANCE, PROXY, sweep_pairs
from robotic_arm_ik.collision.exact.contact import Contact, Hit
from robotic_arm_ik.collision.exact.queries import measure_pair
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.exact.speed_bounds import Curve
from robotic_arm_ik.collision.geometry.layout import (
    ALL_OBSTACLES,
    NONE,
    ORIGIN,
    SOLID,
    SceneTables,
    per_thread,
)
from robotic_arm_ik.collision.geometry.solids import concatenated

SLACK = 1e-4  # m: how much deeper than at the start a contact may get


_CELLS = 24  # more cells bound the speeds more tightly
_NUDGES = 4  # in a corner, a proxy needs one for each side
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
    return new_curve(times, pieces)


def new_curve(times: Array, pieces: Array) -> Curve:
    """Do as `as_curve`, for the arrays of a trajectory that was planned here."""
    dof = pieces.shape[2]
    cells = len(pieces) * max(2, _CELLS // len(pieces))
    return Curve(times, pieces, np.empty(cells), np.empty((cells, dof)), np.zeros(dof))


def first_hit(snapshot: Snapshot, curve: Curve) -> Hit | None:
    tables, pairs, releases = _with_proxies(snapshot, curve.coefficients[0, 0].copy())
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


def _with_proxies(snapshot: Snapshot, start: Array) -> tuple[SceneTables, IntArray, Array]:
    tables = snapshot.tables
    pairs = np.full((len(snapshot.pairs), PROXY + 1), NONE)
    pairs[:, :PROXY] = snapshot.pairs
    touching = snapshot.within(start, 2 * CLEARANCE)
    if not touching:
        return tables, pairs, np.zeros(len(pairs))

    first, second = np.array(touching).T
    proxies = len(tables.solids) + np.arange(len(touching))
    exempt, solids = (
        tables.exempt.copy(),
        concatenated([tables.solids, tables.solids[second]], SOLID),
    )
    exempt[first, second] = True
    tables = tables._replace(solids=solids, exempt=exempt)
    releases = [SLACK + _move_clear(tables, int(a), int(b), start) for a, b in zip(first, proxies)]
    pairs = pairs[(pairs[:, 1] == ALL_OBSTACLES) | ~exempt[pairs[:, 0], pairs[:, 1]]]
    pairs = np.concatenate([np.column_stack([first, second, proxies]), pairs])
    return tables, pairs, np.append(releases, np.zeros(len(pairs) - len(releases)))


def _move_clear(tables: SceneTables, first: int, proxy: int, q: Array) -> float:
    """Move a proxy just clear of a solid, and give how far it went."""
    memory, position = per_thread.scratch, tables.solids["pose"][proxy, ORIGIN:]
    before = position.copy()
    for _ in range(_NUDGES):
        distance, _, normal = measure_pair(tables, first, proxy, q, memory, math.inf)
        if distance > SLACK / 2:
            break
        # Measuring left the frames at q in the scratch memory.
        axes = memory["frames"][0, tables.solids["frame"][proxy], :ORIGIN].reshape(3, 3)
        position += axes @ normal * (SLACK - distance)
    return math.dist(position, before)
