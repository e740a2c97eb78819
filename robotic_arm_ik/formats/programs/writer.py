"""Writes a program as text that names no file, so that it can go on a topic."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from inspect import Parameter, signature
from typing import Any

import numpy as np
import yaml

from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.text_files import FilePath, read_text
from robotic_arm_ik.base.yaml_files import MAX_YAML_BYTES, Value, parse_yaml
from robotic_arm_ik.collision.geometry.shapes import Shape
from robotic_arm_ik.collision.shape_entries import pose_entry, shape_entry
from robotic_arm_ik.formats.programs.poses import KnownNames
from robotic_arm_ik.formats.programs.reader import Header, read_sections, shapes_near
from robotic_arm_ik.formats.programs.schema import VERSION, main_field, option_keys
from robotic_arm_ik.model.payload import Payload
from robotic_arm_ik.planning.constraints.tool import KeepAxis, StayInside
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.program import Program, as_program, step_key
from robotic_arm_ik.programs.scene_edits import Add, Allow
from robotic_arm_ik.programs.steps import Step

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_LINE_END = re.compile("\r\n|[\n\r\x85\u2028\u2029]")  # as YAML counts lines
_ANCHOR = re.compile(r"&\S+")


def format_program(
    program: Program | Sequence[Step], frame: str = "", joint_names: Sequence[str] = ()
) -> str:
    """Write steps as the text of a program file. Orientations are kept to within rounding.

    Args:
        program: The program, or a list of steps.
        frame: The frame in which the steps' poses are given, if that is not the arm's base.
        joint_names: The joints of the joint goals. With them, those goals are written by name.

    Returns:
        The YAML, with one line for each step. Meshes are given by their vertices.

    Raises:
        InputError: A step is not valid, or has a goal or a constraint of your own class.

    Example:
        >>> from robotic_arm_ik.programs import Grip
        >>> print(format_program([Grip(0.02, effort=5)]))
        version: 1
        steps:
          - {grip: 0.02, effort: 5.0}
    """
    lines = [
        f"version: {VERSION}",
        *([f"frame: {_flow([frame])[1:-1]}"] if frame else []),
        "steps:",
    ]
    lines += [f"  - {_flow(_step_entry(step, joint_names))}" for step in as_program(program).steps]
    return "\n".join(lines) + "\n"


def program_text(path: FilePath) -> str:
    """Read a program file as text for the `program` topic. Each step stays on its line.

    Args:
        path: The file.

    Returns:
        Its text, in which each mesh file is replaced by the mesh's vertices and triangles.

    Raises:
        FileError: The file has a mistake that shows without the arm. The message gives the line.
    """
    text, shapes = read_text(path, MAX_YAML_BYTES), shapes_near(path)
    read_sections(parse_yaml(text, str(path)), shapes, KnownNames(lambda _: np.eye(4), None, ()))
    starts = _line_starts(text)
    spans = {_span(value, starts): shape for value, shape in shapes.from_files}
    for (start, end), shape in sorted(spans.items(), reverse=True):
        old = text[start:end]
        anchor = found.group() + " " if (found := _ANCHOR.match(old)) else ""
        # A value of several lines ends where the next key begins, which must keep its column.
        rest = "\n" * old.count("\n") + old[len(old.rstrip(" ")) :]
        text = text[:start] + anchor + json.dumps(*shape_entry(shape).values()) + rest + text[end:]
    parse_yaml(text, f"{path}, with its meshes")
    return text


def with_header(text: str, header: Header) -> str:
    """Add the keys of a message to a program's text, and leave each step on its line."""
    root = parse_yaml(text, "program")
    start, end = _span(root, _line_starts(text))
    entries = f"stamp: {list(header.stamp)}", f"plan_only: {json.dumps(header.plan_only)}"
    if root.node.flow_style:
        start = text.index("{", start) + 1
        return f"{text[:start]}{', '.join(entries)}, {text[start:]}"
    lines = "".join(f"\n{' ' * root.node.start_mark.column}{entry}" for entry in entries)
    return f"{text[:end]}{lines}\n{text[end:]}"


def _line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in _LINE_END.finditer(text)), len(text)]


def _span(value: Value, line_starts: Sequence[int]) -> tuple[int, int]:
    """Where a value starts and ends in its text."""
    first, last = value.node.start_mark, value.node.end_mark
    return line_starts[first.line] + first.column, line_starts[last.line] + last.column


def _flow(entry: Any) -> str:
    options: dict[str, Any] = {"sort_keys": False, "width": 2**30, "allow_unicode": True}
    return str(yaml.dump(entry, Dumper=_DUMPER, default_flow_style=True, **options)).rstrip("\n")


def _step_entry(step: Step, joint_names: Sequence[str]) -> dict[str, Any]:
    kind = type(step)
    main = _plain(getattr(step, main_field(kind)))
    if isinstance(step, Allow) and step.second is not None:
        main = [main, _plain(step.second)]
    if joint_names and isinstance(main, list) and isinstance(main[0], float):
        values = as_array(main, "goal", (len(joint_names),)).tolist()
        main = {"joints": dict(zip(map(str, joint_names), values))}
    options = _changed(step, option_keys(kind))
    if isinstance(step, Add):
        options = options.pop("shape") | options.pop("pose") | options
    return {step_key(kind): main, **options}


def _changed(item: Any, keys: Iterable[str]) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    defaults, values = _defaults(item.__class__), {key: _plain(getattr(item, key)) for key in keys}
    return {key: value for key, value in values.items() if value != defaults.get(key, ...)}


@cache
def _defaults(kind: type) -> dict[str, Any]:
    parameters = signature(kind).parameters.values()
    return {p.name: _plain(p.default) for p in parameters if p.default is not Parameter.empty}


def _plain(value: Any) -> Any:
    """A field's value as lists, mappings, numbers and text."""
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, np.ndarray) and value.ndim < 3:
        return value.tolist() if value.ndim == 1 else pose_entry(value)
    if isinstance(value, tuple | np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, Shape):
        return shape_entry(value)
    if isinstance(value, Payload):
        given = {key: getattr(value, key) for key in ("centre", "inertia")}
        parts = {key: part.tolist() for key, part in given.items() if part.any()}
        return {"mass": value.mass, **parts} if parts else value.mass
    if isinstance(value, Grasp):
        options = _changed(value, vars(value))
        return options.pop("pose", {}) | options
    if isinstance(value, KeepAxis):
        return {"keep_axis": _changed(value, vars(value))}
    if isinstance(value, StayInside):
        return {"stay_inside": shape_entry(value.shape) | pose_entry(value.pose)}
    raise InputError(f"{value!r:.60} cannot be written as text")
