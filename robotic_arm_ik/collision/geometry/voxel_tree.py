"""The tree of boxes over a cloud's voxels, built in one pass over their sorted Morton codes.

Each box is split where the highest bit of its codes changes. A box that its voxels fill is a leaf,
so a flat wall takes few rows.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import Vector, load, norm, scale, subtract
from robotic_arm_ik.collision.geometry.layout import VOXEL_BOX, Row, Table
from robotic_arm_ik.collision.geometry.morton import BITS, decoded

# The columns of a subtree that waits for its sibling. `_CHILD` is 0 for a leaf, and `_SPLIT` has
# the bits in which its last code differs from the next.
_LOW, _HIGH, _VOXELS, _CHILD, _SPLIT = 0, 3, 6, 7, 8


def build_voxel_tree(codes: IntArray) -> Table:
    """Return a VOXEL_BOX table for codes that are sorted and unique. Row 0 is the root."""
    boxes = np.empty(2 * len(codes), VOXEL_BOX)
    return boxes[: _build(codes, np.empty((BITS + 2, _SPLIT + 1), np.int64), boxes)]


def leaf_corners(boxes: Table) -> tuple[Array, Array]:
    """Return the (n, 3) lowest and highest corners of a tree's leaves, in voxels."""
    leaves = boxes[boxes["child"] == 0]
    return leaves["low"].astype(float), leaves["high"].astype(float)


@inlined
def placed_box(cloud: Row, box: Row) -> tuple[Vector, Vector, float, int]:
    """Return a box's centre in its solid's frame, its half extents and radius, and its `child`."""
    low, high, side = box["low"], box["high"], 0.5 * cloud["resolution"]
    x, y, z = np.float64(low[0]), np.float64(low[1]), np.float64(low[2])
    half = scale((high[0] - x, high[1] - y, high[2] - z), side)
    centre = subtract(scale((high[0] + x, high[1] + y, high[2] + z), side), load(cloud["half"], 0))
    return centre, half, norm(half), int(box["child"])


@inlined
def _write(subtree: IntArray, box: Row, row: int) -> None:
    for axis in range(3):
        box["low"][axis], box["high"][axis] = subtree[_LOW + axis], subtree[_HIGH + axis]
    box["child"] = subtree[_CHILD] - row if subtree[_CHILD] else 0


@inlined
def _join(first: IntArray, second: IntArray, boxes: Table, rows: int) -> int:
    """Make `first` the parent of both subtrees, and return how many rows are then in use."""
    _write(first, boxes[rows], rows)
    _write(second, boxes[rows + 1], rows + 1)
    volume = 1
    for axis in range(3):
        first[_LOW + axis] = min(first[_LOW + axis], second[_LOW + axis])
        first[_HIGH + axis] = max(first[_HIGH + axis], second[_HIGH + axis])
        volume *= first[_HIGH + axis] - first[_LOW + axis]
    first[_VOXELS] += second[_VOXELS]
    is_full = first[_VOXELS] == volume
    first[_CHILD] = 0 if is_full else rows
    return rows if is_full else rows + 2


@kernel
def _build(codes: IntArray, waiting: IntArray, boxes: Table) -> int:
    size, rows = 0, 1
    for index, code in enumerate(codes):
        leaf = waiting[size]
        for axis, low in enumerate(decoded(code)):
            leaf[_LOW + axis], leaf[_HIGH + axis] = low, low + 1
        leaf[_VOXELS], leaf[_CHILD] = 1, 0
        split = code ^ codes[index + 1] if index + 1 < len(codes) else 1 << BITS
        while size and waiting[size - 1, _SPLIT] < split:
            size -= 1
            rows = _join(waiting[size], waiting[size + 1], boxes, rows)
        waiting[size, _SPLIT], size = split, size + 1
    _write(waiting[0], boxes[0], 0)
    return rows
