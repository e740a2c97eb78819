"""What every format's writer is given: a trajectory, and how the user wants it written."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.formats.units import Units
from robotic_arm_ik.trajectory import Trajectory

MAX_SAMPLES = 200_000
STATE_FIELDS = ("positions", "velocities", "accelerations")


@dataclass(frozen=True)
class TrajectoryExport:
    trajectory: Trajectory
    limits: Limits
    units: Units
    rate: float  # Hz, for formats that hold samples
    outcome: dict[str, Any]  # the plan's status and message, for formats that have room for them

    def samples(self) -> dict[str, Any]:
        """Samples at the rate from time 0, and a last one at the end."""
        move, rate, units = self.trajectory, self.rate, self.units
        if (count := move.duration * rate - 1e-6) > MAX_SAMPLES - 1:
            raise InputError(
                f"{move.duration:g} s at {rate:g} Hz is more than the limit of {MAX_SAMPLES} "
                "samples; lower --rate, or write YAML"
            )
        times = np.append(np.arange(math.ceil(count)) / rate, move.duration)
        return {
            "joint_names": units.joint_names,
            "angles": units.angle,
            "duration": move.duration,
            "waypoint_times": move.times,
            "times": times,
            **{name: move(times, n) / units.joint_factors for n, name in enumerate(STATE_FIELDS)},
        }
