"""Changes a robot's limits: by MoveIt's joint_limits.yaml, or to the URDF's soft limits."""

import math
import re
from dataclasses import replace

from robotic_arm_ik.base.errors import spelling_hint
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.yaml_files import Value, read_yaml
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.parsers.urdf_joints import RATES, with_rates
from robotic_arm_ik.model.parsers.urdf_warnings import looks_like_degrees
from robotic_arm_ik.model.robot import Robot

_FILE_KEYS = (
    "joint_limits",
    "cartesian_limits",
    "default_velocity_scaling_factor",
    "default_acceleration_scaling_factor",
)
_JOINT_KEYS = (
    *(f"has_{name}_limits" for name in ("position", *RATES, "effort", "soft")),
    *(f"max_{name}" for name in ("position", *RATES, "effort")),
    "min_position",
    "angle_wraparound",
    "k_position",
    "k_velocity",
    "soft_lower_limit",
    "soft_upper_limit",
)
_NO_LIMIT = (".inf", "+.inf", "-.inf", ".nan")
_ROUNDING = 1e-3  # rad or m, by which two files may differ about one limit
_DEGREES_RATIO = 20  # a rate this many times the URDF's was probably written in degrees


def with_soft_limits(robot: Robot) -> Robot:
    """The robot with each joint bounded by its <safety_controller> too, as in MoveIt."""
    joints, notes = dict(robot.joints), list(robot.notes)
    for name, joint in robot.joints.items():
        lower, upper = max(joint.lower, joint.soft_lower), min(joint.upper, joint.soft_upper)
        if (lower, upper) == (joint.lower, joint.upper):
            continue
        problem = f"{joint.place}: joint {name!r}: <safety_controller> leaves it no room to move"
        if lower > upper:
            joints[name] = replace(joint, fault=problem)
        elif math.isfinite(upper - lower):
            joints[name] = _with_range(joint, lower, upper)
            if lower == upper:
                notes.append(f"{problem}; a soft limit that is left out counts as 0")
    return replace(robot, joints=joints, notes=tuple(notes))


def with_limits_file(robot: Robot, path: FilePath) -> Robot:
    """The robot with the file's limits. They replace the URDF's, but positions only narrow."""
    joints, notes = dict(robot.joints), list(robot.notes)
    for name, entry in _joint_entries(read_yaml(path), notes).items():
        if (name := without_variables(name)) not in joints:
            hint = spelling_hint(name, robot.drivers)
            notes.append(entry.note(f"is ignored: the robot has no such joint{hint}"))
        elif joints[name].moves:
            reader = _JointReader(entry, notes)
            joints[name] = reader.apply_rates(reader.apply_positions(joints[name]))
            joints[name] = reader.apply_effort(joints[name])
    return replace(robot, joints=joints, notes=tuple(notes))


def without_variables(name: str) -> str:
    """A name without the `$(var prefix)` of a launch file, which is usually empty."""
    return re.sub(r"\$\(var [^)]*\)", "", name)


def _joint_entries(content: Value, notes: list[str]) -> dict[str, Value]:
    """The entries of `joint_limits`, also from inside a ROS parameter file."""
    nodes = (_peek(node).get("ros__parameters") for node in _peek(content).values())
    for parameters in filter(None, nodes):
        if _peek(parameters).keys() & {"joint_limits", "robot_description_planning"}:
            content = parameters
    for wrapper in ("/**", "ros__parameters", "robot_description_planning"):
        content = _peek(content).get(wrapper, content)
    if "joint_limits" not in _peek(content):
        # Only a file of MoveIt's other settings may have none; any other is the wrong file.
        content.mapping(_FILE_KEYS)
        notes.append(content.note("has no joint_limits, so it changes nothing"))
        return {}
    return content.mapping(_FILE_KEYS, notes=notes)["joint_limits"].mapping(notes=notes)


def _peek(value: Value) -> dict[str, Value]:
    """The entries, if the value has any, without an error or a note."""
    return value.mapping(notes=[]) if value.is_mapping else {}


def _with_range(joint: Joint, lower: float, upper: float) -> Joint:
    kind = "revolute" if joint.kind == "continuous" else joint.kind
    return replace(joint, kind=kind, lower=lower, upper=upper)


class _JointReader:
    """One joint's entry. What cannot be used is noted, and the URDF's value stays."""

    def __init__(self, entry: Value, notes: list[str]) -> None:
        self.entry, self.notes = entry, notes
        self.values = entry.mapping(_JOINT_KEYS, notes=notes)
        if "has_soft_limits" in self.values and self.values["has_soft_limits"].flag():
            self._note("has_soft_limits", "is ignored, as in MoveIt; use min_ and max_position")

    def apply_positions(self, joint: Joint) -> Joint:
        given = self._limit("min_position"), self._limit("max_position")
        lower = joint.lower if given[0] is None else given[0]
        upper = joint.upper if given[1] is None else given[1]
        if given == (None, None):
            for key in sorted({"min_position", "max_position"} & self.values.keys()):
                is_placeholder = not self.values[key].text().strip("-0.")
                if self._is_off(key) and not is_placeholder:
                    self._note(key, "is ignored, since has_position_limits is false")
            return joint
        key = "min_position" if given[1] is None else "max_position"
        if math.isinf(upper - lower):
            self._note(key, f"is ignored: {joint.name!r} needs both min_ and max_position")
            return joint
        narrowed = max(lower, joint.lower), min(upper, joint.upper)
        if narrowed[0] > narrowed[1]:
            room = f"from {narrowed[0]:g} up to {narrowed[1]:g}"
            raise self.entry.error(f"leaves no room: {room}, with the URDF's limits")
        is_wider = max(narrowed[0] - lower, upper - narrowed[1]) > _ROUNDING
        in_degrees = joint.kind != "prismatic" and looks_like_degrees(lower, upper)
        if is_wider or (in_degrees and joint.kind == "continuous"):
            problem = "looks like degrees (tag it with !degrees)" if in_degrees else "is too wide"
            self.notes.append(
                self.entry.note(
                    f"the range {lower:g} to {upper:g} {problem}; it can only narrow the URDF's, "
                    f"so {narrowed[0]:g} to {narrowed[1]:g} is used"
                )
            )
        return _with_range(joint, *narrowed)

    def apply_rates(self, joint: Joint) -> Joint:
        rates = {name: getattr(joint, name) for name in RATES}
        for name in RATES:
            key = f"max_{name}"
            if (rate := self._limit(key)) is None:
                continue
            rate = abs(rate) if name == "deceleration" else rate  # Pilz writes it as negative
            if rate <= 0:
                self._note(key, f"is ignored for {joint.name!r}: it must be above 0")
                continue
            if joint.kind != "prismatic" and rate > max(10, _DEGREES_RATIO * rates[name]):
                self._note(
                    key, f"is {rate:g} for the URDF's {rates[name]:g}, which looks like degrees"
                )
            rates[name] = rate
        return with_rates(joint, rates)

    def apply_effort(self, joint: Joint) -> Joint:
        effort = self._limit("max_effort")
        return replace(joint, effort=abs(effort)) if effort else joint  # 0 is none, as in a URDF

    def _limit(self, key: str) -> float | None:
        """The value of a min_ or max_ key, unless it is missing or switched off."""
        switch = f"has_{key[4:]}_limits"
        if self._is_off(key):
            return None
        if key not in self.values:
            if switch in self.values:
                self._note(switch, f"is true, but {self.entry.name!r} has no {key}")
            return None
        return None if self.values[key].text().lower() in _NO_LIMIT else self.values[key].number()

    def _is_off(self, key: str) -> bool:
        switch = self.values.get(f"has_{key[4:]}_limits")
        return switch is not None and not switch.flag()

    def _note(self, key: str, problem: str) -> None:
        self.notes.append(self.values[key].note(problem))
