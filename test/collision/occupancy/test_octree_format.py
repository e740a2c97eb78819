"""OctoMap's two formats, against the real library."""

from itertools import product

import numpy as np
import pytest
from support.octomaps import as_set, new_tree, occupied_voxels, read_tree, tree_data

from robotic_arm_ik import InputError
from robotic_arm_ik.collision.occupancy.octree_format import read_octree, write_octree


@pytest.fixture(scope="module")
def scanned():
    """Has free, unknown and occupied space, and a block that is pruned to one large leaf."""
    block = (np.array(list(product(range(-8, 0), range(8), range(16, 24)))) + 0.5) * 0.05
    tree = new_tree(0.05, [*block, (-1500.0, 1200.0, -3.0)])
    tree.insertPointCloud(np.random.default_rng(0).normal(0, 0.25, (300, 3)), np.array([1.0, 0, 0]))
    assert max(leaf.getSize() for leaf in tree.begin_leafs()) == pytest.approx(0.4)
    return tree


@pytest.mark.parametrize("binary", [False, True])
def test_a_tree_that_octomap_wrote_gives_its_occupied_voxels(scanned, binary):
    voxels = read_octree(tree_data(scanned, binary), binary)
    assert as_set(voxels) == occupied_voxels(scanned) and len(voxels) == len(as_set(voxels)) > 700


def test_a_coloured_tree_is_read_without_its_colours(scanned):
    nodes = np.frombuffer(tree_data(scanned, False), np.uint8).reshape(-1, 5)
    coloured = np.insert(nodes, [4, 4, 4], 255, axis=1).tobytes()
    assert as_set(read_octree(coloured, False, "ColorOcTree")) == occupied_voxels(scanned)


def test_octomap_reads_what_we_write():
    voxels = np.random.default_rng(1).integers(-20, 20, (2000, 3))
    voxels[:2] = (-32768, 32767, 0), (32767, -32768, -1)
    assert occupied_voxels(read_tree(write_octree(voxels), 0.25)) == as_set(voxels)
    assert as_set(read_octree(write_octree(voxels), True)) == as_set(voxels)
    assert read_octree(write_octree(voxels[:0]), True).shape == (0, 3)
    with pytest.raises(InputError, match="32,768 voxels"):
        write_octree(voxels + 1)


@pytest.mark.parametrize("binary", [False, True])
def test_a_damaged_tree_is_refused(scanned, binary):
    data = tree_data(scanned, binary)
    for damaged in (data[:-1], data[: len(data) // 2], data + bytes(10), b"\xff" * 1000):
        with pytest.raises(InputError, match="not a whole"):
            read_octree(damaged, binary)
    with pytest.raises(InputError, match="OcTreeStamped"):
        read_octree(data, binary, "OcTreeStamped")


def test_a_few_bytes_that_fill_all_space_are_refused_at_once():
    for data, binary in ((b"\xaa\xaa", True), (np.float32(2).tobytes() + b"\0", False)):
        with pytest.raises(InputError, match="limit of 10,000,000"):
            read_octree(data, binary)
