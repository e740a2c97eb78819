"""Drives a running arm from the keyboard. The nodes need servo:=true.

  w s  along x      u o  about x      + -    faster, slower
  a d  along y      i k  about y      space  brake now
  r f  along z      j l  about z      q      quit

The arm moves while a key repeats, and brakes 0.15 s after its release.
"""

import math
import os
import select
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.cli.helpers import options, output
from robotic_arm_ik.cli.helpers.ros_client import add_ros_options, connect, report

if TYPE_CHECKING:
    from robotic_arm_ik.planning.outcome import Outcome
    from robotic_arm_ik.ros.client.arm_client import ArmClient

# The keys for forward and backward, in the order of a twist.
_AXES = list(zip("uijwar", "oklsdf"))
_PERIOD = 0.02  # s
_HELD_FOR = 0.15  # s; a terminal tells of no release, only of repeats
_SCALES = [5.0] * 3 + [1.0] * 3  # rad/s and m/s, for a speed of 1 m/s
_STILL = [0.0] * 6
_FACTORS = {"+": 2.0, "=": 2.0, "-": 0.5}
_SLOWEST, _FASTEST = 0.001, 1.0  # m/s


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--speed",
        type=options.number,
        default=0.05,
        metavar="M/S",
        help="the tool's speed at first; it turns at 5 rad/s for each m/s (default: 0.05)",
    )
    parser.add_argument(
        "--frame", default="", help="the frame or link whose axes count (default: the base)"
    )
    add_ros_options(parser)


def run(args: Namespace) -> int:
    if not _SLOWEST <= args.speed <= _FASTEST:
        raise InputError(
            f"--speed must be from {_SLOWEST:g} to {_FASTEST:g} m/s, not {args.speed:g}"
        )
    if not sys.stdin.isatty():
        raise InputError("jog reads keys, so it needs a terminal")
    with connect(args) as client:
        deadline = time.monotonic() + args.timeout
        while not (status := client.jog(_STILL)).details:  # only the node's own status has them
            if time.monotonic() > deadline:
                return report(status, args)
            time.sleep(_PERIOD)
        output.print_message(__doc__.split("\n\n")[1] + "\n\n")
        with _single_keys() as terminal:
            try:
                _drive(client, terminal, args.speed, args.frame)
            finally:
                client.jog(_STILL)
                output.print_message("")
    return 0


def _drive(client: "ArmClient", terminal: int, speed: float, frame: str) -> None:
    twist, released_at = _STILL, 0.0
    while "q" not in (keys := _read_keys(terminal)):
        for key in keys:
            speed = min(max(speed * _FACTORS.get(key, 1.0), _SLOWEST), _FASTEST)
            signs = [(key == forward) - (key == backward) for forward, backward in _AXES]
            twist = [sign * speed * scale for sign, scale in zip(signs, _SCALES)]
            released_at = time.monotonic() + _HELD_FOR
        _show(client.jog(twist if time.monotonic() < released_at else _STILL, frame), speed)


@contextmanager
def _single_keys() -> Iterator[int]:
    """Has the terminal pass on each key at once, without showing it."""
    import termios  # Windows lacks these, and has no nodes either
    import tty

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)  # which drops what was typed earlier
    try:
        yield terminal
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)


def _read_keys(terminal: int) -> str:
    """Waits for up to a period. An arrow key ends in a letter, so its whole sequence is a space."""
    if not select.select([terminal], [], [], _PERIOD)[0]:
        return ""
    keys = os.read(terminal, 1024).decode(errors="replace") or "q"
    return " " if "\x1b" in keys else keys


def _show(status: "Outcome", speed: float) -> None:
    xyz, rpy = (map(float, status.details.get(key, "").split()) for key in ("xyz", "rpy"))
    position = " ".join(f"{value:6.3f}" for value in xyz)
    angles = " ".join(f"{math.degrees(value):4.0f}" for value in rpy)
    width = shutil.get_terminal_size().columns - 1
    lines = f"xyz {position} m   rpy {angles}°   speed {speed:g} m/s", status.message
    # Up to the first of the two lines, and clear each before writing it.
    text = "\x1b[A" + "\n".join(f"\r\x1b[K{line[:width]}" for line in lines)
    print(text, end="", file=sys.stderr, flush=True)
