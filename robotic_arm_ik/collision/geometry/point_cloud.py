"""Point clouds, as the voxels that their points fall in."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.checks import as_floats, as_number, as_positive
from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.collision.geometry import morton
from robotic_arm_ik.collision.geometry.layout import VOXEL_BOX, Table
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, Shape
from robotic_arm_ik.collision.geometry.voxel_tree import build_voxel_tree
from robotic_arm_ik.model.parsers.packages import find_file

RESOLUTION = 0.01  # m, unless another is given
MAX_POINTS = 10_000_000
MAX_EXTENT = 65_000  # voxels along each axis, so that an index fits 16 bits
MIN_RESOLUTION, MAX_RESOLUTION = 1e-4, 10.0  # m


class PointCloud(Shape):
    """Points, as from a depth camera. The voxel that each point falls in is solid.

    The voxels are cubes on a grid through the shape's origin, as in OctoMap: voxel (i, j, k)
    reaches from `resolution * (i, j, k)` to `resolution * (i + 1, j + 1, k + 1)`.

    Args:
        points: The (n, 3) points, in m. Those with a NaN or an infinite coordinate are dropped.
            A cloud without points touches nothing.
        resolution: The side of a voxel, in m.

    Raises:
        InputError: The points have another shape, or the cloud is over a limit.

    Example:
        >>> PointCloud([[0.1, 0.2, 0.3], [0.2, 0.2, 0.2], [np.nan, 0, 0]], resolution=0.5).centres
        array([[0.25, 0.25, 0.25]])
    """

    def __init__(self, points: ArrayLike, resolution: float = RESOLUTION) -> None:
        self._resolution = _as_resolution(resolution)
        self._occupy(as_points(points), 1 / self._resolution)

    @classmethod
    def from_voxels(cls, voxels: ArrayLike, resolution: float = RESOLUTION) -> "PointCloud":
        """Make a cloud from the indices of its voxels.

        Args:
            voxels: The (n, 3) whole numbers i, j and k of each voxel, in any order.
            resolution: The side of a voxel, in m.

        Returns:
            The cloud.

        Raises:
            InputError: The indices have another shape, or the cloud is over a limit.
        """
        cloud = cls.__new__(cls)
        cloud._resolution = _as_resolution(resolution)
        cloud._occupy(as_points(voxels), 1.0)
        return cloud

    @classmethod
    def from_file(
        cls,
        address: FilePath,
        resolution: float = RESOLUTION,
        scale: float = 1.0,
        *,
        near: Path | None = None,
    ) -> "PointCloud":
        """Read a cloud from a PLY, PCD or .npy file.

        Args:
            address: A path, or a `file://` or `package://` address.
            resolution: The side of a voxel, in m.
            scale: The file's unit in m, such as 0.001 for millimetres.
            near: The folder where a relative path starts; by default the working directory.

        Returns:
            The cloud.

        Raises:
            FileError: The file is missing, damaged, without a finite point, or over a limit.
        """
        # Imported here, since most clouds come from no file.
        from robotic_arm_ik.collision.geometry.cloud_files import read_points

        resolution, scale = _as_resolution(resolution), as_positive(scale, "a cloud's scale")
        path = find_file(str(address), near or Path.cwd())
        points = read_points(path, check_point_count)
        try:
            cloud = cls(points * scale, resolution)
        except InputError as error:
            raise FileError(f"{path}: {error}") from None
        if len(cloud._codes) == 0:
            raise FileError(f"{path}: has no point with finite coordinates")
        return cloud

    @property
    def resolution(self) -> float:
        """The side of a voxel, in m."""
        return self._resolution

    @property
    def voxels(self) -> IntArray:
        """The (n, 3) indices of the occupied voxels, each once."""
        voxels = np.empty((len(self._codes), 3), np.int64)
        morton.decode(self._codes, self._corner, voxels)
        return voxels

    @property
    def centres(self) -> Array:
        """The (n, 3) centres of the occupied voxels, in m."""
        return (self.voxels + 0.5) * self._resolution

    def __repr__(self) -> str:
        return f"<PointCloud of {len(self._codes)} voxels of {self._resolution:g} m>"

    def _occupy(self, points: Array, scale: float) -> None:
        """Keep the voxels' sorted codes and their tree. `scale` turns a coordinate into voxels."""
        self._boxes: Table = np.empty(0, VOXEL_BOX)
        self._corner, self._codes = np.zeros(3, np.int64), np.empty(0, np.int64)
        low, high = morton.bounds(points)
        if low > high:
            return
        if max(map(abs, low + high)) * scale * self._resolution > MAX_LENGTH:
            raise InputError(
                f"the cloud reaches beyond the limit of {MAX_LENGTH:g} m; check its scale"
            )
        self._corner, last = np.floor(np.array([low, high]) * scale).astype(np.int64)
        if (extent := int((last - self._corner).max()) + 1) > MAX_EXTENT:
            raise InputError(
                f"the cloud is {extent * self._resolution:g} m across, over the limit of "
                f"{MAX_EXTENT} voxels of {self._resolution:g} m; check its scale, "
                "crop it, or choose a coarser resolution"
            )
        codes = np.empty(len(points), np.int64)
        codes = codes[: morton.encode(points, scale, self._corner, codes)]
        codes.sort()
        self._codes = codes[np.append(True, codes[1:] != codes[:-1])]
        self._boxes = build_voxel_tree(self._codes)


def as_points(points: ArrayLike) -> Array:
    """Check (n, 3) points, which may hold NaN. An array that the kernels can read is not copied."""
    array = points if isinstance(points, np.ndarray) else as_floats(points, "the points")
    if array.shape != (0,) and (array.ndim != 2 or array.shape[1] != 3):
        raise InputError(f"the points must have shape (N, 3), not {array.shape}")
    check_point_count(len(array))
    is_ready = type(array) is np.ndarray and array.dtype == np.float64 and array.flags.carray
    return (array if is_ready else as_floats(array, "the points")).reshape(-1, 3)


def check_point_count(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(f"there are {count} points, over the limit of {MAX_POINTS}")


def _as_resolution(resolution: float) -> float:
    return as_number(resolution, "a cloud's resolution", MIN_RESOLUTION, MAX_RESOLUTION)
