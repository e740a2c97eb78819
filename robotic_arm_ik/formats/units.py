"""Converts between the user's units and the library's."""

import math
from collections.abc import Sequence

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.model.arm import Arm


class Units:
    """A value in the user's units, times its factor, is SI. Prismatic joints stay in metres."""

    def __init__(self, arm: Arm, degrees: bool) -> None:
        self.degrees = degrees
        self.joint_names = arm.joint_names
        self.is_angular = [arm.robot.joints[n].kind != "prismatic" for n in arm.joint_names]
        self.angle = "deg" if degrees else "rad"
        self.angle_factor = math.radians(1) if degrees else 1.0
        self.joint_units = [self.angle if angular else "m" for angular in self.is_angular]
        self.joint_factors = np.where(self.is_angular, self.angle_factor, 1.0)

    def parse_joint_values(self, values: Sequence[float], what: str) -> Array:
        if len(values) != len(self.joint_names):
            raise InputError(
                f"{what} needs {len(self.joint_names)} values, not {len(values)}: "
                f"one for each of {', '.join(self.joint_names)}"
            )
        return as_array(values, what) * self.joint_factors

    def heading(self, name: str, unit: str) -> str:
        """Degrees are marked, so that the file is read back right with or without --degrees."""
        return f"{name} ({unit})" if unit.startswith("deg") else name

    @property
    def joint_headings(self) -> list[str]:
        return [self.heading(*pair) for pair in zip(self.joint_names, self.joint_units)]
