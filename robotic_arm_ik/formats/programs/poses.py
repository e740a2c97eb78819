"""The poses of a program file: by name or by numbers, in the base or in another frame."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_choice
from robotic_arm_ik.base.errors import InputError, spelling_hint, unknown_name
from robotic_arm_ik.base.yaml_files import Value
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.shape_entries import POSE_KEYS, located_at, read_pose
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.planning.goals.joint_goal import states_of

PLACEMENT_KEYS = (*POSE_KEYS, "frame")
ORIENTATION_KEYS = ("rpy", "quaternion")
NEEDS_ORIENTATION = "needs the tool's orientation, as in rpy: [!degrees 180, 0, 0] to point down"

_WIDEST_ANGLE = 6.3  # rad: a whole turn, rounded up

FrameFinder = Callable[[str], Array]


def local_pose(entry: Value, fields: Mapping[str, Value]) -> Array:
    """As `read_pose`, but angles that must have been meant as degrees are refused."""
    angle = max(fields["rpy"].numbers(3), key=abs) if "rpy" in fields else 0.0
    if abs(angle) > _WIDEST_ANGLE:
        problem = f"{angle:g} rad is over a whole turn; for degrees, write !degrees {angle:g}"
        raise fields["rpy"].error(problem)
    return read_pose(entry, fields)


class KnownNames(NamedTuple):
    """What a program's names may refer to, outside of it. `parse_program` describes the fields."""

    find_frame: FrameFinder | None
    states: Collection[str] | None
    joint_names: Sequence[str] | None  # if empty, any will do: the program is only being checked

    @classmethod
    def of(cls, scene: Scene, q: Array) -> "KnownNames":
        """The names of a robot without TF. Its links are frames, where they are at `q`."""
        arm = scene.arm
        links = arm.robot.link_poses({**scene.joint_positions, **dict(zip(arm.joint_names, q))})

        def find_frame(name: str) -> Array:
            return inverse(links[arm.base]) @ links[as_choice(name, "frame", links)]

        return cls(find_frame, states_of(scene.srdf, arm), arm.joint_names)


class PoseReader:
    """Gives poses in the arm's base frame."""

    def __init__(self, sections: Mapping[str, Value], known: KnownNames) -> None:
        self._find_frame, self._states, self._joint_names = known
        self._frames: dict[str, Array] = {}
        self._joints: dict[str, Array] = {}
        self._default_frame = np.eye(4)
        frames, poses = (
            sections[k].mapping() if k in sections else {} for k in ("frames", "poses")
        )
        for name in frames.keys() & poses.keys():
            raise poses[name].error("is already the name of a frame")
        self._entries = frames | poses
        for name, entry in frames.items():
            self._frames[name] = self.pose(entry)
        if "frame" in sections:
            self._default_frame = self._frame(sections["frame"])
        for name, entry in poses.items():
            if entry.is_list or (entry.is_mapping and "joints" in entry.mapping()):
                self._joints[name] = self._joint_values(entry)
            else:
                self._frames[name] = self.pose(entry)

    def placement(self, entry: Value, fields: Mapping[str, Value]) -> Array:
        """The pose that the `PLACEMENT_KEYS` among an entry's fields give."""
        frame = self._frame(fields["frame"]) if "frame" in fields else self._default_frame
        return frame @ local_pose(entry, fields)

    def pose(self, value: Value) -> Array:
        """A pose, or the name of one."""
        if value.is_mapping and value.mapping() and "joints" not in value.mapping():
            return self.placement(value, value.mapping(PLACEMENT_KEYS))
        if value.is_list or value.is_mapping or not value.text():
            raise value.error("must be a pose, as in {xyz: [0.4, 0, 0.2]}, or the name of one")
        return self._named(value, "pose")

    def poses(self, value: Value) -> Array:
        """One pose (4, 4), or a list of them (n, 4, 4)."""
        if not self._is_list_of_poses(value):
            return self.pose(value)
        return np.array([self.pose(item) for item in value.items()])

    def tool_pose(self, value: Value) -> Array:
        """A pose for the tool. One that forgets its orientation must not turn the tool over."""
        pose = self.pose(value)
        if not self._is_oriented(value):
            raise value.error(NEEDS_ORIENTATION)
        if not self._fields(value).keys() & {"xyz", "frame"}:
            raise value.error("needs the tool's position, as in xyz: [0.4, 0, 0.2]")
        return pose

    def via(self, value: Value) -> Array:
        """A pose or, if it gives no orientation of its own, a point (3,)."""
        if value.is_list:
            return (self._default_frame @ [*value.numbers(3), 1.0])[:3]
        pose = self.pose(value)
        return pose if self._fields(value).keys() & ORIENTATION_KEYS else pose[:3, 3]

    def goal(self, value: Value) -> Array | str:
        """Joint values, a pose, several poses, or the name of a pose or of an SRDF's state."""
        if self._is_list_of_poses(value):
            return np.array([self.tool_pose(item) for item in value.items()])
        if value.is_list or (value.is_mapping and "joints" in value.mapping()):
            return self._joint_values(value)
        if value.is_mapping:
            return self.tool_pose(value)
        if (name := value.text()) in self._entries:
            return self._joints[name] if name in self._joints else self.tool_pose(value)
        if not name or (self._states is not None and name not in self._states):
            names = [*self._entries, *(self._states or ())]
            raise value.error(unknown_name("pose or state", name, names))
        return name

    def _is_list_of_poses(self, value: Value) -> bool:
        items = value.items() if value.is_list else []
        return any(v.is_mapping or (not v.is_list and v.text() in self._entries) for v in items)

    def _fields(self, pose: Value) -> dict[str, Value]:
        """The fields of a pose that has been read, behind any names."""
        while not pose.is_mapping:
            pose = self._entries[pose.text()]
        return pose.mapping()

    def _is_oriented(self, pose: Value) -> bool:
        while not (fields := self._fields(pose)).keys() & ORIENTATION_KEYS:
            if "frame" not in fields or fields["frame"].text() not in self._entries:
                return "frame" in fields  # a link or a TF frame has an orientation
            pose = fields["frame"]
        return True

    def _frame(self, value: Value) -> Array:
        name = value.text()
        if name in self._entries or self._find_frame is None:
            return self._named(value, "frame")
        if name not in self._frames:
            with located_at(value):
                try:
                    self._frames[name] = self._find_frame(name)
                except ValueError as error:
                    raise InputError(f"{error}{spelling_hint(name, self._entries)}") from None
        return self._frames[name]

    def _named(self, value: Value, kind: str) -> Array:
        name = value.text()
        if name not in self._entries:
            raise value.error(unknown_name(kind, name, self._entries))
        if name in self._joints:
            raise value.error(f"{name!r} is joint values, which only move_j takes")
        if name not in self._frames:
            raise value.error(f"{name!r} must be defined before it is used here")
        return self._frames[name]

    def _joint_values(self, value: Value) -> Array:
        """A list in the chain's order or, under the key `joints`, also values by name."""
        names = self._joint_names
        value = value.mapping(["joints"])["joints"] if value.is_mapping else value
        if not value.is_mapping:
            return np.array(value.numbers(len(names) if names else None))
        if names is None:
            raise value.error("joints by name can be read only with the arm's `joint_names`")
        fields = value.mapping(names or None, names)
        return np.array([fields[name].number() for name in names or fields])
