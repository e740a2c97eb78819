"""Reads and writes ROS parameter files.

We merge a user's file with the arguments ourselves. Given both, ROS can let a section under a
node's name win over an argument, whatever their order.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from robotic_arm_ik.base.errors import FileError, InputError, unknown_name
from robotic_arm_ik.base.yaml_files import Value, read_yaml
from robotic_arm_ik.ros.runtime.parameter import Parameter
from robotic_arm_ik.ros.runtime.parameters import BUILT_IN, NODES, check_spelling

_WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}
_ROS_FLAGS = {"y": "true", "yes": "true", "on": "true", "n": "false", "no": "false", "off": "false"}


@dataclass(frozen=True)
class Section:
    """The values under one name, which may hold wildcards, as `/**` does."""

    name: str
    values: Mapping[str, Any]

    def applies_to(self, full_node_name: str) -> bool:
        parts = filter(None, self.name.split("/"))
        pattern = "".join(_WILDCARDS.get(part, f"/{re.escape(part)}") for part in parts)
        return bool(re.fullmatch(pattern, full_node_name))


def read_sections(path: str) -> list[Section]:
    """The checked values that a file has for our nodes, in its order."""
    return list(_sections("", read_yaml(Path(path).expanduser())))


def _sections(name: str, section: Value) -> Iterator[Section]:
    node = name.rpartition("/")[2]
    for key, value in section.mapping().items():
        if key != "ros__parameters":
            yield from _sections(f"{name}/{key}", value)
        elif node in NODES or node in _WILDCARDS:
            yield Section(name, _values(node, value))


def _values(node: str, entries: Value) -> dict[str, Any]:
    ours = NODES.get(node) or [p for parameters in NODES.values() for p in parameters]
    declared = {parameter.name: parameter for parameter in (*ours, *BUILT_IN)}
    values = {}
    for name, entry in entries.mapping().items():
        try:
            if name in declared and not entry.node.tag.endswith(":null"):
                values[name] = _value(declared[name], entry)
            elif name not in declared and not name.startswith("qos_overrides"):
                if node in NODES:
                    raise InputError(unknown_name("key", name, declared))
                check_spelling(name)  # a wildcard also reaches other people's nodes
        except FileError:
            raise  # it names the line already
        except InputError as error:
            raise FileError(f"{entry.place}: {error}") from None
    return values


def _value(parameter: Parameter[Any], entry: Value) -> Any:
    if parameter.items and entry.is_list:
        return parameter.parse_items([item.text() for item in entry.items()])
    text = entry.text()
    return parameter.parse(_ROS_FLAGS.get(text.lower(), text) if parameter.is_switch else text)


def write_sections(path: Path, sections: Mapping[str, Mapping[str, Any]]) -> None:
    """Writes values by section name. Empty lists are left out, because ROS cannot type them."""
    filled = {
        name: {key: value for key, value in values.items() if value != []}
        for name, values in sections.items()
    }
    content = {name: {"ros__parameters": values} for name, values in filled.items() if values}
    path.write_text(yaml.dump(content, Dumper=_QuotingDumper, sort_keys=False), "utf-8")


class _QuotingDumper(yaml.SafeDumper):
    """ROS reads more bare words as numbers and flags than PyYAML knows to quote."""

    def ignore_aliases(self, data: Any) -> bool:
        return True  # ROS refuses aliases


_QuotingDumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, style='"')
)
