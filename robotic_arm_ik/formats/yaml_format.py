"""YAML: a list of waypoints, or a trajectory_msgs/JointTrajectory message."""

import numpy as np
import yaml

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.yaml_files import Value, parse_yaml
from robotic_arm_ik.formats.trajectory_export import STATE_FIELDS, TrajectoryExport
from robotic_arm_ik.formats.units import Units
from robotic_arm_ik.formats.waypoints import Waypoints, waypoint_pose
from robotic_arm_ik.trajectory.points import controller_points

_FILE_KEYS = ("joint_names", "waypoints", "points", "times", "header")
_POINT_KEYS = ("positions", "xyz", "rpy", "quaternion", "time", "time_from_start", "name")
_IGNORED_POINT_KEYS = ("velocities", "accelerations", "effort")
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def parse_waypoints(text: str, source: str, units: Units) -> Waypoints:
    """A list of waypoints, bare or under `waypoints`; or a JointTrajectory's `points`."""
    content = parse_yaml(text, source)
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
        if _key_kinds(given) != _key_kinds(fields[0]):
            raise entry.error("must have the same keys as the first waypoint")
    places = [entry.place for entry in entries]
    times = _read_times(keys.get("times"), fields)
    if "xyz" not in fields[0]:
        joints = [_read_joints(*pair, order, units.joint_names) for pair in zip(entries, fields)]
        return Waypoints(places, np.array(joints) * units.joint_factors, times=times)
    poses = [_read_pose(entry, given, units) for entry, given in zip(entries, fields)]
    return Waypoints(places, np.array(poses), bool({"rpy", "quaternion"} & {*fields[0]}), times)


def format_trajectory(export: TrajectoryExport) -> str:
    """The few points whose interpolation by the controller keeps the path and the limits."""
    times, *states = controller_points(export.trajectory, export.limits)
    points = []
    for index, time in enumerate(times.tolist()):
        point = {n: s[index].tolist() for n, s in zip(STATE_FIELDS, states) if s is not None}
        seconds, nanoseconds = divmod(round(time * 1e9), 10**9)
        points.append({**point, "time_from_start": {"sec": seconds, "nanosec": nanoseconds}})
    message = {"joint_names": export.units.joint_names, "points": points}
    return yaml.dump(message, Dumper=_DUMPER, default_flow_style=None, sort_keys=False, width=10**6)


def _key_kinds(given: dict[str, Value]) -> tuple[bool, ...]:
    groups = ({"xyz"}, {"rpy", "quaternion"}, {"time", "time_from_start"})
    return tuple(group.isdisjoint(given) for group in groups)


def _joint_order(listed: Value | None, names: list[str]) -> list[int]:
    """Where each of the arm's joints stands in the file's lists."""
    given = names if listed is None else [item.text() for item in listed.items()]
    if listed is not None and sorted(given) != sorted(names):
        unknown = [unknown_name("joint", name, names) for name in given if name not in names]
        raise listed.error(unknown[0] if unknown else f"must name each of {', '.join(names)} once")
    return [given.index(name) for name in names]


def _read_joints(
    entry: Value, given: dict[str, Value], order: list[int], names: list[str]
) -> list[float]:
    if "positions" in given:
        values = given["positions"].numbers(len(names))
        return [values[index] for index in order]
    entry.mapping(required=names)
    return [given[name].number() for name in names]


def _read_pose(entry: Value, given: dict[str, Value], units: Units) -> Array:
    rpy = np.array(given["rpy"].numbers(3)) * units.angle_factor if "rpy" in given else None
    quaternion = np.array(given["quaternion"].numbers(4)) if "quaternion" in given else None
    xyz = np.array(given["xyz"].numbers(3))
    try:
        return waypoint_pose(xyz, rpy, quaternion)
    except InputError as error:
        raise entry.error(str(error)) from None


def _read_times(listed: Value | None, fields: list[dict[str, Value]]) -> Array | None:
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
