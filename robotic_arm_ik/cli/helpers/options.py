"""Options that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from robotic_arm_ik.base.errors import InputError

if TYPE_CHECKING:
    from robotic_arm_ik.base.arrays import Array

GOALS = ("pose", "position", "axis", "position_first")

_IMAGE_SUFFIXES = (".png", ".svg", ".pdf")


def number(word: str) -> float:
    """A finite number. A trailing comma is let through, for values pasted from a list."""
    try:
        value = float(word.replace("−", "-").removesuffix(","))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        hint = "; use decimal points, and spaces between numbers" if "," in word else ""
        raise ArgumentTypeError(f"{word!r} is not a finite number{hint}")
    return value


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="answer in JSON")


def add_degrees(parser: ArgumentParser) -> None:
    parser.add_argument("--degrees", action="store_true", help="angles are in degrees, in and out")


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="write there instead of printing")


def image_format(plot: str | None) -> str:
    """The format that the file of --plot asks for, or "" if there is no such file."""
    if plot and not plot.lower().endswith(_IMAGE_SUFFIXES):
        raise InputError(f"--plot {plot}: the name must end in {', '.join(_IMAGE_SUFFIXES)}")
    return (plot or "")[-3:].lower()


def add_goal(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--goal",
        choices=GOALS,
        help="what must be met (default: pose, or position where no orientation is given); axis "
        "leaves the spin about z free, and position_first turns the tool as near as it can",
    )


def chosen_goal(args: Namespace, oriented: bool) -> str:
    if not oriented and args.goal not in (None, "position"):
        raise InputError(f"--goal {args.goal} needs an orientation: roll, pitch, yaw or quaternion")
    return args.goal or ("pose" if oriented else "position")


def add_pose(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the pose")
    group.add_argument("--xyz", nargs=3, type=number, metavar=("X", "Y", "Z"), help="in metres")
    group.add_argument(
        "--rpy",
        nargs=3,
        type=number,
        metavar=("ROLL", "PITCH", "YAW"),
        help="about the fixed x, y and z axes, as in URDF",
    )
    group.add_argument(
        "--quaternion",
        "--quat",
        nargs=4,
        type=number,
        metavar=("X", "Y", "Z", "W"),
        help="instead of --rpy; w comes last, as in ROS",
    )


def is_oriented(args: Namespace) -> bool:
    return bool(args.rpy or args.quaternion)


def pose_argument(args: Namespace) -> "Array":
    from robotic_arm_ik import lie

    rpy = [math.radians(angle) for angle in args.rpy] if args.rpy and args.degrees else args.rpy
    return lie.pose(args.xyz, rpy=rpy, quaternion=args.quaternion)
