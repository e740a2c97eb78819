"""YAML read strictly: a misspelt or doubled key is an error that names the file and the line."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import yaml

from robotic_arm_ik.base.errors import FileError, spelling_hint, unknown_name
from robotic_arm_ik.base.text_files import FilePath, read_text

MAX_YAML_BYTES = 4_000_000
MAX_DEPTH = 50
MAX_VALUES = 300_000  # with aliases expanded

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULL = "tag:yaml.org,2002:null"
_UNITS = {"!degrees": math.pi / 180, "!radians": 1.0, "!millimeters": 0.001, "!meters": 1.0}
_FLAGS = yaml.SafeLoader.bool_values


@dataclass(frozen=True)
class Value:
    """A part of a YAML file. Its reader says what it must be; YAML's own guesses are not used."""

    node: Any
    source: str
    name: str

    @property
    def place(self) -> str:
        return f"{self.source}:{self.node.start_mark.line + 1}"

    def note(self, problem: str) -> str:
        return f"{self.place}: {self.name}: {problem}"

    def error(self, problem: str) -> FileError:
        return FileError(self.note(problem))

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def mapping(
        self,
        keys: Collection[str] | None = None,
        required: Collection[str] = (),
        notes: list[str] | None = None,
    ) -> dict[str, "Value"]:
        """The entries. With `keys`, any other key is an error.

        With `notes`, an unknown key is reported there and left out, and so is the first of two
        equal keys.
        """
        if not self.is_mapping and self.node.tag != _NULL:
            raise self.error("must be `key: value` lines")
        if self.node.tag in _UNITS:
            raise self.error(f"{self.node.tag} must stand before a number or a list of numbers")
        merged: dict[str, Value] = {}
        entries: dict[str, Value] = {}
        for key_node, node in self.node.value if self.is_mapping else ():
            key = Value(key_node, self.source, self.name)
            name = key.text()
            value = Value(node, self.source, name)
            if name == "<<":
                for base in value.items() if value.is_list else [value]:
                    merged = base.mapping(keys, notes=notes) | merged
            elif keys is not None and name not in keys:
                if notes is None:
                    raise key.error(unknown_name("key", name, keys))
                hint = spelling_hint(name, [k for k in keys if k.startswith(name)] or keys)
                notes.append(key.note(f"{name!r} is ignored{hint}"))
            else:
                if name in entries:
                    if notes is None:
                        raise key.error(f"{name!r} is given twice")
                    notes.append(key.note(f"{name!r} is given twice; this one is used"))
                entries[name] = value
        entries = merged | entries
        for name in required:
            if name not in entries:
                raise self.error(f"needs the key {name!r}")
        return entries

    def items(self) -> list["Value"]:
        if not self.is_list and self.node.tag != _NULL:
            raise self.error("must be a list")
        return [Value(node, self.source, self.name) for node in self.node.value if self.is_list]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("must be a single value")
        return str(self.node.value)

    def flag(self) -> bool:
        if self.text().lower() not in _FLAGS:
            raise self.error(f"must be true or false, not {self.text()!r}")
        return _FLAGS[self.text().lower()]

    def number(self) -> float:
        """A finite number. A unit's tag, as xacro has them, converts it to radians or metres."""
        try:
            number = float(self.text())
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            hint = "; use a decimal point" if "," in self.text() else ""
            raise self.error(f"must be a finite number, not {self.text()!r:.60}{hint}")
        return number * (self._unit() or 1.0)

    def numbers(self, count: int | None = None) -> list[float]:
        """A list of numbers. Its own tag is the unit of those that have none."""
        unit = self._unit() or 1.0
        numbers = [item.number() * (1.0 if item._unit() else unit) for item in self.items()]
        if count is not None and len(numbers) != count:
            raise self.error(f"must be {count} numbers, not {len(numbers)}")
        return numbers

    def _unit(self) -> float | None:
        tag = self.node.tag
        if tag.startswith("!") and tag not in _UNITS:
            raise self.error(unknown_name("unit", tag, _UNITS))
        return _UNITS.get(tag)


def read_yaml(path: FilePath) -> Value:
    return parse_yaml(read_text(path, MAX_YAML_BYTES), str(path))


def parse_yaml(text: str, path: str) -> Value:
    if len(text) > MAX_YAML_BYTES:
        raise FileError(f"{path}: is larger than the limit of {MAX_YAML_BYTES / 1e6:g} MB")
    try:
        _check_size(text, path)
        # `ros2 topic echo` ends with ---, which opens an empty document.
        roots = [root for root in yaml.compose_all(text, _LOADER) if root.tag != _NULL]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        hint = _invisible_cause(text, mark.line) if mark else ""
        raise FileError(f"{place}: is not valid YAML: {problem}{hint}") from None
    if not roots:
        raise FileError(f"{path}: is empty")
    if len(roots) > 1:
        raise Value(roots[1], path, "the file").error("has a second document; keep only one")
    return Value(roots[0], path, "the file")


def _invisible_cause(text: str, line: int) -> str:
    """The end of a message, if this line or the one before has a character that looks blank."""
    for number, content in list(enumerate(text.split("\n"), 1))[max(line - 1, 0) : line + 1]:
        for character, name in (("\t", "a tab"), ("\xa0", "a no-break space")):
            if character in content:
                return f"; line {number} has {name}, where YAML needs plain spaces"
    return ""


def _check_size(text: str, source: str) -> None:
    """Bounds depth and alias expansion before anything recurses over them."""
    count = 0
    anchored: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _LOADER):
        count += isinstance(event, yaml.NodeEvent)
        if isinstance(event, yaml.AliasEvent):
            inside_itself = any(anchor == event.anchor for anchor, _ in open_collections)
            count += MAX_VALUES if inside_itself else anchored.get(event.anchor, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, count_at_start = open_collections.pop()
            anchored[anchor] = count - count_at_start
        if len(open_collections) > MAX_DEPTH:
            raise FileError(f"{source}: is nested deeper than the limit of {MAX_DEPTH}")
        if count > MAX_VALUES:
            raise FileError(f"{source}: has more values than the limit of {MAX_VALUES}")
