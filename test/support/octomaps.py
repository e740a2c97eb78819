"""Trees that the real OctoMap library writes and reads."""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest

NO_OCTOMAP = "octomap-python is not installed"
_END_OF_HEADER = b"\ndata\n"


def new_tree(resolution, points=()):
    tree = pytest.importorskip("octomap", reason=NO_OCTOMAP).OcTree(resolution)
    for point in np.asarray(points, float):
        tree.updateNode(point, True)
    return tree


def tree_data(tree, binary):
    """The bytes of an octomap_msgs/Octomap, which are those of a file without its header."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tree")
        (tree.writeBinary if binary else tree.write)(str(path).encode())
        return path.read_bytes().partition(_END_OF_HEADER)[2]


def read_tree(data, resolution):
    """OctoMap wants the number of nodes in the header: the root, and each child that is known."""
    children = np.unpackbits(np.frombuffer(data, np.uint8)).reshape(-1, 2).any(axis=1).sum()
    header = f"# Octomap OcTree binary file\nid OcTree\nsize {1 + children}\nres {resolution}"
    tree = new_tree(resolution)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tree.bt")
        path.write_bytes(header.encode() + _END_OF_HEADER + bytes(data))
        assert tree.readBinary(str(path).encode())
    return tree


def occupied_voxels(tree):
    """The indices of the occupied voxels, by OctoMap's own walk through its leaves."""
    voxels, resolution = set(), tree.getResolution()
    for leaf in tree.begin_leafs():
        if tree.isNodeOccupied(leaf):
            side = round(leaf.getSize() / resolution)
            corner = np.rint(leaf.getCoordinate() / resolution - side / 2).astype(int).tolist()
            voxels.update(product(*(range(low, low + side) for low in corner)))
    return voxels


def as_set(voxels):
    return set(map(tuple, np.asarray(voxels).tolist()))
