"""Reads MoveIt's joint_limits.yaml."""

import math
from dataclasses import replace

from robotic_arm_ik.base.errors import unknown_name
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.yaml_files import Value, read_yaml
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.robot import Robot

_RATES = ("velocity", "acceleration", "deceleration", "jerk")
_WRAPPERS = ("/**", "ros__parameters", "robot_description_planning")
_FILE_KEYS = (
    "joint_limits",
    "cartesian_limits",
    "default_velocity_scaling_factor",
    "default_acceleration_scaling_factor",
)
_JOINT_KEYS = (
    *(f"has_{name}_limits" for name in ("position", *_RATES, "effort", "soft")),
    *(f"max_{name}" for name in ("position", *_RATES, "effort")),
    "min_position",
    "angle_wraparound",
    "k_position",
    "k_velocity",
    "soft_lower_limit",
    "soft_upper_limit",
)


def with_limits_file(robot: Robot, path: FilePath) -> Robot:
    """The robot with the file's limits. Rates replace the URDF's; positions only narrow them."""
    content = read_yaml(path)
    for wrapper in _WRAPPERS:
        content = content.mapping().get(wrapper, content)
    joints = dict(robot.joints)
    entries = content.mapping(_FILE_KEYS, required=["joint_limits"])["joint_limits"].mapping()
    for name, entry in entries.items():
        if name not in joints:
            raise entry.error(unknown_name("joint", name, robot.drivers))
        joints[name] = _limited(joints[name], entry)
    return replace(robot, joints=joints)


def _limited(joint: Joint, entry: Value) -> Joint:
    values = entry.mapping(_JOINT_KEYS)

    def limit(key: str, otherwise: float) -> float:
        switch = values.get(f"has_{key[4:]}_limits")
        if switch is not None and not switch.flag():
            return otherwise
        if switch is not None and key not in values:
            raise switch.error(f"is true, so {joint.name!r} needs {key}")
        return values[key].number() if key in values else otherwise

    lower = max(joint.lower, limit("min_position", -math.inf))
    upper = min(joint.upper, limit("max_position", math.inf))
    if lower > upper:
        raise entry.error(f"leaves no room: from {lower:g} up to {upper:g}, with the URDF's limits")
    if math.isinf(lower) != math.isinf(upper):
        raise entry.error("has no limits in the URDF, so it needs both min_ and max_position")
    if joint.kind == "continuous" and math.isfinite(lower):
        joint = replace(joint, kind="revolute")
    rates = {name: limit(f"max_{name}", getattr(joint, name, math.inf)) for name in _RATES}
    rates["deceleration"] = abs(rates["deceleration"])  # Pilz writes it as a negative number
    for name, rate in rates.items():
        if rate <= 0:
            raise entry.error(f"max_{name} must be above 0; or set has_{name}_limits to false")
    acceleration = min(rates["acceleration"], rates["deceleration"])
    joint = replace(joint, lower=lower, upper=upper)
    return replace(joint, velocity=rates["velocity"], acceleration=acceleration, jerk=rates["jerk"])
