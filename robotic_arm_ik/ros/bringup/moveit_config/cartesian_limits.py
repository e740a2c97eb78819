"""Reads Pilz's limits on the speed of a link."""

from typing import NamedTuple

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.ros.bringup.moveit_config.yaml_sections import read_section


class CartesianLimits(NamedTuple):
    """Under the file's own names. All are above 0."""

    max_trans_vel: float  # m/s
    max_trans_acc: float  # m/s²
    max_trans_dec: float  # m/s²
    max_rot_vel: float  # rad/s


def read_cartesian_limits(path: FilePath) -> CartesianLimits:
    content = read_section(path, "robot_description_planning", "cartesian_limits")
    for key in CartesianLimits._fields:
        if key not in content:
            raise FileError(f"{path}: cartesian_limits needs the key {key!r}")
        if not (content[key].number() > 0 or (key == "max_trans_dec" and content[key].number())):
            raise content[key].error("must be above 0")
    return CartesianLimits(*(abs(content[key].number()) for key in CartesianLimits._fields))
