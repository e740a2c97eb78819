"""MoveIt's YAML files, which come bare or as ROS parameter files."""

from typing import Any

from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.yaml_files import Value, read_yaml


def read_section(path: FilePath, *wrappers: str) -> dict[str, Value]:
    """A file's entries, from inside its node's name and any of these keys."""
    content = entries(read_yaml(path))
    for node, value in content.items():
        if node.endswith(("move_group", "**")) and "ros__parameters" in entries(value):
            content = entries(entries(value)["ros__parameters"])
    for wrapper in wrappers:
        content = entries(content[wrapper]) if wrapper in content else content
    return content


def entries(value: Value | None) -> dict[str, Value]:
    """A value's entries, if it has any. Of two equal keys the last counts, as in MoveIt."""
    return value.mapping(notes=[]) if value is not None and value.is_mapping else {}


def is_empty(value: Value) -> bool:
    return bool(value.node.tag.endswith(":null"))


def flattened(content: dict[str, Value], prefix: str = "") -> dict[str, Any]:
    """The entries as ROS parameters, whose names are joined by dots."""
    values: dict[str, Any] = {}
    for key, value in content.items():
        if value.is_mapping:
            values |= flattened(entries(value), f"{prefix}{key}.")
        elif value.is_list:
            items = [_typed(item) for item in value.items()]
            if len(set(map(type, items))) == 1 and None not in items:  # ROS has no other lists
                values[prefix + key] = items
        elif not is_empty(value):
            values[prefix + key] = _typed(value)
    return values


def _typed(value: Value) -> Any:
    if value.is_list or value.is_mapping:
        return None
    kind = value.node.tag.rpartition(":")[2]
    if kind == "int" and value.text().lstrip("-").isdecimal() and len(value.text()) < 19:
        return int(value.text())
    if kind in ("float", "!degrees") and "n" not in value.text().lower():  # .inf and .nan stay text
        return value.number()
    return value.flag() if kind == "bool" else value.text()
