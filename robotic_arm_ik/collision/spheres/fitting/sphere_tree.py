"""Fits a sphere tree to a surface, from the top down, on its medial axis (after Hubbard).

The surface is cut into small triangles. Each sphere holds some of them, and its children share
those out. A sphere has an `outer` radius, which holds its triangles, and an `inner` one, which is
inside the body. So what is beyond the first misses these triangles, and what is within the second
hits the body. Their difference, the excess, bounds how far the sphere stands out. The leaf with the
most excess is split next.
"""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.layout import Table
from robotic_arm_ik.collision.spheres.fitting.depth_field import DepthField
from robotic_arm_ik.collision.spheres.fitting.surface import area_vectors, subdivided

# The children are `children` rows from `child` on. Row 0 is the root.
FITTED_SPHERE = np.dtype(
    [("centre", "f8", (3,)), ("outer", "f8"), ("inner", "f8"), ("child", "i8"), ("children", "i8")]
)
BRANCHES = 4
MAX_DEPTH = 12

_EXCESS_SHARE = 0.02  # of the body's radius: a leaf with less excess is not split,
_LEAST_EXCESS = 1e-3  # nor one with less than this, in m
_MOST_SPLITS = 150
_EDGE_SHARE = 0.5  # of a sphere's excess: longer edges are cut before it is split
_SAMPLES = 96  # triangles that stand for all of a sphere's
_SWAP_ROUNDS = 2
_STEPS_INWARD = np.geomspace(0.04, 1, 14)  # as shares of the body's greatest depth
_DIRECTIONS = np.array([each for each in np.ndindex(3, 3, 3) if each != (1, 1, 1)]) - 1.0


class _Node(NamedTuple):
    centre: Array
    outer: float
    inner: float
    triangles: Array
    depth: int

    @property
    def excess(self) -> float:
        return self.outer - self.inner


def fit_sphere_tree(triangles: Array) -> Table:
    """Return a table of FITTED_SPHERE for triangles (n, 3, 3). Each level holds all of them."""
    fitter = _Fitter(triangles)
    nodes, families = [fitter.root(triangles)], {}
    enough = max(_EXCESS_SHARE * nodes[0].outer, _LEAST_EXCESS)
    worst_first = [(0.0, 0)] if nodes[0].excess > enough else []
    for _ in range(_MOST_SPLITS):
        if not worst_first:
            break
        parent = heapq.heappop(worst_first)[1]
        children = list(fitter.split(nodes[parent]))
        if len(children) < 2:
            continue
        families[parent] = len(nodes), len(children)
        for child in children:
            if child.excess > enough and child.depth < MAX_DEPTH:
                heapq.heappush(worst_first, (-child.excess, len(nodes)))
            nodes.append(child)
    rows = [(*node[:3], *families.get(row, (0, 0))) for row, node in enumerate(nodes)]
    return np.array(rows, FITTED_SPHERE)


def worst_excess(tree: Table) -> float:
    """Return how far any leaf may stand out from the body, in m."""
    leaves = tree[tree["children"] == 0]
    return float((leaves["outer"] - leaves["inner"]).max())


class _Fitter:
    def __init__(self, triangles: Array) -> None:
        self._random = np.random.default_rng(0)
        self._field = DepthField(triangles, self._random)
        steps = _STEPS_INWARD * np.ptp(triangles, axis=(0, 1)).min() / 2
        self._steps = np.concatenate([[0.0], steps, -steps])  # a normal may point either way

    def root(self, triangles: Array) -> _Node:
        middle = (triangles.min(axis=(0, 1)) + triangles.max(axis=(0, 1))) / 2
        centres, depths = self._field.near(middle[None])
        return _Node(centres[0], _distances(centres, triangles).max(), depths[0], triangles, 0)

    def split(self, parent: _Node) -> Iterator[_Node]:
        """Choose a few medial balls, and give each triangle to the one that it is nearest to."""
        triangles = subdivided(parent.triangles, _EDGE_SHARE * parent.excess)
        sample = self._sample(triangles, parent.centre)
        centres, depths = self._medial_balls(sample)
        chosen = _k_centres(_distances(centres, sample) - depths[:, None])
        centres, depths = centres[chosen], depths[chosen]
        distances = _distances(centres, triangles)
        owners = (distances - depths[:, None]).argmin(axis=0)
        for owner in np.unique(owners):
            outer, owned = distances[owner, owners == owner].max(), triangles[owners == owner]
            yield _Node(centres[owner], outer, float(depths[owner]), owned, parent.depth + 1)

    def _sample(self, triangles: Array, centre: Array) -> Array:
        """Some triangles at random, and the outermost ones, since corners decide the excess."""
        if len(triangles) <= _SAMPLES:
            return triangles
        offsets = triangles[:, 0] - centre
        lengths = np.sqrt(np.einsum("ni,ni->n", offsets, offsets))
        outermost = (_DIRECTIONS @ offsets.T + lengths).argmax(axis=1)
        return triangles[np.append(outermost, self._random.integers(len(offsets), size=_SAMPLES))]

    def _medial_balls(self, triangles: Array) -> tuple[Array, Array]:
        """Walk inward from each triangle for as long as the depth keeps up with the walk."""
        normals = area_vectors(triangles)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
        walks = triangles.mean(axis=1)[:, None] + self._steps[:, None] * normals[:, None]
        walks, depths = self._field.near(walks)
        best = np.arange(len(walks)), (depths - abs(self._steps) / 2).argmax(axis=1)
        return walks[best], depths[best]


def _distances(centres: Array, triangles: Array) -> Array:
    """From each centre to the farthest corner of each triangle, as (centres, triangles)."""
    from scipy.spatial.distance import cdist

    a, b, c = (cdist(centres, triangles[:, corner]) for corner in range(3))
    return np.maximum(np.maximum(a, b), c)


def _k_centres(gaps: Array) -> list[int]:
    """Choose BRANCHES rows so that each column has a small gap in one: greedily, then by swaps."""
    costs = np.square(np.square(gaps.clip(min=0)))  # their sum stands for the worst, without ties
    chosen: list[int] = []
    for turn in range(BRANCHES * (1 + _SWAP_ROUNDS)):
        others = chosen[1:] if turn >= BRANCHES else chosen
        covered = costs[others].min(axis=0, initial=np.inf)
        chosen = [*others, int(np.minimum(costs, covered).sum(axis=1).argmin())]
    return list(dict.fromkeys(chosen))
