"""Sorts the points of one cloud into voxels, and finds the stray ones."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.arrays import Array, BoolArray, IntArray
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import dot
from robotic_arm_ik.collision.occupancy.range_image import Points, point_at
from robotic_arm_ik.lie.frames import from_matrix, transform

ABSENT = -1

_AROUND = np.array(sorted(product((-1, 0, 1), repeat=3), key=np.count_nonzero))  # nearest first
_SUPPORT = 3  # points in a voxel and the 26 around it; fewer are stray
# Noise is rare. A cloud with more stray points than both of these is coarser than the map.
_MOST_STRAYS, _LARGEST_STRAY_SHARE = 100, 0.1


class Hits(NamedTuple):
    """The voxels that a cloud's points are in, with a hash table to find each by its indices."""

    voxels: IntArray  # (n, 3)
    sums: Array  # (n, 3), of the points in each
    counts: IntArray
    slots: NDArray[np.int32]  # a row number plus 1, or 0 for an empty slot

    def means(self, rows: IntArray) -> Array:
        """Return the mean of the points in each of these voxels."""
        return self.sums[rows] / self.counts[rows, None]


class Region(NamedTuple):
    """A box outside which nothing is mapped."""

    from_map: Array  # (4, 4): the map's frame, seen from the box's centre
    half: tuple[float, float, float]  # m


def bin_points(
    points: Points,
    camera_in_map: Array,
    resolution: float,
    ranges: tuple[float, float],
    region: Region,
    most: int,
) -> Hits | None:
    """Return the voxels of the points in range and in the region, or None if over `most`."""
    room = min(len(points), most)
    hits = Hits(
        np.empty((room, 3), np.int64),
        np.empty((room, 3)),
        np.empty(room, np.int64),
        np.zeros(1 << (3 * room // 2).bit_length(), np.int32),
    )
    in_region = region.from_map @ camera_in_map
    count = _bin(points, camera_in_map, 1 / resolution, ranges, in_region, region.half, hits)
    if count == ABSENT:
        return None
    return Hits(hits.voxels[:count], hits.sums[:count], hits.counts[:count], hits.slots)


def without_strays(hits: Hits, rows: IntArray, is_known: BoolArray) -> IntArray:
    """Return those of the rows that have enough points around them, in these or known voxels."""
    counts, supported = hits.counts * is_known, np.empty(len(rows), bool)
    counts[rows] = hits.counts[rows]
    _find_supported(hits, counts, rows, supported)
    strays = counts[rows[~supported]].sum()
    is_coarse = strays > max(_MOST_STRAYS, _LARGEST_STRAY_SHARE * counts.sum())
    return rows if is_coarse else rows[supported]


@kernel
def _bin(
    points: Points,
    camera_in_map: Array,
    per_metre: float,
    ranges: tuple[float, float],
    camera_in_region: Array,
    half: tuple[float, float, float],
    hits: Hits,
) -> int:
    to_map, to_region = from_matrix(camera_in_map), from_matrix(camera_in_region)
    count, row, last = 0, ABSENT, (0, 0, 0)
    for index in range(len(points)):
        point = point_at(points, index)
        if not ranges[0] ** 2 < dot(point, point) <= ranges[1] ** 2:
            continue
        x, y, z = transform(to_region, point)
        if abs(x) > half[0] or abs(y) > half[1] or abs(z) > half[2]:
            continue
        x, y, z = transform(to_map, point)
        i, j, k = math.floor(x * per_metre), math.floor(y * per_metre), math.floor(z * per_metre)
        if row == ABSENT or (i, j, k) != last:  # the next pixel is often in the same voxel
            last, slot = (i, j, k), _slot(hits, i, j, k)
            row = hits.slots[slot] - 1
            if row == ABSENT:
                if count == len(hits.counts):
                    return ABSENT
                row, count = count, count + 1
                hits.slots[slot], hits.counts[row] = count, 0
                hits.voxels[row, 0], hits.voxels[row, 1], hits.voxels[row, 2] = i, j, k
                hits.sums[row, 0] = hits.sums[row, 1] = hits.sums[row, 2] = 0.0
        hits.counts[row] += 1
        hits.sums[row, 0] += x
        hits.sums[row, 1] += y
        hits.sums[row, 2] += z
    return count


@kernel
def _find_supported(hits: Hits, counts: IntArray, rows: IntArray, supported: BoolArray) -> None:
    for index in range(len(rows)):
        (i, j, k), support = hits.voxels[rows[index]], 0
        for step in _AROUND:
            row = row_of(hits, i + step[0], j + step[1], k + step[2])
            support += 0 if row == ABSENT else counts[row]
            if support >= _SUPPORT:
                break
        supported[index] = support >= _SUPPORT


@inlined
def row_of(hits: Hits, i: int, j: int, k: int) -> int:
    """Return the row of the voxel with these indices, or ABSENT."""
    return int(hits.slots[_slot(hits, i, j, k)]) - 1


@inlined
def _slot(hits: Hits, i: int, j: int, k: int) -> int:
    """The slot that has this voxel, or else the empty one where it belongs."""
    mask, voxels = len(hits.slots) - 1, hits.voxels
    slot = (i * 0x9E3779B1 + j * 0x7FEB352D + k * 0x846CA68B) >> 9 & mask
    while hits.slots[slot]:
        row = hits.slots[slot] - 1
        if voxels[row, 0] == i and voxels[row, 1] == j and voxels[row, 2] == k:
            break
        slot = (slot + 1) & mask
    return slot
