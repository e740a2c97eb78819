"""Builds bounding volume hierarchies (BVH) by median split, a whole level at a time."""

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.collision.geometry.layout import NODE, NONE, ORIGIN, Table


def build_tree(corners: Array, oriented: bool) -> Table:
    """A NODE table over items given as (items, corners, 3). Row 0 is the root.

    Boxes are axis-aligned, or if `oriented` follow the principal axes of what they hold.
    """
    nodes = np.zeros(2 * len(corners) - 1, NODE)
    centres = corners.mean(axis=1)
    items, sizes, first = np.arange(len(corners)), np.array([len(corners)]), 0
    while len(sizes):
        level = nodes[first : first + len(sizes)]
        first += len(sizes)
        starts = np.cumsum(sizes) - sizes
        owner = np.repeat(np.arange(len(sizes)), sizes)
        axes = _fit(level, corners[items], starts, owner, oriented)
        splits = sizes > 1
        level["child"] = np.where(splits, first + 2 * (np.cumsum(splits) - 1), NONE)
        level["item"] = items[starts]

        # Halve each node across the axis along which its items' centres spread most.
        local = np.einsum("nij,nj->ni", axes[owner], centres[items])
        spread = np.maximum.reduceat(local, starts) - np.minimum.reduceat(local, starts)
        along = local[np.arange(len(items)), spread.argmax(axis=1)[owner]]
        items = items[np.lexsort((along, owner))][splits[owner]]
        halves = sizes[splits] // 2
        sizes = np.column_stack([halves, sizes[splits] - halves]).ravel()
    return nodes


def _fit(level: Table, corners: Array, starts: IntArray, owner: IntArray, oriented: bool) -> Array:
    """Fit each node's box and sphere to its run of items; give the boxes' axes, as rows."""
    axes = np.tile(np.eye(3), (len(level), 1, 1))
    if oriented:
        means = np.add.reduceat(corners.mean(axis=1), starts) / np.bincount(owner)[:, None]
        offsets = corners - means[owner, None]
        scatter = np.add.reduceat(offsets.transpose(0, 2, 1) @ offsets, starts)
        axes = np.linalg.eigh(scatter)[1].transpose(0, 2, 1).copy()
        axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    local = (corners @ axes[owner].transpose(0, 2, 1)).reshape(-1, 3)
    per_item = corners.shape[1]
    low, high = (bound.reduceat(local, starts * per_item) for bound in (np.minimum, np.maximum))
    middle = (low + high) / 2
    local -= np.repeat(middle[owner], per_item, axis=0)
    level["pose"][:, :ORIGIN] = axes.reshape(-1, ORIGIN)
    level["pose"][:, ORIGIN:] = np.einsum("ni,nij->nj", middle, axes)
    level["half"] = (high - low) / 2
    squares = np.einsum("ni,ni->n", local, local)
    level["radius"] = np.sqrt(np.maximum.reduceat(squares, starts * per_item))
    return axes
