"""When `setup-ros` builds, and what it says when it cannot."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from robotic_arm_ik import ros_setup
from robotic_arm_ik.ros_setup.generator import require_tools
from robotic_arm_ik.ros_setup.packages import MessagePackage
from robotic_arm_ik.ros_setup.workspace import SetupError


def test_dependencies_are_read_from_the_fields():
    package = MessagePackage("mine", "msg/A: |\n  std_msgs/Header header\n  B[] others\n")
    assert package.dependencies == ["std_msgs"]
    assert list(package.interfaces) == ["msg/A.msg"]


@pytest.mark.parametrize(
    ("files", "installed"),
    [
        ({}, False),
        ({"__init__.py": ""}, True),
        ({"__init__.py": "", "layout.yaml": "present"}, True),
        ({"__init__.py": "", "layout.yaml": "earlier"}, False),
    ],
    ids=["empty folder", "someone else's", "ours", "ours, outdated"],
)
def test_only_missing_or_outdated_packages_are_built(tmp_path, monkeypatch, files, installed):
    (tmp_path / "example_msgs").mkdir()
    for name, text in files.items():
        (tmp_path / "example_msgs" / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    assert MessagePackage("example_msgs", "present").is_installed() is installed


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(SetupError, match=r"a C\+\+ compiler"):
        require_tools()


def test_without_rclpy_it_says_what_to_install(tmp_path):
    # An interpreter that sees PyYAML and ros_setup/ alone.
    (tmp_path / "yaml").symlink_to(Path(yaml.__file__).parent)
    (tmp_path / "robotic_arm_ik").mkdir()
    (tmp_path / "robotic_arm_ik" / "ros_setup").symlink_to(Path(ros_setup.__file__).parent)
    script = "from robotic_arm_ik.ros_setup import main; raise SystemExit(main([]))"
    finished = subprocess.run(
        [sys.executable, "-E", "-S", "-c", script],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert finished.returncode == 2
    assert finished.stderr.count("\n") == 1
    assert "[ros] extra" in finished.stderr
