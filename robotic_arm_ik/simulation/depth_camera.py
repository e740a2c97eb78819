"""A simulated depth camera, which sees a robot's collision shapes and a scene's objects."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.vectors import Vector, add, cross, dot, load
from robotic_arm_ik.collision.geometry.link_shapes import link_shapes
from robotic_arm_ik.collision.geometry.shapes import Shape
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.lie.frames import from_matrix, transform
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.simulation.triangles import triangles_of

FIELD_OF_VIEW = math.radians(70)  # from the left edge to the right

_NEAREST = 0.02  # m; the camera sees through what is nearer, such as its own housing


class DepthCamera:
    """A pinhole camera without noise. In its frame, z looks ahead, x right and y down.

    Args:
        scene: The robot and the objects to see, as they are now.
        width: Of the image, in pixels.
        height: The same.
    """

    def __init__(self, scene: Scene, width: int = 640, height: int = 480) -> None:
        self._robot = scene.arm.robot
        parts = link_shapes(self._robot)[0]
        for item in scene.objects.values():
            parts.setdefault(item.frame, []).extend(item.parts)
        self._triangles = {link: _placed(shapes) for link, shapes in parts.items()}
        self._focal = width / 2 / math.tan(FIELD_OF_VIEW / 2)
        columns, rows = (np.arange(size) - (size - 1) / 2 for size in (width, height))
        rays = np.broadcast_arrays(columns / self._focal, rows[:, None] / self._focal, 1.0)
        self._rays = np.stack(rays, axis=-1).astype(np.float32)

    def render(self, camera_in_root: Array, positions: Mapping[str, float]) -> NDArray[np.float32]:
        """Take one picture.

        Args:
            camera_in_root: The camera's (4, 4) pose in the robot's root link.
            positions: The joint values by name, in rad or m.

        Returns:
            The (height, width, 3) points in the camera's frame, in m; NaN where nothing is seen.
        """
        nearness = np.zeros(self._rays.shape[:2], np.float32)
        poses, root_in_camera = self._robot.link_poses(positions), inverse(camera_in_root)
        for link, triangles in self._triangles.items():
            _rasterize(triangles, root_in_camera @ poses[link], self._focal, nearness)
        nearness[nearness == 0] = np.nan
        return self._rays / nearness[..., None]


def _placed(parts: Iterable[tuple[Shape, Array]]) -> Array:
    """One row of nine numbers for each triangle."""
    corners = [triangles_of(shape) @ pose[:3, :3].T + pose[:3, 3] for shape, pose in parts]
    return np.concatenate(corners).reshape(-1, 9)


@kernel
def _rasterize(triangles: Array, pose: Array, focal: float, nearness: NDArray[np.float32]) -> None:
    """Keep for each pixel the largest 1 / z at which its ray (x, y, 1) meets a triangle."""
    frame, (height, width) = from_matrix(pose), nearness.shape
    for index in range(len(triangles)):
        row = triangles[index]
        a, b = transform(frame, load(row, 0)), transform(frame, load(row, 3))
        c = transform(frame, load(row, 6))
        # The ray is a sum of the corners. Their weights are its products with these, over `volume`.
        for_a, for_b, for_c = cross(b, c), cross(c, a), cross(a, b)
        volume, normal = dot(a, for_a), add(add(for_a, for_b), for_c)
        if max(a[2], b[2], c[2]) < _NEAREST or volume == 0.0:
            continue
        left, right = _pixels(a, b, c, 0, focal, width)
        top, bottom = _pixels(a, b, c, 1, focal, height)
        factor, pixel = 1.0 / volume, 1.0 / focal
        for v in range(top, bottom):
            line = nearness[v, left:right]
            for u in range(len(line)):
                ray = (left + u - (width - 1) / 2) * pixel, (v - (height - 1) / 2) * pixel, 1.0
                is_within = (
                    (dot(ray, for_a) * factor >= -1e-12)
                    & (dot(ray, for_b) * factor >= -1e-12)
                    & (dot(ray, for_c) * factor >= -1e-12)
                )
                near = dot(ray, normal) * factor
                is_seen = is_within & (near > line[u]) & (near <= 1.0 / _NEAREST)
                line[u] = near if is_seen else line[u]


@inlined
def _pixels(a: Vector, b: Vector, c: Vector, axis: int, focal: float, size: int) -> tuple[int, int]:
    """The range of columns or rows that a triangle may cover."""
    if min(a[2], b[2], c[2]) <= 1e-6:  # it reaches behind the camera
        return 0, size
    first, second, third = a[axis] / a[2], b[axis] / b[2], c[axis] / c[2]
    low = focal * min(first, second, third) + (size - 1) / 2
    high = focal * max(first, second, third) + (size - 1) / 2
    return min(max(math.ceil(low), 0), size), min(max(math.floor(high) + 1, 0), size)
