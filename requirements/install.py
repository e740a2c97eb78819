"""Puts into .venv what a make target needs: `python3 requirements/install.py demo`."""

from __future__ import annotations

import argparse
import fcntl
import importlib.util
import os
import platform
import subprocess
import sys
from contextlib import nullcontext
from typing import NamedTuple

from environment import PINNED, VENV, Environment, in_background, listed, project, run


class Needs(NamedTuple):
    extras: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
    nodes: bool = True
    moveit: bool = False
    kernels: tuple[str, ...] = ("planning", "detours", "trajectories", "collisions")


NEEDS = {
    "demo": Needs(),
    "view": Needs(("mesh", "view"), nodes=False),
    "test": Needs(("mesh", "view", "test"), ("lint",), moveit=True),
    "docs": Needs(lists=("docs",), nodes=False, kernels=()),
    "bench": Needs(("mesh", "test"), ("peers",), moveit=True),
}


def has_ros_wheels() -> bool:
    """Whether there are wheels of ROS 2 for this system and processor."""
    libc, version = platform.libc_ver()
    modern_glibc = libc == "glibc" and [int(part) for part in version.split(".")] >= [2, 28]
    return modern_glibc and platform.machine() == "x86_64"


def ros_source() -> str:
    """Where ROS 2 comes from on this machine: `sourced`, `wheels` or `none`."""
    if os.environ.get("AMENT_PREFIX_PATH") and importlib.util.find_spec("rclpy"):
        return "sourced"
    return "wheels" if has_ros_wheels() and sys.version_info < (3, 14) else "none"


def require_suitable_python(ros: str) -> None:
    if sys.version_info < (3, 10):  # noqa: UP036 (this script meets any Python)
        raise SystemExit("Python 3.10 or later is needed: name one, as in make PYTHON=python3.12")
    if ros == "sourced" and subprocess.call([sys.executable, "-c", "import rclpy.node"]):
        raise SystemExit(
            f"{sys.executable} cannot import the sourced ROS 2: name the Python that it was "
            "built for, as in make PYTHON=/usr/bin/python3"
        )


def install_mplib() -> None:
    """It needs NumPy 1, and so an environment of its own. It has wheels only for these Pythons."""
    if sys.platform == "linux" and platform.machine() == "x86_64" and sys.version_info < (3, 13):
        Environment(VENV / "mplib", sys.executable).install("mplib", "mplib==0.2.1")


def install(target: str) -> None:
    needs, ros = NEEDS[target], ros_source()
    require_suitable_python(ros)
    environment = Environment(VENV, sys.executable, system_packages=ros == "sourced")
    extras = (*needs.extras, "ros") if needs.nodes and ros == "wheels" else needs.extras
    is_new = environment.install("the package", PINNED, *project())
    # Downloading and generating messages leave time on the cores for compiling kernels.
    compiling = (environment.python, "-m", "robotic_arm_ik.precompile", *needs.kernels)
    with in_background(*compiling) if is_new and needs.kernels else nullcontext():
        environment.install(
            f"what `make {target}` needs", PINNED, *project(*extras), *listed(*needs.lists)
        )
        install_the_rest(target, environment, ros)


def install_the_rest(target: str, environment: Environment, ros: str) -> None:
    needs = NEEDS[target]
    if target == "bench" and os.environ.get("ROBOTIC_ARM_IK_PLANNING_PROBLEMS"):
        install_mplib()
    if needs.nodes and ros == "none":
        print(
            "==> Going on without the ROS 2 nodes: no ROS 2 is sourced, and its wheels are for "
            "x86-64 Linux with Python 3.10 to 3.13"
        )
    elif needs.nodes:
        options = ["--moveit"] if needs.moveit else []
        run(environment.python, "-m", "robotic_arm_ik", "setup-ros", *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", choices=NEEDS, default="test")
    parser.add_argument("--ros-source", action="store_true", help=ros_source.__doc__)
    arguments = parser.parse_args()
    if arguments.ros_source:
        print(ros_source())
        return
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a second make waits for the first
        install(arguments.target)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        raise SystemExit("Interrupted. Run it again to finish.") from None
