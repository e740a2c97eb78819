"""The file formats, and the choice of one for a file."""

import re
from importlib import import_module
from pathlib import Path
from typing import Protocol

from robotic_arm_ik.base.text_files import read_text
from robotic_arm_ik.formats import SUFFIXES
from robotic_arm_ik.formats.tables.reader import MAX_CSV_BYTES
from robotic_arm_ik.formats.trajectory_export import TrajectoryExport
from robotic_arm_ik.formats.units import Units
from robotic_arm_ik.formats.waypoints import Waypoints

_YAML = re.compile(r'^(\{?\s*"?(joint_names|waypoints|points)"?\s*:|- +[\[{a-z-]|\[\s*\[)', re.M)


class FileFormat(Protocol):
    """What each `<name>_format.py` defines."""

    def parse_waypoints(self, text: str, source: str, units: Units) -> Waypoints: ...

    def format_trajectory(self, export: TrajectoryExport) -> str: ...


def file_format(path: str, name: str | None = None) -> FileFormat:
    """The format called `name`, or else the one for the path's suffix, or else CSV."""
    name = name or SUFFIXES.get(Path(path).suffix.lower(), "csv")
    return import_module(f"robotic_arm_ik.formats.{name}_format")


def read_waypoints(path: str, units: Units) -> Waypoints:
    """Reads a file in any format. YAML is recognised by its content, whatever the file's name."""
    text = read_text(path, MAX_CSV_BYTES)
    chosen = file_format(path, "yaml" if _YAML.search(text[:10_000]) else None)
    return chosen.parse_waypoints(text, path, units)
