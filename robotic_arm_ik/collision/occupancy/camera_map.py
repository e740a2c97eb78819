"""Keeps an occupancy map in a scene, without the robot and the objects that the scene knows."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.exact.points import outside_bodies
from robotic_arm_ik.collision.geometry.point_cloud import MAX_EXTENT, PointCloud
from robotic_arm_ik.collision.occupancy.hits import Region
from robotic_arm_ik.collision.occupancy.map_objects import OCTOMAP, is_map, warm_up_clouds
from robotic_arm_ik.collision.occupancy.occupancy_map import OccupancyMap, VoxelFilter
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.lie.poses import pose
from robotic_arm_ik.model import outline
from robotic_arm_ik.model.robot import Robot


class CameraMap:
    """The obstacle `OCTOMAP` of a scene. To remove or replace that obstacle empties the map.

    Args:
        resolution: The side of a voxel, in m.
        ranges: Points are mapped between these distances from the camera, in m.
        padding: Points this near the robot or a known object belong to it, in m.
        region: The lowest x, y and z that are mapped and then the highest, in the arm's base
            frame, in m. By default it is all that the robot can reach.

    Raises:
        InputError: The ranges or the region are empty, or the region is over the limit.
    """

    def __init__(
        self,
        resolution: float = 0.02,
        ranges: tuple[float, float] = (0.1, 3.0),
        padding: float = 0.02,
        region: Sequence[float] = (),
    ) -> None:
        if ranges[0] >= ranges[1]:
            raise InputError("the least range, {:g} m, must be below {:g} m".format(*ranges))
        self._corners = _as_corners(region, resolution) if len(region) else None
        self._map, self._padding = OccupancyMap(resolution, ranges), padding
        self._map_in_root = np.eye(4)
        self._shown: PointCloud | None = None
        self._known: dict[str, SceneObject] = {}

    def warm_up(self, scene: Scene) -> None:
        """Compile or load every kernel now, so that no cloud waits for that."""
        trial, scene = CameraMap(), scene.copy()
        trial.insert(scene, np.ones((9, 3)), np.eye(4), {})
        warm_up_clouds()

    def insert(
        self,
        scene: Scene,
        points: ArrayLike,
        camera_in_root: Array,
        positions: Mapping[str, float],
        map_in_root: Array | None = None,
    ) -> None:
        """Take in one cloud. The poses and joint values are those at its stamp.

        Args:
            scene: The scene to edit.
            points: The (n, 3) points in the camera's frame, in m.
            camera_in_root: The camera's (4, 4) pose in the robot's root link.
            positions: The joint values by name, in rad or m.
            map_in_root: On a mobile base, the (4, 4) pose of a frame that stands still.

        Raises:
            InputError: The map would be over a limit.
        """
        with scene.transaction():
            self.update(scene, positions)
            if map_in_root is not None:
                self._map_in_root = map_in_root
            moment, robot = _Moment(scene, positions, self._map_in_root), scene.arm.robot
            region = self._region(robot, moment.map_in_base)
            is_obstacle = self._clear_of({*robot.links, *self._known}, moment, scene)
            camera_in_map = inverse(self._map_in_root) @ camera_in_root
            self._map.insert(points, camera_in_map, region, is_obstacle)
            # Where the robot is, nothing else can be, although no camera can see that.
            self._map.retain(lambda surface, _: moment.is_outside(robot.links, surface, 0.0))
            self._show(scene)

    def update(self, scene: Scene, positions: Mapping[str, float]) -> None:
        """Erase the voxels on objects that were added, moved or attached since the last call.

        Args:
            scene: The scene to edit.
            positions: The joint values by name, in rad or m, which place the held objects.
        """
        objects = scene.objects
        if OCTOMAP not in objects or objects[OCTOMAP].shape is not self._shown:
            self._map.clear()
        earlier, self._known = self._known, {n: o for n, o in objects.items() if not is_map(o)}
        if changed := {n for n, item in self._known.items() if _is_new(item, earlier.get(n))}:
            moment = _Moment(scene, positions, self._map_in_root)
            self._map.retain(self._clear_of(changed, moment, scene))
        self._show(scene)

    def _show(self, scene: Scene) -> None:
        cloud, item = self._map.cloud, scene.objects.get(OCTOMAP)
        if item is None or item.shape is not cloud or not np.allclose(item.pose, self._map_in_root):
            scene.add(OCTOMAP, cloud, self._map_in_root, frame=scene.arm.robot.root)
        self._shown = cloud

    def _clear_of(self, names: Collection[str], moment: "_Moment", scene: Scene) -> VoxelFilter:
        # A voxel that touched a body would stop the arm, wherever in that voxel the points are.
        touching = self._map.resolution * math.sqrt(3) / 2 + scene.padding
        return lambda surface, centres: (
            moment.is_outside(names, surface, self._padding)
            & moment.is_outside(names, centres, touching)
        )

    def _region(self, robot: Robot, map_in_base: Array) -> Region:
        if self._corners is None:
            reach = max(outline.reach(robot, link) for link in robot.leaves_below(robot.root))
            return Region(self._map_in_root.copy(), (reach, reach, reach))
        low, high = self._corners
        x, y, z = ((high - low) / 2).tolist()
        return Region(pose(-(low + high) / 2) @ map_in_base, (x, y, z))


class _Moment:
    """The robot and the objects at some joint values, to hold a map's voxels against."""

    def __init__(self, scene: Scene, positions: Mapping[str, float], map_in_root: Array) -> None:
        arm, then = scene.arm, scene.copy()
        then.set_joints(positions)
        known, self._snapshot = then.joint_positions, then.snapshot()
        self.map_in_base = arm.tree.link_poses(known)[arm.robot.root] @ map_in_root
        self._q = np.array([known.get(n, arm.robot.joints[n].rest) for n in arm.joint_names])

    def is_outside(self, names: Collection[str], points: Array, margin: float) -> BoolArray:
        """Whether each of the map's points is over `margin` from these links and objects."""
        in_base = points @ self.map_in_base[:3, :3].T + self.map_in_base[:3, 3]
        return outside_bodies(self._snapshot, in_base, self._q, margin, names)


def _is_new(item: SceneObject, earlier: SceneObject | None) -> bool:
    """A held object that is sent again must not erase what it happens to be passing."""
    return item is not earlier and not (earlier and earlier.held and item.held)


def _as_corners(region: Sequence[float], resolution: float) -> Array:
    name = "the region (the lowest x, y and z, then the highest)"
    low, high = corners = as_array(region, name, (6,)).reshape(2, 3)
    if (low >= high).any():
        raise InputError(f"{name} is empty: {low} is not below {high}")
    if (across := math.dist(low, high)) > (MAX_EXTENT - 2) * resolution:
        raise InputError(
            f"the region is {across:g} m across, over the limit of {MAX_EXTENT:,} voxels of "
            f"{resolution:g} m"
        )
    return corners
