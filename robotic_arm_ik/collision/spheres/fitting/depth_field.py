"""How deep a point lies inside a body.

Real meshes have cracks, inner walls and flipped faces. So the inside is found on a grid of voxels:
it is all that a flood from outside does not reach.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.collision.geometry.layout import NONE
from robotic_arm_ik.collision.spheres.fitting.surface import area_vectors, scattered_points

_VOXELS = 200_000  # at most, about
_SURFACE_VOXELS = 20_000
_LONGEST_SIDE = 300  # voxels
_POINTS_A_VOXEL, _FEWEST_POINTS = 3, 5000
_BORDER = 3  # voxels of empty space around the body
_SLACK = 0.25  # voxels: so much less depth is claimed than was measured


class DepthField:
    """The depth below the outer surface of triangles (n, 3, 3). Outside, it is negative."""

    def __init__(self, triangles: Array, random: np.random.Generator) -> None:
        from scipy import ndimage

        low, size = triangles.min(axis=(0, 1)), np.ptp(triangles, axis=(0, 1)) + 1e-6
        area = np.linalg.norm(area_vectors(triangles), axis=1).sum()
        sides = np.cbrt(size.prod() / _VOXELS), np.sqrt(area / _SURFACE_VOXELS)
        self._side = max(*sides, size.max() / _LONGEST_SIDE)
        self._origin = low - _BORDER * self._side
        self._shape = (size / self._side).astype(int) + 2 * _BORDER + 2

        count = max(int(_POINTS_A_VOXEL * area / self._side**2), _FEWEST_POINTS)
        points = scattered_points(triangles, count, random)
        self._points = np.append(points, triangles[:, 0], axis=0)
        point_in = np.full(self._shape, NONE)
        point_in[self._voxels(self._points)] = np.arange(len(self._points))
        is_wall = point_in != NONE
        regions = ndimage.label(~ndimage.binary_dilation(is_wall))[0]  # the dilation shuts cracks
        is_outside = ndimage.binary_dilation(regions == regions[0, 0, 0])
        self._is_inside = ~is_outside & ~is_wall
        is_outer_wall = is_wall & ndimage.binary_dilation(is_outside, iterations=2)
        nearest = ndimage.distance_transform_edt(~is_outer_wall, None, False, return_indices=True)
        self._nearest_point = point_in[tuple(nearest)]

    def near(self, points: Array) -> tuple[Array, Array]:
        """Return the centres of the voxels nearest to points (..., 3), and their depths in m."""
        voxels = self._voxels(points)
        centres = self._origin + self._side * np.stack(voxels, axis=-1)
        offsets = centres - self._points[self._nearest_point[voxels]]
        distances = np.sqrt(np.einsum("...i,...i->...", offsets, offsets))
        inside = distances - _SLACK * self._side
        return centres, np.where(self._is_inside[voxels], inside, -distances)

    def _voxels(self, points: Array) -> tuple[IntArray, ...]:
        places = np.rint((points - self._origin) / self._side).astype(int).clip(0, self._shape - 1)
        return places[..., 0], places[..., 1], places[..., 2]
