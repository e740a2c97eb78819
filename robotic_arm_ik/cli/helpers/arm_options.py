"""The options that choose an arm."""

import warnings
from argparse import ArgumentParser, Namespace, _ActionsContainer
from typing import TYPE_CHECKING

from robotic_arm_ik.base.errors import InputError, RobotWarning
from robotic_arm_ik.cli.helpers.options import number

if TYPE_CHECKING:
    from robotic_arm_ik.model.arm import Arm


def add_arm_options(parser: ArgumentParser, default: str | None = None) -> None:
    """ARM and what goes with it. With a default, ARM may be left out."""
    parser.add_argument(
        "arm",
        metavar="ARM",
        nargs="?" if default else None,
        default=default,
        help="a URDF or xacro file, or a bundled arm: industrial_arm, cobot or desk_arm"
        + (f" (default: {default})" if default else ""),
    )
    add_chain_options(parser.add_argument_group("the arm"))


def add_chain_options(group: _ActionsContainer) -> None:
    """What goes with an arm, for a command that names the arm in its own way."""
    group.add_argument("--base", metavar="LINK", help="where the chain starts (default: the root)")
    group.add_argument(
        "--tip", metavar="LINK", help="where it ends (default: tool0, or the only leaf)"
    )
    group.add_argument(
        "--tool",
        nargs="+",
        type=number,
        metavar="N",
        help="the tool in the tip's frame: x y z, or x y z roll pitch yaw",
    )
    group.add_argument(
        "--xacro-arg",
        action="append",
        default=[],
        metavar="NAME:=VALUE",
        help="an argument of a xacro file; give it once for each",
    )
    group.add_argument("--joint-limits", metavar="FILE", help="a MoveIt joint_limits.yaml")
    group.add_argument(
        "--soft-limits",
        action="store_true",
        help="bound the joints by the URDF's <safety_controller> too, as MoveIt does",
    )


def arm_files(args: Namespace) -> list[str | None]:
    return [args.arm, args.joint_limits]


def load_arm(args: Namespace, moves: bool = True) -> "Arm":
    """The chosen arm. Unless it `moves`, missing velocity and acceleration limits do not matter."""
    import numpy as np

    from robotic_arm_ik import lie
    from robotic_arm_ik.model.arm import Arm
    from robotic_arm_ik.model.parsers.xacro_files import parse_arguments

    tool = None
    if args.tool is not None:
        if len(args.tool) not in (3, 6):
            raise InputError(f"--tool takes 3 or 6 numbers, not {len(args.tool)}")
        rpy = args.tool[3:] or (0, 0, 0)
        degrees = getattr(args, "degrees", False)
        tool = lie.pose(args.tool[:3], rpy=np.radians(rpy) if degrees else rpy)
    with warnings.catch_warnings():
        if not moves:
            warnings.filterwarnings("ignore", r"no \w+ limit for ", RobotWarning)
        return Arm.from_urdf(
            args.arm,
            args.base,
            args.tip,
            tool=tool,
            xacro_args=parse_arguments(args.xacro_arg),
            joint_limits=args.joint_limits,
            soft_limits=args.soft_limits,
        )
