"""Reads and writes the bytes of an OctoMap tree, as `octomap_msgs` carries them.

The tree has 16 levels below its root, which is centred on the origin. Its nodes come depth first.
Bits 0, 1 and 2 of a child's number say whether it is the upper half along x, y and z.

- In the binary format, only inner nodes are written: two bytes, with two bits for each child.
- In the full format, each node is its log-odds as a float32, and a byte with a bit for each child.
"""

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.arrays import IntArray
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit import inlined, kernel

MAX_OCTOMAP_VOXELS = 10_000_000

_LEVELS = 16
_HALF = 1 << _LEVELS - 1  # voxels from the origin to the root's faces
_OCCUPIED, _INNER = 0b10, 0b11  # a child in the binary format; the others are unknown and free
_FULL_NODE_BYTES = {"OcTree": 5, "ColorOcTree": 8}  # the colour comes before the children
_BINARY_NODE_BYTES = 2
_DAMAGED, _TOO_LARGE = -1, -2

Bytes = NDArray[np.uint8]


def read_octree(data: bytes | memoryview, is_binary: bool, kind: str = "OcTree") -> IntArray:
    """Return the (n, 3) indices of a tree's occupied voxels. A larger leaf gives all of its own.

    Args:
        data: The tree, without the header that a file has.
        is_binary: Whether it is in the binary format, or else the full one.
        kind: The name of the tree's class.

    Raises:
        InputError: The tree is damaged, of an unknown kind, or over the limit.
    """
    if kind not in _FULL_NODE_BYTES:
        raise InputError(f"its id is {kind!r:.40}, and must be {' or '.join(_FULL_NODE_BYTES)}")
    node_bytes = _BINARY_NODE_BYTES if is_binary else _FULL_NODE_BYTES[kind]
    stream, stack = np.frombuffer(data, np.uint8).copy(), np.empty((8 * _LEVELS, 4), np.int64)
    count = _walk(stream, node_bytes, stack, np.empty((0, 3), np.int64))
    if count == _DAMAGED:
        raise InputError(f"its data is not a whole {'binary' if is_binary else 'full'} {kind}")
    if count == _TOO_LARGE:
        raise InputError(f"it has more occupied voxels than the limit of {MAX_OCTOMAP_VOXELS:,}")
    voxels = np.empty((count, 3), np.int64)
    _walk(stream, node_bytes, stack, voxels)
    return voxels


def write_octree(voxels: IntArray) -> bytes:
    """Return the binary tree in which these (n, 3) voxels are occupied, and the rest unknown.

    Raises:
        InputError: A voxel is outside the root.
    """
    if len(voxels) == 0:
        return b""
    if voxels.min() < -_HALF or voxels.max() >= _HALF:
        raise InputError(f"an octomap reaches only {_HALF:,} voxels from its origin")
    paths = np.zeros(len(voxels), np.int64)  # the children's numbers from the root down
    for axis, keys in enumerate((voxels + _HALF).T):
        for level in range(_LEVELS):
            paths |= (keys >> level & 1) << 3 * level + axis
    paths.sort()
    nodes, places = [], []
    for level in range(1, _LEVELS + 1):
        parents = paths >> 3
        firsts = np.flatnonzero(np.diff(parents, prepend=-1))
        children = (_OCCUPIED if level == 1 else _INNER) << 2 * (paths & 7)
        nodes.append(np.bitwise_or.reduceat(children, firsts))
        paths = parents[firsts]
        places.append((paths << 3 * level) * _LEVELS + _LEVELS - level)  # before its first child
    return np.concatenate(nodes)[np.concatenate(places).argsort()].astype("<u2").tobytes()


@kernel
def _walk(stream: Bytes, node_bytes: int, stack: IntArray, voxels: IntArray) -> int:
    """Count the occupied voxels, and list them if `voxels` has rows."""
    is_binary, at, count = node_bytes == _BINARY_NODE_BYTES, 0, 0
    waiting = _push(stack, 0, -_HALF, -_HALF, -_HALF, 2 * _HALF) if len(stream) else 0
    while waiting:
        waiting -= 1
        x, y, z, side = stack[waiting, 0], stack[waiting, 1], stack[waiting, 2], stack[waiting, 3]
        if at + node_bytes > len(stream):
            return _DAMAGED
        children = int(stream[at + node_bytes - 1])
        if is_binary:
            children = children << 8 | int(stream[at])
        elif children == 0 and stream[at + 3] < 0x80:  # the sign bit: occupied from log-odds 0 on
            count = _add_cube(voxels, count, x, y, z, side)
        at, half = at + node_bytes, side // 2
        if children and half == 0:
            return _DAMAGED
        for child in range(7, -1, -1):
            state = children >> 2 * child & 3 if is_binary else _INNER * (children >> child & 1)
            i, j, k = x + half * (child & 1), y + half * (child >> 1 & 1), z + half * (child >> 2)
            if state == _INNER:
                waiting = _push(stack, waiting, i, j, k, half)
            elif state == _OCCUPIED:
                count = _add_cube(voxels, count, i, j, k, half)
        if count > MAX_OCTOMAP_VOXELS:
            return _TOO_LARGE
    return count if at == len(stream) else _DAMAGED


@inlined
def _push(stack: IntArray, row: int, x: int, y: int, z: int, side: int) -> int:
    stack[row, 0], stack[row, 1], stack[row, 2], stack[row, 3] = x, y, z, side
    return row + 1


@inlined
def _add_cube(voxels: IntArray, count: int, x: int, y: int, z: int, side: int) -> int:
    for n in range(side**3 if len(voxels) else 0):
        row = voxels[count + n]
        row[0], row[1], row[2] = x + n % side, y + n // side % side, z + n // side**2
    return count + side**3
