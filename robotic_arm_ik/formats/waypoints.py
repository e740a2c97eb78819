"""Joint values or poses from a CSV or YAML file."""

import re
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.text_files import read_text
from robotic_arm_ik.base.yaml_files import Value, parse_yaml
from robotic_arm_ik.formats.tables.columns import Column, Quantity
from robotic_arm_ik.formats.tables.reader import MAX_CSV_BYTES, Table, read_table
from robotic_arm_ik.formats.units import Units

XYZ, RPY, QUATERNION = ("x", "y", "z"), ("roll", "pitch", "yaw"), ("qx", "qy", "qz", "qw")

_TIME = Column("time", Quantity.TIME, ("t", "time_from_start"))
_POSE = (
    *(Column(n, Quantity.LENGTH, (f"p{n}", f"pos_{n}", f"position_{n}")) for n in XYZ),
    *(Column(name, Quantity.ANGLE) for name in RPY),
    *(Column(n, Quantity.NUMBER, (f"quat_{n[1]}", f"orientation_{n[1]}")) for n in QUATERNION),
)
_ROTATION_VECTOR = Column("rx", Quantity.ANGLE)
_SAME_ROTATION = 1e-3
_YAML = re.compile(r'^(\{?\s*"?(joint_names|waypoints|points)"?\s*:|- +[\[{a-z-]|\[\s*\[)', re.M)
_FILE_KEYS = ("joint_names", "waypoints", "points", "times", "header")
_POINT_KEYS = ("positions", "xyz", "rpy", "quaternion", "time", "time_from_start", "name")
_IGNORED_POINT_KEYS = ("velocities", "accelerations", "effort")


@dataclass(frozen=True)
class Waypoints:
    places: list[str]  # where each stands in the file
    values: Array  # joint values (n, dof) or poses (n, 4, 4), in SI units
    oriented: bool = False
    times: Array | None = None
    names: list[str] | None = None

    @property
    def are_poses(self) -> bool:
        return self.values.ndim == 3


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


def read_waypoints(path: str, units: Units) -> Waypoints:
    text = read_text(path, MAX_CSV_BYTES)
    if path.lower().endswith((".yaml", ".yml", ".json")) or _YAML.search(text[:10_000]):
        return _yaml_waypoints(parse_yaml(text, path), units)
    others = [c for c in (*_POSE, _ROTATION_VECTOR, _TIME) if c.name not in units.joint_names]
    wanted = (*others, *_joint_columns(units))
    table = read_table(text, path, wanted, units.joint_names, units.degrees)
    joints = table.group(units.joint_names)
    if joints is None:
        return _poses_of(table, f"{', '.join(units.joint_names)}, or ")
    return Waypoints(_places(table), joints, times=table.columns.get(_TIME.name))


def _joint_columns(units: Units) -> list[Column]:
    return [
        Column(name, Quantity.ANGLE if turns else Quantity.LENGTH, (f"q{number}", f"j{number}"))
        for number, (name, turns) in enumerate(zip(units.joint_names, units.turns), 1)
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
            poses[i] = _pose(xyz[i], *(None if a is None else a[i] for a in (rpy, quaternion)))
        except InputError as error:
            raise table.error(line, str(error)) from None
    times = table.columns.get(_TIME.name)
    return Waypoints(_places(table), poses, oriented, times, table.names)


def _pose(xyz: Array, rpy: Array | None, quaternion: Array | None) -> Array:
    if quaternion is None:
        return lie.pose(xyz, rpy=rpy)
    pose = lie.pose(xyz, quaternion=quaternion)
    if rpy is not None and np.abs(pose - lie.pose(xyz, rpy=rpy)).max() > _SAME_ROTATION:
        raise InputError("roll, pitch and yaw disagree with the quaternion; keep one of them")
    return pose


def _yaml_waypoints(content: Value, units: Units) -> Waypoints:
    """A list of waypoints, bare or under `waypoints`; or a JointTrajectory's `points`."""
    keys = {"waypoints": content} if content.is_list else content.mapping(_FILE_KEYS)
    if ("waypoints" in keys) == ("points" in keys):
        raise content.error("needs one of the keys 'waypoints' and 'points'")
    listed = keys.get("waypoints") or keys["points"]
    entries = listed.items()
    if not entries:
        raise listed.error("is empty")
    order = _joint_order(keys.get("joint_names"), units.joint_names)
    allowed = (*_POINT_KEYS, *units.joint_names, *_IGNORED_POINT_KEYS)
    fields = [{"positions": e} if e.is_list else e.mapping(allowed) for e in entries]
    for entry, given in zip(entries, fields):
        if _form(given) != _form(fields[0]):
            raise entry.error("must have the same keys as the first waypoint")
    places = [entry.place for entry in entries]
    times = _yaml_times(keys.get("times"), fields)
    if "xyz" not in fields[0]:
        joints = [_yaml_joints(*pair, order, units.joint_names) for pair in zip(entries, fields)]
        return Waypoints(places, np.array(joints) * units.joint_factors, times=times)
    poses = [_yaml_pose(entry, given, units) for entry, given in zip(entries, fields)]
    return Waypoints(places, np.array(poses), bool({"rpy", "quaternion"} & {*fields[0]}), times)


def _form(given: dict[str, Value]) -> tuple[bool, ...]:
    groups = ({"xyz"}, {"rpy", "quaternion"}, {"time", "time_from_start"})
    return tuple(group.isdisjoint(given) for group in groups)


def _joint_order(listed: Value | None, names: list[str]) -> list[int]:
    """Where each of the arm's joints stands in the file's lists."""
    given = names if listed is None else [item.text() for item in listed.items()]
    if listed is not None and sorted(given) != sorted(names):
        unknown = [unknown_name("joint", name, names) for name in given if name not in names]
        raise listed.error(unknown[0] if unknown else f"must name each of {', '.join(names)} once")
    return [given.index(name) for name in names]


def _yaml_joints(
    entry: Value, given: dict[str, Value], order: list[int], names: list[str]
) -> list[float]:
    if "positions" in given:
        values = given["positions"].numbers(len(names))
        return [values[index] for index in order]
    entry.mapping(required=names)
    return [given[name].number() for name in names]


def _yaml_pose(entry: Value, given: dict[str, Value], units: Units) -> Array:
    rpy = np.array(given["rpy"].numbers(3)) * units.angle_factor if "rpy" in given else None
    quaternion = np.array(given["quaternion"].numbers(4)) if "quaternion" in given else None
    xyz = np.array(given["xyz"].numbers(3))
    try:
        return _pose(xyz, rpy, quaternion)
    except InputError as error:
        raise entry.error(str(error)) from None


def _yaml_times(listed: Value | None, fields: list[dict[str, Value]]) -> Array | None:
    times = [given.get("time") or given.get("time_from_start") for given in fields]
    if listed is not None and times[0] is not None:
        raise listed.error("are also given in the waypoints; keep one")
    if listed is not None:
        return np.array(listed.numbers(len(fields)))
    return None if times[0] is None else np.array([_seconds(time) for time in times if time])


def _seconds(time: Value) -> float:
    if not time.is_mapping:
        return time.number()
    parts = time.mapping(("sec", "nanosec"))
    return sum(part.number() / (1 if name == "sec" else 1e9) for name, part in parts.items())
