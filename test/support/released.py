"""The released surface, as the files in test/released record it."""

import json
import pkgutil
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

FOLDER = Path(__file__).parents[1] / "released"
SURFACE = json.loads((FOLDER / "surface.json").read_text("utf-8"))
MANUAL = yaml.safe_load((FOLDER / "manual.yaml").read_text("utf-8"))


def resolve(path):
    needs = "moveit_msgs" if ".ros.moveit" in path else "control_msgs" if ".ros:" in path else None
    if needs and not (find_spec("rclpy") and find_spec(needs)):
        pytest.skip(f"needs ROS 2 with {needs}")
    return pkgutil.resolve_name(path)
