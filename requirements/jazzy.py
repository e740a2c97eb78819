"""Follows the README's ROS route as on Ubuntu 24.04 with Jazzy, up to the tests."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from pathlib import Path

from environment import ROOT, VENV, Environment, listed, run

FOLDER = VENV / "platforms" / "jazzy"
TESTS = (
    "test/ros/nodes/test_scenarios.py",
    "test/ros/runtime",
    "test/ros/conversions",
    "test/collision/test_files.py",
)
_LIBRARY = "lib/python3.12"


def install(interpreter: str) -> None:
    """Install what apt and rosdep would."""
    environment = Environment(FOLDER, interpreter)
    environment.install("Jazzy, and the libraries of Ubuntu 24.04", *listed("jazzy"))
    run(environment.python, "-m", "robotic_arm_ik", "setup-ros", "--moveit")


def follow_the_route(interpreter: str) -> Path:
    """Build, source and set up as a new user. Return the Python, whose variables are now set."""
    home = FOLDER / "home"
    shutil.rmtree(home, ignore_errors=True)
    python = _system_python(interpreter, home / "usr")
    packages = FOLDER / _LIBRARY / "site-packages"
    libraries = [FOLDER / "lib", *packages.glob("ros_*.libs")]
    os.environ.update(
        AMENT_PREFIX_PATH=str(FOLDER),
        COLCON_HOME=str(home / "colcon"),
        LD_LIBRARY_PATH=os.pathsep.join(map(str, libraries)),
        PYTHONPATH=str(packages),
        ROBOTIC_ARM_IK_REQUIRE_ROS="1",
        ROS_DISTRO="jazzy",
        XDG_DATA_HOME=str(home / "data"),
    )
    _expect_refusal("externally-managed", python, "-m", "pip", "install", "--no-index", "numba")
    # With links, the tests find the kernels that `setup` compiles.
    options = ["--symlink-install", "--paths", ROOT, "--event-handlers", "console_direct-"]
    build = [python, "-m", "colcon", "build", *options]
    subprocess.run(build, cwd=home, check=True)
    _source(home / "install" / "setup.bash", python)
    _expect_refusal("run `robotic-arm-ik setup`", "robotic-arm-ik", "inspect", "desk_arm")
    run("robotic-arm-ik", "setup")
    return python


def _system_python(interpreter: str, prefix: Path) -> Path:
    """A Python that is no virtual environment, and that pip may not install into."""
    code = "import sys, sysconfig; print(sys.executable, sysconfig.get_path('stdlib'), sep='\\n')"
    executable, standard = subprocess.check_output(
        [interpreter, "-c", code], text=True
    ).splitlines()
    for folder in ("bin", _LIBRARY):
        (prefix / folder).mkdir(parents=True)
    (prefix / _LIBRARY / "EXTERNALLY-MANAGED").write_text("[externally-managed]\n")
    for entry in Path(standard).iterdir():
        if entry.name not in ("site-packages", "EXTERNALLY-MANAGED"):
            (prefix / _LIBRARY / entry.name).symlink_to(entry)
    return Path(shutil.copy(executable, prefix / "bin" / "python3"))  # a link would lead back


def _source(script: Path, python: Path) -> None:
    code = "import json, os; print(json.dumps(dict(os.environ)))"
    command = ["bash", "-c", 'source "$0" && "$1" -c "$2"', script, python, code]
    os.environ.update(json.loads(subprocess.check_output(command)))


def _expect_refusal(words: str, *command: str | Path) -> None:
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode == 0 or words not in finished.stderr:
        raise SystemExit(f"{command} should have failed with {words!r}:\n{finished.stderr}")
