"""Chooses the command, and turns whatever goes wrong into one line and an exit code."""

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from robotic_arm_ik.base.errors import InputError, unknown_name

PROGRAM = "robotic-arm-ik"
COMMANDS = {
    "demo": "move the simulated arm to a few poses",
    "inspect": "describe an arm: its chain, limits, solver and reach",
    "fk": "the tool's pose for joint values",
    "ik": "joint values for a pose",
    "plan": "a trajectory through waypoints",
    "view": "drag an arm around in the browser",
    "up": "start the ROS 2 nodes, where there is no `ros2 launch`",
    "send": "move a running arm to a pose or to joint values, or work its gripper",
    "run": "run a program file on the nodes, or check and time it with --dry-run",
    "jog": "drive a running arm from the keyboard",
    "stop": "brake a running arm, and refuse targets until `resume`",
    "resume": "let a stopped arm take targets again",
    "setup": "fetch the Python packages that are missing, and compile all kernels",
    "setup-ros": "generate the ROS 2 message packages that have no wheel",
}

BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **options)
        # Before Python 3.13, argparse takes -1e-3 and -1. for options.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a joint's name may not fit the terminal's code
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            code = _run(words or ["--help"])
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # as in `| head`; without this, Python complains again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (ValueError, OSError) as error:
        print(f"{PROGRAM}: error: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _run(words: list[str]) -> int:
    name, rest = words[0], words[1:]
    if name in ("-h", "--help", "help"):
        if rest and rest[0] in COMMANDS:
            return _run([rest[0], "--help"])
        print(_overview())
        return 0
    if name == "--version":
        print(_version())
        return 0
    if name not in COMMANDS:
        raise InputError(unknown_name("command", name, COMMANDS))
    if name == "setup-ros":
        return import_module("robotic_arm_ik.ros_setup").main(rest)
    command = import_module(f"robotic_arm_ik.cli.commands.{name}")
    parser = _Parser(prog=f"{PROGRAM} {name}", description=command.__doc__)
    command.add_arguments(parser)
    parser.usage = _usage(parser)
    return command.run(parser.parse_intermixed_args(rest))


def _usage(parser: argparse.ArgumentParser) -> str:
    """Arguments before options: after --seed 0 0 0, an ARM would be taken for one more value."""
    forms: dict[object, str] = {"?": "[{}]", "*": "[{} ...]"}
    arguments = (
        forms.get(action.nargs, "{}").format(action.metavar or action.dest)
        for action in parser._actions
        if not action.option_strings
    )
    return " ".join(("%(prog)s", *arguments, "[options]"))


def _overview() -> str:
    commands = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    return (
        f"usage: {PROGRAM} COMMAND [options]\n\n"
        "Moves any URDF arm to a pose. Units are metres, radians and seconds.\n\n"
        f"commands:\n{commands}\n\n"
        f"`{PROGRAM} COMMAND --help` gives a command's options and examples.\n"
        "Exit codes: 0 done, 1 no solution or no motion, 2 bad input."
    )


def _version() -> str:
    from importlib import metadata

    try:
        return f"{PROGRAM} {metadata.version('robotic_arm_ik')}"
    except metadata.PackageNotFoundError:
        return f"{PROGRAM}, from a checkout that is not installed"


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)
