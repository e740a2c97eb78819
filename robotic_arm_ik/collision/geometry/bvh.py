"""Builds bounding volume hierarchies (BVH) by median split, a whole level at a time."""

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.collision.geometry.layout import NODE, NONE, ORIGIN, Table

_ALIGNED = np.eye(3).ravel()
_HALVES = np.array([0, 1])  # of an odd number, the second half is the larger


def build_tree(corners: Array, oriented: bool) -> Table:
    """A NODE table over items given as (items, corners, 3). Row 0 is the root.

    Boxes are axis-aligned, or if `oriented` follow the principal axes of what they hold.
    """
    nodes = np.zeros(2 * len(corners) - 1, NODE)
    nodes["pose"][:, :ORIGIN], nodes["child"] = _ALIGNED, NONE
    centres = corners.mean(axis=1)
    items, sizes, first = np.arange(len(corners)), np.array([len(corners)]), 0
    while True:
        level = nodes[first : first + len(sizes)]
        first += len(sizes)
        starts, owner = sizes.cumsum() - sizes, np.arange(len(sizes)).repeat(sizes)
        level["item"] = items[starts]
        if oriented:
            axes = _principal_axes(corners[items], starts, owner)
            middle = _fit(level, corners[items] @ axes[owner].transpose(0, 2, 1), starts, sizes)
            level["pose"][:, :ORIGIN] = axes.reshape(-1, ORIGIN)
            level["pose"][:, ORIGIN:] = np.einsum("ni,nij->nj", middle, axes)
            local = np.einsum("nij,nj->ni", axes[owner], centres[items])
        else:
            level["pose"][:, ORIGIN:] = _fit(level, corners[items], starts, sizes)
            local = centres[items]
        if first == len(nodes):
            return nodes

        # Halve each node across the axis along which its items' centres spread most.
        spread = np.maximum.reduceat(local, starts) - np.minimum.reduceat(local, starts)
        along, splits = local[np.arange(len(items)), spread.argmax(axis=1)[owner]], sizes > 1
        items = items[np.lexsort((along, owner))][splits[owner]]
        sizes = ((sizes[splits, None] + _HALVES) // 2).ravel()
        level["child"][splits] = np.arange(first, first + len(sizes), 2)


def _principal_axes(corners: Array, starts: IntArray, owner: IntArray) -> Array:
    """The right-handed axes of each node's run of items, as rows."""
    means = np.add.reduceat(corners.mean(axis=1), starts) / np.bincount(owner)[:, None]
    offsets = corners - means[owner, None]
    scatter = np.add.reduceat(offsets.transpose(0, 2, 1) @ offsets, starts)
    axes = np.linalg.eigh(scatter)[1].transpose(0, 2, 1).copy()
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    return axes


def _fit(level: Table, corners: Array, starts: IntArray, sizes: IntArray) -> Array:
    """Size each node's box and sphere to corners that are given in its axes; return its centre."""
    points, starts = corners.reshape(-1, 3), starts * corners.shape[1]
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    middle = (low + high) / 2
    offsets = points - middle.repeat(sizes * corners.shape[1], axis=0)
    level["half"] = (high - low) / 2
    level["radius"] = np.sqrt(np.maximum.reduceat(np.einsum("ni,ni->n", offsets, offsets), starts))
    return middle
