"""The declared layouts give the same types on the wire as the packages that they stand for."""

import importlib
import json
import sys
from pathlib import Path

import pytest

from robotic_arm_ik.ros_setup.packages import MOVEIT_GROUPS, NODE_GROUPS, MessagePackage

# The RIHS01 hashes of the released types: moveit_msgs 2.6.0, control_msgs 5.8.0.
HASHES = json.loads(Path(__file__).with_name("type_hashes.json").read_text())
PACKAGES = [name for group in NODE_GROUPS + MOVEIT_GROUPS for name in group]


def types_of(package):
    return [name for name in HASHES if name.startswith(f"{package}/")]


@pytest.fixture(params=PACKAGES)
def generated(request):
    package = MessagePackage.declared(request.param)
    module = pytest.importorskip(package.name)
    if not package.record(Path(module.__file__).parent).exists():
        pytest.skip(f"{package.name} comes with the installed ROS 2")
    assert package.is_installed(), "the layout has changed: run setup-ros --moveit"
    return package.name


def test_every_declared_type_has_a_known_hash():
    declared = {
        f"{name}/{Path(file).with_suffix('').as_posix()}"
        for name in PACKAGES
        for file in MessagePackage.declared(name).interfaces
    }
    assert declared == set(HASHES)


def test_generated_types_have_the_released_hashes(generated):
    for name in types_of(generated):
        description = json.loads(Path(sys.prefix, "share", f"{name}.json").read_text())
        hashes = {entry["type_name"]: entry["hash_string"] for entry in description["type_hashes"]}
        assert hashes[name] == HASHES[name], name


def test_generated_types_survive_serialisation(generated):
    from rclpy.serialization import deserialize_message, serialize_message

    parts = {"srv": ("Request", "Response"), "action": ("Goal", "Result", "Feedback")}
    for name in types_of(generated):
        _, kind, short_name = name.split("/")
        interface = getattr(importlib.import_module(f"{generated}.{kind}"), short_name)
        for message in [getattr(interface, part) for part in parts.get(kind, ())] or [interface]:
            assert deserialize_message(serialize_message(message()), message) == message()
