"""The voxels that cameras have seen occupied, and have not seen through since."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array, BoolArray, IntArray
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.vectors import dot, load, scale, store
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.occupancy.hits import (
    ABSENT,
    Hits,
    Region,
    bin_points,
    row_of,
    without_strays,
)
from robotic_arm_ik.collision.occupancy.range_image import (
    Image,
    Window,
    is_seen_through,
    range_image,
)
from robotic_arm_ik.lie.frames import from_matrix, transform, untransform

MAX_MAP_VOXELS = 2_000_000

# Clouds that must see through a voxel, with no hit between them. With one, a camera that misses a
# thin rod would keep erasing what another camera sees.
_MISSES = 2

# Takes the (n, 3) surface points and centres of some voxels, and gives a mask of those to keep.
VoxelFilter: TypeAlias = Callable[[Array, Array], BoolArray]


class OccupancyMap:
    """Only occupied voxels are stored: space that no camera has seen counts as free.

    Each voxel remembers the mean of its points, which lies on the surface that was seen. It is
    forgotten when rays pass that point. Rays that only cross an empty corner of it do not count.

    Args:
        resolution: The side of a voxel, in m.
        ranges: Points are mapped between these distances from the camera, in m. Nearer ones still
            hide what is behind them, and farther ones still clear what is in front of them.
    """

    def __init__(self, resolution: float, ranges: tuple[float, float]) -> None:
        self.resolution, self._ranges = resolution, ranges
        self.clear()

    def clear(self) -> None:
        self._voxels: IntArray = np.empty((0, 3), np.int64)
        self._surface: Array = np.empty((0, 3))
        self._misses: IntArray = np.empty(0, np.int64)
        self._cloud: PointCloud | None = None

    @property
    def cloud(self) -> PointCloud:
        """The map as a shape, which is the same object for as long as no voxel comes or goes."""
        if self._cloud is None:
            self._cloud = PointCloud.from_voxels(self._voxels, self.resolution)
        return self._cloud

    def insert(
        self, points: ArrayLike, camera_in_map: Array, region: Region, accept: VoxelFilter
    ) -> None:
        """Take in one cloud: forget what it sees through, and add what it hits.

        Args:
            points: The (n, 3) points in the camera's frame, in m.
            camera_in_map: The camera's (4, 4) pose when it took them.
            region: Nothing outside this is added or kept.
            accept: Says which of the voxels that were hit are obstacles.

        Raises:
            InputError: The map would be over its limit. Nothing is added then.
        """
        rays = np.ascontiguousarray(points, np.float32)
        hits = bin_points(
            rays, camera_in_map, self.resolution, self._ranges, region, MAX_MAP_VOXELS
        )
        if hits is None:
            raise _too_many_voxels()
        is_known, stays = np.zeros(len(hits.counts), bool), np.empty(len(self._voxels), bool)
        view = *range_image(rays), camera_in_map, self._ranges[1], self.resolution
        _revisit(self._voxels, self._surface, self._misses, hits, is_known, *view, region, stays)
        self._keep(stays)
        new = np.flatnonzero(~is_known)
        new = new[accept(hits.means(new), self._centres(hits.voxels[new]))]
        new = without_strays(hits, new, is_known)
        self._add(hits.voxels[new], hits.means(new))

    def retain(self, keep: VoxelFilter) -> None:
        """Forget the voxels that a filter does not keep."""
        self._keep(keep(self._surface, self._centres(self._voxels)))

    def _add(self, voxels: IntArray, surface: Array) -> None:
        if len(self._voxels) + len(voxels) > MAX_MAP_VOXELS:
            raise _too_many_voxels()
        if len(voxels):
            self._voxels = np.concatenate([self._voxels, voxels])
            self._surface = np.concatenate([self._surface, surface])
            self._misses = np.concatenate([self._misses, np.zeros(len(voxels), np.int64)])
            self._cloud = None

    def _keep(self, mask: BoolArray) -> None:
        if not mask.all():
            tables = self._voxels, self._surface, self._misses
            self._voxels, self._surface, self._misses = (t.compress(mask, axis=0) for t in tables)
            self._cloud = None

    def _centres(self, voxels: IntArray) -> Array:
        return (voxels + 0.5) * self.resolution


def _too_many_voxels() -> InputError:
    return InputError(
        f"the map's limit is {MAX_MAP_VOXELS:,} voxels; use larger voxels or a smaller region"
    )


@kernel
def _revisit(
    voxels: IntArray,
    surface: Array,
    misses: IntArray,
    hits: Hits,
    is_known: BoolArray,
    image: Image,
    window: Window,
    camera_in_map: Array,
    max_range: float,
    resolution: float,
    region: Region,
    stays: BoolArray,
) -> None:
    """Hold each remembered voxel against a cloud. Mark those that stay, and their hits."""
    camera, to_region, half = from_matrix(camera_in_map), from_matrix(region.from_map), region.half
    for index in range(len(voxels)):
        row = row_of(hits, voxels[index, 0], voxels[index, 1], voxels[index, 2])
        point = load(surface[index], 0)
        if row != ABSENT:
            misses[index], stays[index], is_known[row] = 0, True, True
            store(surface[index], 0, scale(load(hits.sums[row], 0), 1.0 / hits.counts[row]))
            continue
        seen = untransform(camera, point)
        if dot(seen, seen) <= max_range**2 and is_seen_through(image, window, seen, resolution):
            misses[index] += 1
        x, y, z = transform(to_region, point)
        is_inside = abs(x) <= half[0] and abs(y) <= half[1] and abs(z) <= half[2]
        stays[index] = is_inside and misses[index] < _MISSES
