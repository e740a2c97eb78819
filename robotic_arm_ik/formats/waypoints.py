"""What every format's reader returns: joint values or poses, with their places in the file."""

from dataclasses import dataclass

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError

_SAME_ROTATION = 1e-3


@dataclass(frozen=True)
class Waypoints:
    places: list[str]  # for messages: the file and the row of each waypoint
    values: Array  # joint values (n, dof) or poses (n, 4, 4), in SI units
    oriented: bool = False  # whether the poses were given with an orientation
    times: Array | None = None
    names: list[str] | None = None

    @property
    def are_poses(self) -> bool:
        return self.values.ndim == 3


def waypoint_pose(xyz: Array, rpy: Array | None, quaternion: Array | None) -> Array:
    """The 4×4 pose. A file may give both kinds of orientation, if they agree."""
    if quaternion is None:
        return lie.pose(xyz, rpy=rpy)
    pose = lie.pose(xyz, quaternion=quaternion)
    if rpy is not None and np.abs(pose - lie.pose(xyz, rpy=rpy)).max() > _SAME_ROTATION:
        raise InputError("roll, pitch and yaw disagree with the quaternion; keep one of them")
    return pose
