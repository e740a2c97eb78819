"""The poses that are tried for a grasp that gives none: from above, and square to the object."""

from collections.abc import Iterator

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.exact.contact import proximity
from robotic_arm_ik.collision.geometry.shapes import HalfSpace, Shape

_SHALLOWEST = 0.005  # m of the fingertips below the object's top
_CLEARANCE = 0.002  # m of the fingertips above its bottom


def top_grasps(
    shape: Shape, pose: Array, up: Array, approach: Array, fingertips: float | None, padding: float
) -> Iterator[list[Array]]:
    """Yield the tool's poses in the base, four quarter turns at a time.

    `fingertips` is how far the fingers reach beyond the tool's origin, in m. That origin first goes
    to the object's middle, as far as the fingertips stay above its bottom. Then they reach ever
    less deep, so that the palm clears a tall object. A tool without fingers touches the top.
    """
    axes = _basis(up, pose[:3, :3].T)
    low = np.array([_extent(shape, pose, axis) for axis in axes.T])
    high = -np.array([_extent(shape, pose, -axis) for axis in axes.T])
    top = axes @ [*(low + high)[:2] / 2, high[2]]
    x, y, _ = axes.T
    in_tool = _basis(approach, np.eye(3))
    turns = [
        np.column_stack([side, np.cross(-up, side), -up]) @ in_tool.T for side in (x, y, -x, -y)
    ]
    height, depths = (high - low)[2], [0.0]
    if fingertips is not None:
        overlap = min(height / 2 + max(fingertips, 0.0), height - padding - _CLEARANCE)
        count = 1 + int(np.log2(max(overlap / _SHALLOWEST, 1.0)))
        depths = [overlap / 2**halvings - fingertips for halvings in range(count)]
    for depth in depths:
        poses = np.tile(np.eye(4), (4, 1, 1))
        poses[:, :3, :3], poses[:, :3, 3] = turns, top - depth * up
        yield list(poses)


def _basis(z: Array, candidates: Array) -> Array:
    """A rotation with this z axis. Its x axis is nearest to the candidate that is most square."""
    x = candidates[abs(candidates @ z).round(6).argmin()]
    x = x - (x @ z) * z
    x /= np.linalg.norm(x)
    return np.column_stack([x, np.cross(z, x), z])


def _extent(shape: Shape, pose: Array, direction: Array) -> float:
    """The least coordinate of a shape along a direction: its height over a plane, exactly."""
    plane = np.eye(4)
    plane[:3, :3] = _basis(direction, np.eye(3))
    return proximity(shape, pose, HalfSpace(), plane).distance
