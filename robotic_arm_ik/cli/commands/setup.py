"""Fetches the Python packages that are missing, and compiles all kernels.

Run it once after `colcon build`. It needs no root and changes no installed package: Numba, the
mesh readers, charset-normalizer and the browser view go into a folder of yours, under
$XDG_DATA_HOME/robotic_arm_ik or ~/.local/share/robotic_arm_ik, which only this package reads.
It may be interrupted, and a second run does only what is left.

robotic-arm-ik setup
ros2 run robotic_arm_ik robotic-arm-ik setup
"""

import argparse
import logging
import os
import signal
import sys
import time
from importlib import invalidate_caches
from typing import TYPE_CHECKING

from robotic_arm_ik.base.fetched_packages import append_to_path, root_folder

if TYPE_CHECKING:
    from robotic_arm_ik.ros_setup.python_packages import Group

_INCOMPLETE = 1  # exit code
_INTERRUPTED = "Interrupted. Run `robotic-arm-ik setup` again to finish."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(args: argparse.Namespace) -> int:
    from robotic_arm_ik.ros_setup.python_packages import GROUPS

    try:
        lacking = [group for group in GROUPS if not _provide(group)]
        if not {group.name for group in lacking} & {"text", "numba"}:
            _compile()
    except KeyboardInterrupt:
        print(_INTERRUPTED, file=sys.stderr)
        raise
    if lacking:
        print(f"Not ready: {', '.join(group.purpose for group in lacking)}.", file=sys.stderr)
        return _INCOMPLETE
    print("Ready.")
    return 0


def _provide(group: "Group") -> bool:
    """Fetch a group unless it works. Return whether it works afterwards."""
    from robotic_arm_ik.ros_setup.python_packages import fetch, problem_of
    from robotic_arm_ik.ros_setup.workspace import SetupError

    if not (problem := problem_of(group)):
        print(f"For {group.purpose}: all is there", flush=True)
        return True
    folder = os.path.join(root_folder(), group.name)
    print(f"For {group.purpose}: {problem}\n  fetching into {folder}", flush=True)
    try:
        fetch(group)
        if problem := problem_of(group):
            raise SetupError(f"it was fetched, but {problem}")
    except (SetupError, OSError) as error:
        print(f"  failed: {error}", file=sys.stderr)
        return False
    return True


def _compile() -> None:
    append_to_path()
    invalidate_caches()
    from robotic_arm_ik.base.jit import COMPILED

    if not COMPILED:
        print("Nothing is compiled, since NUMBA_DISABLE_JIT is set")
        return
    from robotic_arm_ik.precompile import PARTS, precompile
    from robotic_arm_ik.ros_setup.progress import reporting

    print("Compiling the kernels on all cores; the first time, this takes minutes", flush=True)
    logging.getLogger("robotic_arm_ik").setLevel(logging.ERROR)  # or it would announce that again
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _end_at_once)
    start = time.monotonic()
    with reporting("compiling"):
        for count, part in enumerate(precompile(), 1):
            print(f"  [{count}/{len(PARTS)}] {part}, {time.monotonic() - start:.0f} s", flush=True)


def _end_at_once(number: int, _: object) -> None:
    """The compiler would swallow a KeyboardInterrupt. Each finished kernel is already on disk."""
    from robotic_arm_ik.base.jit.parallel import stop_helpers

    stop_helpers()
    print(_INTERRUPTED, file=sys.stderr, flush=True)
    os._exit(128 + number)
