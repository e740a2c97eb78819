"""A trajectory as samples, or as a JointTrajectory message."""

import math
from typing import Any

import numpy as np
import yaml

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.cli.helpers import output
from robotic_arm_ik.formats.units import Units
from robotic_arm_ik.trajectory import Trajectory
from robotic_arm_ik.trajectory.points import controller_points

MAX_SAMPLES = 200_000

_FIELDS = ("positions", "velocities", "accelerations")
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def as_data(move: Trajectory, rate: float, units: Units) -> dict[str, Any]:
    """Samples at the rate from time 0, and a last one at the end."""
    if (count := move.duration * rate) >= MAX_SAMPLES:
        raise InputError(
            f"{move.duration:g} s at {rate:g} Hz is more than the limit of {MAX_SAMPLES} samples; "
            "lower --rate, or write YAML"
        )
    times = np.append(np.arange(math.ceil(count - 1e-6)) / rate, move.duration)
    return {
        "joint_names": units.joint_names,
        "angles": units.angle,
        "duration": move.duration,
        "waypoint_times": move.times,
        "times": times,
        **{name: move(times, order) / units.joint_factors for order, name in enumerate(_FIELDS)},
    }


def as_csv(move: Trajectory, rate: float, units: Units) -> str:
    samples = as_data(move, rate, units)
    header = ["time"] + [
        units.heading(name + suffix, unit + per)
        for suffix, per in (("", ""), ("_velocity", "/s"), ("_acceleration", "/s^2"))
        for name, unit in zip(units.joint_names, units.joint_units)
    ]
    rows = np.column_stack([samples[name] for name in ("times", *_FIELDS)])
    return output.as_csv(header, rows.tolist())


def as_message(move: Trajectory, limits: Limits, joint_names: list[str]) -> str:
    """The few points whose interpolation by the controller keeps the path and the limits."""
    times, *states = controller_points(move, limits)
    points = []
    for index, time in enumerate(times.tolist()):
        point = {n: rows[index].tolist() for n, rows in zip(_FIELDS, states) if rows is not None}
        seconds, nanoseconds = divmod(round(time * 1e9), 10**9)
        points.append({**point, "time_from_start": {"sec": seconds, "nanosec": nanoseconds}})
    message = {"joint_names": joint_names, "points": points}
    return yaml.dump(message, Dumper=_DUMPER, default_flow_style=None, sort_keys=False, width=10**6)
