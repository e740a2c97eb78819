"""Morton codes: the bits of a voxel's three indices in turn, so that near voxels sort together."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.jit import inlined, kernel

BITS = 48  # of a code


@inlined
def _spread(index: int) -> int:
    """Put two zeros before each of 16 bits."""
    index = (index | index << 16) & 0x0000FF0000FF
    index = (index | index << 8) & 0x00F00F00F00F
    index = (index | index << 4) & 0x0C30C30C30C3
    return (index | index << 2) & 0x249249249249


@inlined
def _gather(code: int) -> int:
    """Keep every third bit."""
    code &= 0x249249249249
    code = (code | code >> 2) & 0x0C30C30C30C3
    code = (code | code >> 4) & 0x00F00F00F00F
    code = (code | code >> 8) & 0x0000FF0000FF
    return (code | code >> 16) & 0xFFFF


@inlined
def decoded(code: int) -> tuple[int, int, int]:
    """Return the indices of a voxel."""
    return _gather(code), _gather(code >> 1), _gather(code >> 2)


@inlined
def _is_finite(point: Array) -> bool:
    return math.isfinite(point[0]) and math.isfinite(point[1]) and math.isfinite(point[2])


@kernel
def bounds(points: Array) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
    """Return the least and the greatest coordinates of the finite points."""
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for point in points:
        if _is_finite(point):
            low = min(low[0], point[0]), min(low[1], point[1]), min(low[2], point[2])
            high = max(high[0], point[0]), max(high[1], point[1]), max(high[2], point[2])
    return low, high


@kernel
def encode(points: Array, scale: float, corner: IntArray, codes: IntArray) -> int:
    """Write the codes of the finite points' voxels, counted from `corner`, and return how many.

    A voxel is left out if it is the same as the one before, as most of a camera's are.
    """
    count, last = 0, -1
    for point in points:
        if _is_finite(point):
            code = 0
            for axis in range(3):
                code |= _spread(int(np.floor(point[axis] * scale)) - int(corner[axis])) << axis
            codes[count] = code
            count, last = count + (code != last), code
    return count


@kernel
def decode(codes: IntArray, corner: IntArray, voxels: IntArray) -> None:
    """Write the (n, 3) indices of the voxels."""
    for row in range(len(codes)):
        for axis, index in enumerate(decoded(codes[row])):
            voxels[row, axis] = corner[axis] + index
