"""Describes an arm: its chain and limits, its kinematic family and solver, its reach, the
spheres for its detours, and what is odd in its file.

examples:
  robotic-arm-ik inspect cobot --degrees
  robotic-arm-ik inspect ur.urdf.xacro --xacro-arg name:=ur --xacro-arg ur_type:=ur5e
"""

import textwrap
import warnings
from argparse import ArgumentParser, Namespace
from typing import Any

from robotic_arm_ik.base.errors import RobotWarning
from robotic_arm_ik.cli.helpers import options, output
from robotic_arm_ik.cli.helpers.arm_options import add_arm_options, load_arm
from robotic_arm_ik.formats.text import as_json, format_number

_BULLET = textwrap.TextWrapper(100, "- ", "  ", break_long_words=False, break_on_hyphens=False)
_LIMITS = ("lower", "upper", "velocity", "acceleration", "jerk")


def add_arguments(parser: ArgumentParser) -> None:
    add_arm_options(parser)
    parser.add_argument("--srdf", metavar="FILE", help="list what is passed over in this SRDF too")
    options.add_degrees(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    from robotic_arm_ik.cli.helpers.arm_report import describe_arm

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RobotWarning)  # they are part of the answer
        facts = describe_arm(load_arm(args), args.degrees, args.srdf)
    print(as_json(facts) if args.json else _as_text(facts), end="")
    return 0


def _as_text(facts: dict[str, Any]) -> str:
    reach = {name: format_number(value, 3) for name, value in facts["reach"].items()}
    extent = "every solution" if facts["exhaustive"] else "some solutions"
    summary = [
        ("family", facts["family"]),
        ("solver", f"{facts['solver']}; `ik --all` gives {extent}"),
        (
            "reach",
            f"{reach['distance']} m from {facts['base']}, {reach['radius']} m from its z axis, "
            f"z from {reach['lowest']} to {reach['highest']} m",
        ),
        ("home", " ".join(format_number(value, 4) for value in facts["home"])),
    ]
    if spheres := facts["spheres"]:
        worst = f"at most {1e3 * spheres['excess']:.1f} mm beyond a link ({spheres['at']})"
        summary.append(("spheres", f"{spheres['count']} on {spheres['links']} links, {worst}"))
    if facts["mimics"]:
        summary.append(
            ("mimics", ", ".join(f"{a} follows {b}" for a, b in facts["mimics"].items()))
        )
    if facts["off_chain"]:
        summary.append(("off the chain", ", ".join(facts["off_chain"])))
    rows = [
        [joint["name"], joint["type"], joint["child"], joint["unit"]]
        + [_limit(joint, name) for name in _LIMITS]
        for joint in facts["joints"]
    ]
    notes = "".join(_BULLET.fill(note) + "\n" for note in facts["notes"])
    return "\n".join(
        (
            f"{facts['name']}: {facts['dof']} joints from {facts['base']} to {facts['tip']}\n",
            output.format_table([["joint", "type", "moves", "unit", *_LIMITS], *rows]),
            output.format_table(summary),
            f"Worth a look:\n{notes}" if notes else "Nothing is odd in the description.\n",
        )
    )


def _limit(joint: dict[str, Any], name: str) -> str:
    if joint[name] is None:
        return "-"
    return format_number(joint[name], 4) + " (default)" * (name in joint["defaults"])
