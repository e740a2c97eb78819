"""Reads a program from YAML. Each error names its line."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields as fields_of
from pathlib import Path
from typing import Any, NamedTuple

from robotic_arm_ik.base.errors import unknown_name
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.yaml_files import Value, parse_yaml, read_yaml
from robotic_arm_ik.collision.shape_entries import (
    POSE_KEYS,
    SHAPE_KEYS,
    ShapeReader,
    located_at,
)
from robotic_arm_ik.formats.programs.poses import (
    NEEDS_ORIENTATION,
    ORIENTATION_KEYS,
    PLACEMENT_KEYS,
    FrameFinder,
    KnownNames,
    PoseReader,
    local_pose,
)
from robotic_arm_ik.formats.programs.schema import STEPS, VERSION, main_field, option_keys
from robotic_arm_ik.model.payload import Payload
from robotic_arm_ik.planning.constraints.tool import KeepAxis, StayInside, ToolConstraint
from robotic_arm_ik.planning.sequences.moves import MoveC
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.program import MAX_STEPS, Program
from robotic_arm_ik.programs.scene_edits import Add, Allow
from robotic_arm_ik.programs.steps import Place, Step

_SECTIONS = ("version", "frame", "frames", "poses", "steps")
_GRASP_KEYS = (*POSE_KEYS, *(each.name for each in fields_of(Grasp) if each.name != "pose"))
_REQUIRED = {MoveC: ["via"], Place: ["pose"]}


class Header(NamedTuple):
    """The keys that only a message on the `program` topic has, since a String has no header."""

    stamp: tuple[int, int] = (0, 0)  # in s and ns; the statuses of the program repeat it
    plan_only: bool = False


def read_program(
    path: FilePath,
    *,
    find_frame: FrameFinder | None = None,
    states: Collection[str] | None = None,
    joint_names: Sequence[str] | None = None,
) -> Program:
    """Read a program file.

    Args:
        path: The file. The paths of its meshes start at its folder.
        find_frame: As for `parse_program`.
        states: As for `parse_program`.
        joint_names: As for `parse_program`.

    Returns:
        The program, with all of its poses in the arm's base frame.

    Raises:
        FileError: The file has a mistake, or cannot be read. The message gives the line.
    """
    known = KnownNames(find_frame, states, joint_names)
    return read_sections(read_yaml(path), shapes_near(path), known)


def parse_program(
    text: str,
    source: str = "program",
    *,
    find_frame: FrameFinder | None = None,
    states: Collection[str] | None = None,
    joint_names: Sequence[str] | None = None,
) -> Program:
    """Read a program from text that may come from anywhere. It can name no file.

    Args:
        text: The YAML of a program file.
        source: What messages call the text, before the number of a line.
        find_frame: Gives the pose (4, 4) in the base of a frame that the program does not define,
            or raises a ValueError. It is called once for each such frame.
        states: The names of the SRDF's states. If they are given, `move_j` takes no other names
            than those and the program's own.
        joint_names: The arm's joints in order. Without them, a program cannot name its joints.

    Returns:
        The program, with all of its poses in the arm's base frame.

    Raises:
        FileError: The text has a mistake. The message gives the line.

    Example:
        >>> parse_program("{version: 1, steps: [grip: 0.02, wait: 0.5]}").steps
        (Grip(position=0.02, effort=0.0), Wait(seconds=0.5))
    """
    known = KnownNames(find_frame, states, joint_names)
    return read_sections(parse_yaml(text, source), ShapeReader(None), known, Header._fields)


def parse_header(text: str, source: str = "program") -> Header:
    """Read the header of a message alone, so that a mistake in a step can still be answered."""
    root = parse_yaml(text, source).mapping()
    seconds, nanoseconds = root["stamp"].numbers(2) if "stamp" in root else (0.0, 0.0)
    if not (0 <= seconds < 2**31 and 0 <= nanoseconds < 1e9) or seconds % 1 or nanoseconds % 1:
        raise root["stamp"].error("must be whole seconds and nanoseconds, as in [17, 500000000]")
    plan_only = "plan_only" in root and root["plan_only"].flag()
    return Header((int(seconds), int(nanoseconds)), plan_only)


def shapes_near(path: FilePath) -> ShapeReader:
    return ShapeReader(Path(path).expanduser().absolute().parent)


def read_sections(
    root: Value, shapes: ShapeReader, known: KnownNames, header_keys: Collection[str] = ()
) -> Program:
    # The version comes first, since a later one may have keys that this one lacks.
    version = root.mapping().get("version")
    if version is not None and version.number() != VERSION:
        raise version.error(f"this release reads version {VERSION}, not {version.text():.20}")
    sections = root.mapping((*_SECTIONS, *header_keys), ["steps"])
    if version is None:
        raise root.error(f"needs the line `version: {VERSION}`")
    entries = sections["steps"].items()
    if not entries:
        raise sections["steps"].error("is empty")
    if len(entries) > MAX_STEPS:
        raise entries[MAX_STEPS].error(f"has more entries than the limit of {MAX_STEPS}")
    reader = _StepReader(PoseReader(sections, known), shapes)
    steps = [reader.step(entry, number) for number, entry in enumerate(entries, 1)]
    return Program(steps, root.source, [entry.node.start_mark.line + 1 for entry in entries])


class _StepReader:
    def __init__(self, poses: PoseReader, shapes: ShapeReader) -> None:
        self._poses, self._shapes = poses, shapes
        self._readers: dict[str, Callable[[Value], Any]] = {  # any other key takes a number
            **dict.fromkeys(("name", "link", "profile"), Value.text),
            **dict.fromkeys(("detour", "upright", "allowed"), Value.flag),
            **dict.fromkeys(("axis", "direction", "approach"), lambda value: value.numbers(3)),
            "lift": lambda value: value.numbers(3) if value.is_list else value.number(),
            "touch": lambda value: [item.text() for item in _one_or_more(value)],
            "payload": _payload,
            "goal": poses.goal,
            "via": poses.via,
            "pose": poses.tool_pose,
            "grasps": lambda value: [self._grasp(item) for item in _one_or_more(value)],
            "constraints": lambda value: [self._constraint(item) for item in _one_or_more(value)],
        }

    def step(self, entry: Value, number: int) -> Step:
        entry = Value(entry.node, entry.source, f"step {number}")
        key = _kind_of(entry, STEPS, "step")
        kind, keys = STEPS[key], option_keys(STEPS[key])
        if kind is Add:
            keys = [*SHAPE_KEYS, *PLACEMENT_KEYS, *(k for k in keys if k not in ("shape", "pose"))]
        fields = entry.mapping([key, *keys], _REQUIRED.get(kind, ()))
        main = fields.pop(key)
        if kind is Allow:
            names = [item.text() for item in _one_or_more(main)]
            if len(names) not in (1, 2):
                raise main.error("must be one or two names, as in [left_finger, cup]")
            given = dict(zip(("first", "second"), names)) | self._values(fields)
        elif kind is Add:
            given = self._object(entry, fields) | {"name": main.text()}
        elif kind is Place:  # its poses are the object's, which need no orientation
            pose = self._poses.poses(fields.pop("pose"))
            given = self._values({"name": main, **fields}) | {"pose": pose}
        else:
            given = self._values({main_field(kind): main, **fields})
        with located_at(entry):
            return kind(**given)  # type: ignore[no-any-return]

    def _values(self, fields: Mapping[str, Value], skip: Collection[str] = ()) -> dict[str, Any]:
        keys = (key for key in fields if key not in skip)
        return {key: self._readers.get(key, Value.number)(fields[key]) for key in keys}

    def _object(self, entry: Value, fields: Mapping[str, Value]) -> dict[str, Any]:
        if "link" in fields and "frame" in fields:
            raise entry.error("give `link` for a held object or `frame` for an obstacle")
        pose = (local_pose if "link" in fields else self._poses.placement)(entry, fields)
        given = self._values(fields, (*SHAPE_KEYS, *PLACEMENT_KEYS))
        return given | {"shape": self._shapes.read(entry, fields), "pose": pose}

    def _grasp(self, entry: Value) -> Grasp:
        fields = entry.mapping(_GRASP_KEYS)
        if "xyz" in fields and not fields.keys() & ORIENTATION_KEYS:
            raise entry.error(NEEDS_ORIENTATION)
        pose = local_pose(entry, fields) if fields.keys() & POSE_KEYS else None
        with located_at(entry):
            return Grasp(pose, **self._values(fields, POSE_KEYS))

    def _constraint(self, entry: Value) -> ToolConstraint:
        key = _kind_of(entry, ("keep_axis", "stay_inside"), "constraint")
        value = entry.mapping([key])[key]
        with located_at(value):
            if key == "keep_axis":
                return KeepAxis(**self._values(value.mapping(("axis", "direction", "tolerance"))))
            fields = value.mapping((*SHAPE_KEYS, *PLACEMENT_KEYS))
            shape = self._shapes.read(value, fields)
            return StayInside(shape, self._poses.placement(value, fields))


def _kind_of(entry: Value, kinds: Collection[str], what: str) -> str:
    """The one key of an entry that says what it is."""
    if not entry.is_mapping or not (keys := list(entry.mapping())):
        raise entry.error(f"must be `key: value`, with one of the keys {', '.join(kinds)}")
    found = [key for key in keys if key in kinds]
    if not found:
        raise entry.error(unknown_name(what, keys[0], kinds))
    if len(found) > 1:
        raise entry.error(f"has both {found[0]} and {found[1]}; start each {what} with a dash")
    return found[0]


def _payload(value: Value) -> Payload | float:
    if not value.is_mapping:
        return value.number()
    fields = value.mapping(("mass", "centre", "inertia"), ["mass"])
    given: dict[str, Any] = {"mass": fields.pop("mass").number()}
    for key, field in fields.items():
        given[key] = [row.numbers(3) if row.is_list else row.number() for row in field.items()]
    with located_at(value):
        return Payload(**given)


def _one_or_more(value: Value) -> list[Value]:
    return value.items() if value.is_list else [value]
