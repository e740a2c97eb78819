"""CSV: one row for each waypoint, or for each sample of a trajectory."""

import numpy as np

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.text_files import read_text
from robotic_arm_ik.formats.tables.columns import Column, Quantity
from robotic_arm_ik.formats.tables.reader import MAX_CSV_BYTES, Table, read_table
from robotic_arm_ik.formats.text import as_csv
from robotic_arm_ik.formats.trajectory_export import STATE_FIELDS, TrajectoryExport
from robotic_arm_ik.formats.units import Units
from robotic_arm_ik.formats.waypoints import Waypoints, waypoint_pose

XYZ, RPY, QUATERNION = ("x", "y", "z"), ("roll", "pitch", "yaw"), ("qx", "qy", "qz", "qw")

_TIME = Column("time", Quantity.TIME, ("t", "time_from_start"))
_POSE = (
    *(Column(n, Quantity.LENGTH, (f"p{n}", f"pos_{n}", f"position_{n}")) for n in XYZ),
    *(Column(name, Quantity.ANGLE) for name in RPY),
    *(Column(n, Quantity.NUMBER, (f"quat_{n[1]}", f"orientation_{n[1]}")) for n in QUATERNION),
)
_ROTATION_VECTOR = Column("rx", Quantity.ANGLE)


def read_poses(path: str, degrees: bool) -> Waypoints:
    wanted = (*_POSE, _ROTATION_VECTOR)
    text = read_text(path, MAX_CSV_BYTES)
    return _poses_of(read_table(text, path, wanted, XYZ + RPY, degrees))


def read_joints(path: str, units: Units) -> Waypoints:
    text = read_text(path, MAX_CSV_BYTES)
    table = read_table(text, path, _joint_columns(units), units.joint_names, units.degrees)
    joints = table.group(units.joint_names)
    assert joints is not None  # a header has at least one wanted column
    return Waypoints(_places(table), joints, names=table.names)


def parse_waypoints(text: str, source: str, units: Units) -> Waypoints:
    """Joint values if the header names the joints, and otherwise poses."""
    others = [c for c in (*_POSE, _ROTATION_VECTOR, _TIME) if c.name not in units.joint_names]
    wanted = (*others, *_joint_columns(units))
    table = read_table(text, source, wanted, units.joint_names, units.degrees)
    joints = table.group(units.joint_names)
    if joints is None:
        return _poses_of(table, f"{', '.join(units.joint_names)}, or ")
    return Waypoints(_places(table), joints, times=table.columns.get(_TIME.name))


def format_trajectory(export: TrajectoryExport) -> str:
    samples, units = export.samples(), export.units
    header = ["time"] + [
        units.heading(name + suffix, unit + per)
        for suffix, per in (("", ""), ("_velocity", "/s"), ("_acceleration", "/s^2"))
        for name, unit in zip(units.joint_names, units.joint_units)
    ]
    rows = np.column_stack([samples[name] for name in ("times", *STATE_FIELDS)])
    return as_csv(header, rows.tolist())


def _joint_columns(units: Units) -> list[Column]:
    return [
        Column(name, Quantity.ANGLE if angular else Quantity.LENGTH, (f"q{number}", f"j{number}"))
        for number, (name, angular) in enumerate(zip(units.joint_names, units.is_angular), 1)
    ]


def _places(table: Table) -> list[str]:
    return [f"{table.source}: row {line}" for line in table.lines]


def _poses_of(table: Table, alternative: str = "") -> Waypoints:
    xyz, rpy, quaternion = (table.group(names) for names in (XYZ, RPY, QUATERNION))
    oriented = rpy is not None or quaternion is not None
    if xyz is None:
        raise table.error(table.header_line, f"the header needs the columns {alternative}x, y, z")
    if _ROTATION_VECTOR.name in table.columns and not oriented:
        raise table.error(
            table.header_line,
            "rx, ry, rz are a rotation vector to some makers and angles to others; "
            "give roll, pitch, yaw or qx, qy, qz, qw",
        )
    poses = np.empty((len(xyz), 4, 4))
    for i, line in enumerate(table.lines):
        try:
            poses[i] = waypoint_pose(xyz[i], *(a if a is None else a[i] for a in (rpy, quaternion)))
        except InputError as error:
            raise table.error(line, str(error)) from None
    times = table.columns.get(_TIME.name)
    return Waypoints(_places(table), poses, oriented, times, table.names)
