"""RRT-Connect (Kuffner and LaValle): a tree from the start and one from the goals grow together.

The smaller tree steps toward a sample, and the other then runs toward the new node. A node whose
step was blocked takes only samples nearby from then on (the dynamic domain of Yershova and others).
Its steps slowly shorten and its domain slowly widens, so that no narrow place holds it for good.
The samples are an additive recurrence, which fills space more evenly than random numbers do.
"""

import math
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.jit.lanes import (
    LANES,
    LaneTable,
    broadcast,
    first_lane,
    lane_table,
    less,
    load_lanes,
    lowest,
    store_lanes,
)
from robotic_arm_ik.collision.geometry.layout import NONE
from robotic_arm_ik.collision.spheres.layout import FAR, Checker
from robotic_arm_ik.planning.sampling.lines import (
    copy,
    distance,
    interpolate,
    is_free,
    set_end_margin,
)
from robotic_arm_ik.planning.sampling.regions import project
from robotic_arm_ik.planning.sampling.space import MARGIN, Space

CAPACITY = 16_384  # nodes in each tree
START, GOALS = range(2)

_DOMAIN = 3.5  # rad: the radius of a blocked node's domain
_WIDENING = 1.005  # of a domain, for each sample that it drops
_SHORTENING, _SHORTEST = 0.99, 0.05  # of a node's step each time it is blocked, and of the range
_MARGIN_GROWTH = 2.0  # clearances for each rad from an end
_PROGRESS = 0.2  # of a step: a projected step that gains less has met the constraint's edge
_PRIMES = [n for n in range(2, 312) if all(n % k for k in range(2, n))]  # one for each joint
_STRIDES, _SEED_STRIDES = np.sqrt(_PRIMES) % 1, np.cbrt(_PRIMES) % 1


class Trees(NamedTuple):
    """Both trees. The start's has the rows from 0 on, and the goals' those from CAPACITY on."""

    nodes: Array  # waypoints
    keys: LaneTable  # the nodes' weighted joint values: a row for each joint of LANES nodes
    parents: IntArray  # NONE for a root; a parent comes before its children
    domains: Array  # rad: a sample that is farther from its nearest node is dropped
    steps: Array  # rad: the longest from each node
    sizes: IntArray  # (2,)
    sample: Array  # a waypoint
    window: Array  # (2, dof): the range of the samples
    phases: Array  # by joint: the last sample, as a share of the joint's range
    route: IntArray  # the rows from the start to a goal, once the trees have met

    @classmethod
    def empty(cls, dof: int) -> "Trees":
        rows = 2 * CAPACITY
        return cls(
            nodes=np.empty((rows, dof + 1)),
            keys=lane_table(rows // LANES * dof),
            parents=np.empty(rows, np.int64),
            domains=np.empty(rows),
            steps=np.empty(rows),
            sizes=np.zeros(2, np.int64),
            sample=np.zeros(dof + 1),
            window=np.empty((2, dof)),
            phases=np.empty(dof),
            route=np.empty(rows, np.int64),
        )

    def cut(self, row: int) -> None:
        """Hide a node and all that grew from it, because the line to it is blocked."""
        side, hidden = row // CAPACITY, {row}
        for later in range(row + 1, side * CAPACITY + self.sizes[side]):
            if self.parents[later] in hidden:
                hidden.add(later)
        blocks, lanes = np.divmod(list(hidden), LANES)
        self.keys[blocks * len(self.phases), lanes] = FAR


@inlined
def _free_row(trees: Trees, side: int) -> int:
    return side * CAPACITY + trees.sizes[side]


@inlined
def _add(space: Space, trees: Trees, side: int, parent: int) -> int:
    """Make a node of the waypoint in the tree's first free row, and return that row."""
    row, dof = _free_row(trees, side), len(space.survey.weights)
    for joint in range(dof):
        if row % LANES == 0:
            store_lanes(trees.keys, row // LANES * dof + joint, broadcast(FAR))
        key = space.survey.weights[joint] * trees.nodes[row, joint]
        trees.keys[row // LANES * dof + joint, row % LANES] = key
    trees.parents[row], trees.domains[row], trees.steps[row] = parent, np.inf, space.range
    trees.sizes[side] += 1
    return row


@inlined
def _nearest(checker: Checker, space: Space, trees: Trees, side: int, q: Array) -> int:
    """Compare with every node, LANES at a time. Up to thousands, that beats a k-d tree."""
    weights, least, nearest = space.survey.weights, np.inf, NONE
    for block in range(side * CAPACITY // LANES, (_free_row(trees, side) - 1) // LANES + 1):
        squares = broadcast(0.0)
        for joint, weight in enumerate(weights):
            offsets = load_lanes(trees.keys, block * len(weights) + joint) - weight * q[joint]
            squares = squares + offsets * offsets
        if less(squares, least):
            least = lowest(squares)
            nearest = block * LANES + first_lane(~less(least, squares))
    checker.work[0] += 4 + trees.sizes[side] // LANES
    return nearest


@inlined
def _step(
    checker: Checker, space: Space, trees: Trees, row: int, target: Array, exact: bool
) -> int:
    """Grow from a node toward a target, by at most its step. Return the new row, or NONE.

    The new node is projected onto the constraints, unless it is an `exact` target itself.
    """
    side, node = row // CAPACITY, trees.nodes[row]
    new, before = trees.nodes[_free_row(trees, side)], distance(space, node, target)
    length = min(before, trees.steps[row])
    if before > length:
        interpolate(node, target, length / before, new)
    else:
        copy(target, new)
    if before > length or not exact:
        new[MARGIN] = node[MARGIN] + _MARGIN_GROWTH * space.clearance * length
        if len(space.regions):
            checker.work[0] += project(space, new)
            if distance(space, new, target) > before - _PROGRESS * length:
                return NONE
    return _add(space, trees, side, row) if is_free(checker, space, node, new) else NONE


@inlined
def _next_sample(trees: Trees) -> None:
    for joint in range(len(trees.phases)):
        phase = trees.phases[joint] + _STRIDES[joint]
        trees.phases[joint] = phase = phase - math.floor(phase)
        low, high = trees.window[0, joint], trees.window[1, joint]
        trees.sample[joint] = low + phase * (high - low)


@inlined
def _trace(trees: Trees, a: int, b: int) -> int:
    """Write the route through two nodes that are at one place, and return its length."""
    depth, row = 0, min(a, b)
    while row != NONE:
        depth, row = depth + 1, trees.parents[row]
    row = min(a, b)
    for place in range(depth - 1, -1, -1):
        trees.route[place], row = row, trees.parents[row]
    row = max(a, b)
    while row != NONE:
        trees.route[depth], depth, row = row, depth + 1, trees.parents[row]
    return depth


@inlined
def _set_window(space: Space, trees: Trees, ends: Array, joint: int) -> None:
    """Sample within the limits, but a joint of many turns only to half a turn beyond the ends."""
    lower, upper = space.limits[0, joint], space.limits[1, joint]
    if space.survey.weights[joint] == 1.0:  # it turns
        low, high = upper - np.pi, lower + np.pi
        for end in ends:
            low, high = min(low, end[joint]), max(high, end[joint])
        lower, upper = max(lower, low - np.pi), min(upper, high + np.pi)
    trees.window[0, joint], trees.window[1, joint] = lower, upper


@inlined
def _plant(checker: Checker, space: Space, trees: Trees, ends: Array, seed: int) -> None:
    """Start both trees anew. The first of the `ends` (n, dof) is the start, and the rest goals."""
    trees.sizes[START] = trees.sizes[GOALS] = 0
    for joint in range(len(trees.phases)):
        _set_window(space, trees, ends, joint)
        trees.phases[joint] = seed * _SEED_STRIDES[joint] % 1.0
    for index, end in enumerate(ends):
        side = GOALS if index else START
        root = trees.nodes[_free_row(trees, side)]
        copy(end, root)
        set_end_margin(checker, space, root)
        _add(space, trees, side, NONE)


@inlined
def _has_room(trees: Trees) -> bool:
    return max(trees.sizes[START], trees.sizes[GOALS]) < CAPACITY


@kernel
def connect(
    checker: Checker, space: Space, trees: Trees, ends: Array, seed: int, until: int
) -> int:
    """Grow the trees until they meet, or the checker's work has reached `until`.

    Trees that are empty or full are planted first. Returns the length of `trees.route`, or 0.
    """
    if trees.sizes[START] == 0 or not _has_room(trees):
        _plant(checker, space, trees, ends, seed + checker.work[0])
    while checker.work[0] < until and _has_room(trees):
        side = START if trees.sizes[START] < trees.sizes[GOALS] else GOALS
        _next_sample(trees)
        near = _nearest(checker, space, trees, side, trees.sample)
        if distance(space, trees.nodes[near], trees.sample) > trees.domains[near]:
            trees.domains[near] *= _WIDENING
            continue
        new = _step(checker, space, trees, near, trees.sample, False)
        if new == NONE:
            trees.domains[near] = _DOMAIN
            trees.steps[near] = max(_SHORTENING * trees.steps[near], _SHORTEST * space.range)
            continue
        other = _nearest(checker, space, trees, 1 - side, trees.nodes[new])
        while other != NONE and _has_room(trees):
            other = _step(checker, space, trees, other, trees.nodes[new], True)
            if other != NONE and distance(space, trees.nodes[other], trees.nodes[new]) == 0.0:
                return _trace(trees, new, other)
    return 0
