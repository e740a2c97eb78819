"""What the map remembers and forgets, on pictures from the simulated camera."""

import tracemalloc

import numpy as np
import pytest
from support.arms import load
from support.octomaps import as_set

from robotic_arm_ik import InputError, lie
from robotic_arm_ik.collision import Box, Cylinder, PointCloud, Scene, Sphere
from robotic_arm_ik.collision.occupancy import occupancy_map
from robotic_arm_ik.collision.occupancy.camera_map import CameraMap
from robotic_arm_ik.collision.occupancy.map_objects import OCTOMAP
from robotic_arm_ik.simulation.depth_camera import DepthCamera

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
SWING = np.eye(6)[0]
ASIDE = ARM.home + 2.5 * SWING
ABOVE = lie.pose((0.6, 0, 2.0), rpy=(np.pi, 0, 0))
TABLE = {"table": (Box((1.0, 1.4, 0.1)), lie.pose((0.85, 0, -0.045)))}  # its top is at 5 mm
CARTON = {"carton": (Box((0.1, 0.1, 0.2)), lie.pose((0.6, 0.0, 0.105)))}


class Cell:
    def __init__(self, **options):
        self.scene, self.map = Scene(ARM), CameraMap(**options)

    def look(self, solids, q=ASIDE, camera=ABOVE, times=1, size=(320, 240), change=None):
        world, positions = Scene(ARM), dict(zip(ARM.joint_names, q))
        for name, (shape, pose, *link) in solids.items():
            world.add(name, shape, pose, link=link[0] if link else None)
        points = DepthCamera(world, *size).render(camera, positions).reshape(-1, 3)
        for _ in range(times):
            self.map.insert(self.scene, change(points) if change else points, camera, positions)
        return points @ camera[:3, :3].T + camera[:3, 3]

    @property
    def voxels(self):
        return as_set(self.scene.objects[OCTOMAP].shape.voxels)

    @property
    def centres(self):
        return self.scene.objects[OCTOMAP].shape.centres

    @property
    def height(self):
        return self.centres[:, 2].max()


def test_the_map_has_the_voxels_of_the_points_and_none_of_the_robot():
    cell = Cell()
    points = cell.look(TABLE | CARTON)
    points = points[np.isfinite(points[:, 0])]
    is_obstacle = cell.scene.outside_robot(points, ASIDE, 1e-4)
    assert (~is_obstacle).sum() > 500
    assert cell.voxels == as_set(np.floor(points[is_obstacle] * 50).astype(int))


@pytest.mark.parametrize("resolution", [0.01, 0.08])
def test_a_noisy_picture_of_the_moving_arm_and_its_load_leaves_nothing(resolution):
    cell, random = Cell(resolution=resolution), np.random.default_rng(0)
    load = Cylinder(0.05, 0.3), lie.pose((0, 0, 0.15))
    cell.scene.add("load", *load, link="tool0")

    def with_noise(points):
        return points + random.uniform(-0.011, 0.011, points.shape)

    for q in ARM.home + random.uniform(-1, 1, (8, 6)):
        cell.look({"load": (*load, "tool0")}, q, change=with_noise)
        assert not cell.voxels


def test_what_has_gone_is_cleared_even_at_the_edge_of_the_view():
    cell = Cell()
    floor = {"floor": (Box((9, 9, 0.1)), lie.pose((0, 0, -0.095)))}
    cell.look(floor)
    before = cell.voxels
    cell.look(
        floor | CARTON | {"arm": (Cylinder(0.05, 1.2), lie.pose((1, 0.6, 1), rpy=(1.5, 0, 0)))}
    )
    assert cell.height > 0.9
    cell.look(floor)
    assert cell.height > 0.9, "one cloud that misses a thing must not erase it"
    cell.look(floor)
    assert cell.voxels == before


def test_what_the_arm_hides_stays_and_goes_once_the_arm_has_left():
    cell, over = Cell(), ARM.home
    cell.look(TABLE | CARTON)
    before = cell.voxels
    for q in np.linspace(ASIDE, over, 12):
        points = cell.look(TABLE | CARTON, q, times=2)
    assert not as_set(np.floor(np.nan_to_num(points) * 50)) >= before
    assert cell.voxels >= before
    cell.look(TABLE, over, times=3)
    assert cell.height > 0.2
    cell.look(TABLE, times=2)
    assert cell.height < 0.02


def test_a_camera_that_sweeps_over_a_table_at_a_flat_angle_leaves_no_holes():
    cell = Cell()
    cell.look(TABLE)
    before = cell.voxels
    for yaw in np.linspace(-1, 1, 15):
        camera = lie.pose((1.6, 0, 0.15), rpy=(-1.7, 0, np.pi / 2 + yaw))
        cell.look(TABLE, camera=camera, times=2)
    assert cell.voxels >= before


@pytest.mark.parametrize("nothing", [np.nan, np.inf, 0.0])
def test_a_missing_return_neither_adds_nor_clears(nothing):
    cell = Cell(ranges=(0.0, 3.0))
    cell.look(TABLE | CARTON)
    before = cell.voxels
    cell.look(TABLE, times=3, change=lambda points: np.full_like(points, nothing))
    assert cell.voxels == before


def test_a_thinned_and_shuffled_cloud_in_a_frame_that_looks_along_x_clears_too():
    cell, turn = Cell(), lie.pose(rpy=(0, -np.pi / 2, 0))
    cell.look(TABLE | CARTON)
    points = Cell().look(TABLE, size=(80, 60))
    points = np.random.default_rng(0).permutation(points[np.isfinite(points[:, 0])])
    camera, positions = ABOVE @ turn, dict(zip(ARM.joint_names, ASIDE))
    for _ in range(2):
        cell.map.insert(cell.scene, (points - camera[:3, 3]) @ camera[:3, :3], camera, positions)
    assert cell.height < 0.02


def test_stray_points_are_dropped_but_a_thin_rod_and_a_coarse_cloud_are_not():
    cell = Cell()
    strays = np.random.default_rng(0).uniform((-0.5, -0.5, 0.5), (0.5, 0.5, 1.8), (200, 3))
    cell.look(TABLE, times=4, change=lambda points: np.vstack([points, strays]))
    assert cell.height < 0.02
    cell.look(TABLE | {"rod": (Cylinder(0.004, 0.5), lie.pose((0.8, 0, 0.7), rpy=(1.57, 0, 0.3)))})
    assert (cell.centres[:, 2] > 0.6).sum() >= 25
    coarse = Cell(resolution=0.01)
    points = coarse.look(TABLE, size=(64, 48))
    assert len(coarse.voxels) == (abs(points[:, 2] - 0.005) < 1e-4).sum() > 500


def test_a_part_that_becomes_known_loses_its_voxels_at_once_and_can_be_lifted():
    cell = Cell()
    cell.look(TABLE | CARTON)
    cell.scene.add("carton", *CARTON["carton"])
    cell.map.update(cell.scene, {})
    assert cell.height < 0.02 and len(cell.voxels) > 3000
    cell.look(TABLE | CARTON)
    cell.scene.attach("carton", "tool0", ASIDE)
    assert not cell.scene.in_collision(ASIDE)
    cell.scene.remove("carton")
    cell.look(TABLE | CARTON)
    assert cell.height > 0.2


def test_the_arm_and_its_load_erase_nothing_that_they_only_come_near():
    cell, ball = Cell(), (Sphere(0.05), lie.pose((0, 0, 0.05)))
    cell.scene.add("ball", *ball, link="tool0")
    plate = {"plate": (Box((0.2, 0.2, 0.01)), ARM.fk(ARM.home) @ lie.pose((0, 0, 0.105)))}
    cell.look(plate)
    before = cell.voxels
    cell.scene.add("ball", *ball, link="tool0")
    cell.look(plate, ARM.home, times=3)
    assert cell.voxels == before and len(before) > 100


def test_a_hidden_voxel_inside_the_arm_is_forgotten():
    cell = Cell()
    cell.look({"gone": (Sphere(0.012), lie.pose(ARM.fk(ARM.home)[:3, 3] - (0, 0, 0.05)))})
    assert cell.voxels
    cell.look({}, ARM.home)
    assert not cell.voxels


def test_only_the_range_and_the_region_are_mapped_but_farther_points_still_clear():
    cell = Cell(ranges=(0.5, 1.9), region=(0, -0.3, -1, 2, 0.3, 2))
    bar = {"bar": (Box((0.1, 1.0, 0.02)), lie.pose((0.9, 0, 0.5)))}
    cell.look(TABLE | bar | {"near": (Sphere(0.02), lie.pose((0.7, 0.1, 1.7)))})
    assert abs(cell.centres - (0.9, 0, 0.5)).max(axis=0) == pytest.approx((0.05, 0.29, 0.01))
    cell.look(TABLE, times=2)
    assert not cell.voxels


def test_on_a_mobile_base_the_map_stays_in_the_world_and_drops_what_is_left_behind():
    cell, nothing = Cell(), np.empty((0, 3))
    cell.look(CARTON)
    before = cell.voxels
    cell.map.insert(cell.scene, nothing, ABOVE, {}, lie.pose((0.3, 0, 0)))
    assert cell.voxels == before and cell.scene.pose_of(OCTOMAP)[0, 3] == 0.3
    cell.map.insert(cell.scene, nothing, ABOVE, {}, lie.pose((5, 0, 0)))
    assert not cell.voxels


def test_replacing_the_obstacle_empties_the_map():
    cell = Cell()
    cell.look(TABLE)
    cell.scene.add(OCTOMAP, PointCloud([]))
    cell.look(CARTON)
    assert cell.centres[:, 2].min() > 0.2


def test_an_unchanged_view_leaves_the_scene_alone_and_the_memory_flat():
    cell = Cell()
    cell.look(TABLE)
    revision, sizes = cell.scene.revision, []
    cell.look(TABLE, times=3)
    assert cell.scene.revision == revision
    tracemalloc.start()
    for _ in range(12):
        cell.look(TABLE | CARTON, size=(160, 120))
        cell.look(TABLE, size=(160, 120), times=2)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] < 1.5 * sizes[3]


def test_what_is_over_a_limit_is_refused_and_the_map_stays(monkeypatch):
    cell = Cell()
    cell.look(CARTON)
    before = cell.voxels
    with monkeypatch.context() as patch, pytest.raises(InputError, match="limit is 100 voxels"):
        patch.setattr(occupancy_map, "MAX_MAP_VOXELS", 100)
        cell.look(TABLE | CARTON)
    assert cell.voxels == before
    cell.look(TABLE | CARTON)
    assert cell.voxels > before
    for options, words in (
        ({"region": (0, 0, 0, 1, 1)}, "shape"),
        ({"region": (0, 0, 0, 1, -1, 1)}, "empty"),
        ({"region": (0, 0, 0, 1400, 1, 1)}, "limit of 65,000 voxels"),
        ({"ranges": (2.0, 1.0)}, "least range"),
    ):
        with pytest.raises(InputError, match=words):
            CameraMap(**options)
