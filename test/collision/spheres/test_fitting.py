"""Sphere trees against the surfaces that they were fitted to."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support.scenes import CUBE_CORNERS, CUBE_TRIANGLES, open_bin, ring

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box, Capsule, Compound, Cylinder, Mesh, Sphere, proximity
from robotic_arm_ik.collision.geometry.solids import solids_of
from robotic_arm_ik.collision.spheres.fitting import cache, sphere_tree

TILTED = lie.pose((0.1, 0, 0.05), rpy=(0.3, 0.5, 0))
SHAPES = {
    "box": Box((0.3, 0.1, 0.05)),
    "sheet": Box((0.2, 0.1, 0)),
    "point": Sphere(0),
    "sphere": Sphere(0.05),
    "compound": Compound([(Cylinder(0.04, 0.3), np.eye(4)), (Capsule(0.02, 0.2), TILTED)]),
    "concave": open_bin(),
    "ring": ring(0.2, 0.03),
    "open": Mesh(CUBE_CORNERS, CUBE_TRIANGLES[2:], 0.1),
    "no area": Mesh([[0, 0, 0], [0.1, 0, 0], [0.2, 0, 0]], [[0, 1, 2]]),
}
THIN = "sheet", "concave", "open"  # these have no room inside for large spheres


def nearest(shape, point):
    return proximity(shape, np.eye(4), Sphere(0), lie.pose(point))


@pytest.mark.compiled
@pytest.mark.parametrize("name", SHAPES)
def test_the_spheres_hold_the_surface_and_stand_out_no_more_than_they_say(name):
    shape, random = SHAPES[name], np.random.default_rng(0)
    tree = cache.sphere_tree_of(solids_of(shape))
    size, excess = tree["outer"][0], sphere_tree.worst_excess(tree)
    assert excess < (0.2 if name in THIN else 0.08) * size + 1e-3

    around = tree["centre"][0] + random.normal(0, size + 1e-3, (500, 3))
    surface = [found.first_point for p in around if (found := nearest(shape, p)).distance > 0]
    holds = cdist(tree["centre"], surface) <= tree["outer"][:, None] + 1e-9
    for row in np.flatnonzero(tree["children"])[::-1]:  # a point must be held all the way down
        holds[row] &= holds[tree["child"][row] :][: tree["children"][row]].any(axis=0)
    assert holds[0].all()

    for leaf in random.choice(tree[tree["children"] == 0], 200):
        direction = random.normal(size=3)
        rim = leaf["centre"] + leaf["outer"] * direction / np.linalg.norm(direction)
        assert nearest(shape, rim).distance <= excess + 1e-5


@pytest.fixture
def fits(tmp_path, monkeypatch):
    """The surfaces that are fitted, with an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(sphere_tree, "_MOST_SPLITS", 2)
    monkeypatch.setattr("robotic_arm_ik.collision.spheres.fitting.depth_field._VOXELS", 1000)
    fit, fitted = sphere_tree.fit_sphere_tree, []
    monkeypatch.setattr(sphere_tree, "fit_sphere_tree", lambda t: fitted.append(t) or fit(t))
    return fitted


def tree_of(size):
    return cache.sphere_tree_of(solids_of(Mesh(CUBE_CORNERS, CUBE_TRIANGLES, size)))


def test_the_same_geometry_is_fitted_once(fits):
    assert np.array_equal(tree_of(0.1), tree_of(0.1)) and len(fits) == 1
    assert tree_of(0.2)["outer"][0] > 0.17 and len(fits) == 2


@pytest.mark.parametrize("damage", ["emptied", "cut", "one bit"])
def test_a_damaged_file_is_fitted_again(fits, damage):
    tree = tree_of(0.1)
    (file,) = cache.cache_folder().iterdir()
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= damage == "one bit"
    file.write_bytes({"emptied": b"", "cut": data[:-50], "one bit": data}[damage])
    assert np.array_equal(tree_of(0.1), tree) and np.array_equal(tree_of(0.1), tree)
    assert len(fits) == 2


def test_a_damaged_header_is_not_read_as_another_tree(fits):
    tree = tree_of(0.1)
    (file,) = cache.cache_folder().iterdir()
    data = bytearray(file.read_bytes())
    data[data.index(b"NUMPY") + 7] ^= 2  # in the header's length
    file.write_bytes(data)
    assert np.array_equal(tree_of(0.1), tree) and len(fits) == 2


def test_a_cache_that_cannot_be_written_only_costs_time(fits, tmp_path):
    (tmp_path / "robotic_arm_ik").write_text("a file in the folder's place")
    assert np.array_equal(tree_of(0.1), tree_of(0.1)) and len(fits) == 2


def test_the_cache_stays_small(fits, monkeypatch):
    monkeypatch.setattr(cache, "MAX_FILES", 2)
    for size in (0.1, 0.2, 0.3):
        tree_of(size)
    assert len(list(cache.cache_folder().iterdir())) == 2
