"""Runs the core tests on the oldest and the newest platform, and the node scenarios on Jazzy."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
from pathlib import Path

import jazzy
from environment import PINNED, VENV, Environment, listed, project, run
from install import has_ros_wheels

OLDEST = 10
JAZZY = 12
NEWEST_AT_LEAST = 13
CORE_TESTS = ("--ignore=test/view",)  # and without ROS, the tests that need it are skipped


def interpreters() -> dict[int, str]:
    """The working Python 3 interpreters on PATH and under pyenv, by minor version."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found: dict[int, str] = {}
    for folder in [*map(Path, os.get_exec_path()), *pyenv.glob("versions/*/bin")]:
        for file in folder.glob("python3.*"):
            name = re.fullmatch(r"python3\.(\d\d)", file.name)
            if name and int(name[1]) not in found:
                # pyenv has a shim for every version, but only the selected ones run.
                trial = subprocess.run([file, "-V"], capture_output=True, check=False)
                if trial.returncode == 0:
                    found[int(name[1])] = str(file)
    return found


def prepare(platform: str) -> Environment | None:
    """The platform's environment, or None, with the reason printed, if its Python is missing."""
    found = interpreters()
    minor = OLDEST if platform == "oldest" else max([NEWEST_AT_LEAST, *found])
    if minor not in found:
        print(f"==> SKIPPED the {platform} platform: no python3.{minor} on PATH or under pyenv")
        return None
    environment = Environment(VENV / "platforms" / platform, found[minor])
    if platform == "oldest":
        environment.install("Humble's libraries", *listed("oldest"))
        environment.install("the package, without Numba", "--no-deps", *project())
    else:
        environment.install("the newest libraries", PINNED, *project("mesh"), *listed("newest"))
    print(f"==> Testing the {platform} platform: Python 3.{minor}", flush=True)
    return environment


def test_jazzy(for_pytest: list[str]) -> None:
    interpreter = interpreters().get(JAZZY)
    if interpreter is None or not has_ros_wheels():
        print(f"==> SKIPPED Jazzy: it needs x86-64 Linux, and python3.{JAZZY} on PATH or in pyenv")
        return
    jazzy.install(interpreter)
    print(f"==> Testing Jazzy as on Ubuntu 24.04: Python 3.{JAZZY}", flush=True)
    run(jazzy.follow_the_route(interpreter), "-m", "pytest", *jazzy.TESTS, *for_pytest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform", choices=("oldest", "newest", "jazzy"))
    arguments, for_pytest = parser.parse_known_args()
    # These environments stand alone, even where a ROS 2 is sourced.
    for variable in ("PYTHONPATH", "AMENT_PREFIX_PATH", "ROBOTIC_ARM_IK_REQUIRE_ROS"):
        os.environ.pop(variable, None)
    if arguments.platform == "jazzy":
        test_jazzy(for_pytest)
    elif environment := prepare(arguments.platform):
        run(environment.python, "-m", "pytest", *CORE_TESTS, *for_pytest)


if __name__ == "__main__":
    main()
