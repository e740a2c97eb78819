"""What one cloud tells about free space: the shortest ray in each direction from the camera.

Walking every ray through a grid costs its length. Instead, each remembered voxel looks up the few
rays around it, so a cloud costs its points plus the map's voxels.

Directions are laid out by Lambert's azimuthal projection about the camera's z axis. It has no
seams, so it needs no camera model, and it serves a cloud in any order and of any field of view.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import Vector, norm

Points: TypeAlias = NDArray[np.float32]  # (n, 3), in the camera's frame
Image: TypeAlias = NDArray[np.float32]  # 1 / range of each cell's shortest ray; 0 without a ray
Window: TypeAlias = tuple[int, int, int, int]  # the first and last row, the first and last column

_CELL = 0.004  # rad
_SEARCH = 3.0  # voxels: how far from a point the rays around it are looked for
_FEWEST_CELLS, _MOST_CELLS = 3, 16  # the bounds on that
_CENTRE = round(2 / _CELL) + _MOST_CELLS + 1
_ALL_QUADRANTS = 0b1111


def range_image(points: Points) -> tuple[Image, Window]:
    """Return the image of a cloud, and the part of it that has rays."""
    image = np.zeros((2 * _CENTRE, 2 * _CENTRE), np.float32)
    return image, _fill(points, image)


@kernel
def _fill(points: Points, image: Image) -> Window:
    top, bottom, left, right = len(image), 0, len(image), 0
    for index in range(len(points)):
        point = point_at(points, index)
        distance = norm(point)
        if 0.0 < distance < math.inf:  # drivers mark a missing return with NaN, infinity or zeros
            row, column = _cell(point, distance)
            image[row, column] = max(image[row, column], 1.0 / distance)
            top, bottom = min(top, row), max(bottom, row)
            left, right = min(left, column), max(right, column)
    return top, bottom, left, right


@inlined
def point_at(points: Points, index: int) -> Vector:
    return np.float64(points[index, 0]), np.float64(points[index, 1]), np.float64(points[index, 2])


@inlined
def is_seen_through(image: Image, window: Window, point: Vector, resolution: float) -> bool:
    """Return whether rays surround a point, and all of them end clearly behind it.

    So a point stays at the edge of the view, and at the edge of whatever hides it.
    """
    distance = norm(point)
    if distance == 0.0:
        return False
    row, column = _cell(point, distance)
    if not (window[0] <= row <= window[1] and window[2] <= column <= window[3]):
        return False
    blocking, quadrants = 1.0 / (distance + 0.5 * resolution), 0
    widest = int(min(max(_SEARCH * resolution / (distance * _CELL), _FEWEST_CELLS), _MOST_CELLS))
    for ring in range(1, widest + 1):
        for down in range(-ring, ring + 1):
            step = 1 if ring == 1 or abs(down) == ring else 2 * ring  # the inside has been read
            for across in range(-ring, ring + 1, step):
                nearness = image[row + down, column + across]
                if nearness >= blocking:
                    return False
                if nearness > 0.0:
                    quadrants |= _halves(down, 0b0011) & _halves(across, 0b0101)
        if quadrants == _ALL_QUADRANTS:
            return True
    return False


@inlined
def _halves(offset: int, negative: int) -> int:
    """The quadrants on this side of an axis. The axis itself belongs to all four."""
    if offset == 0:
        return _ALL_QUADRANTS
    return negative if offset < 0 else _ALL_QUADRANTS ^ negative


@inlined
def _cell(point: Vector, distance: float) -> tuple[int, int]:
    ahead = max(distance + point[2], 1e-9 * distance)  # straight behind, the projection has a pole
    factor = math.sqrt(2.0 / (distance * ahead)) * (1.0 / _CELL)
    return int(_CENTRE + factor * point[1]), int(_CENTRE + factor * point[0])
