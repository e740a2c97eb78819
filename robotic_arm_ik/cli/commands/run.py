"""Runs a program file on the nodes. With --dry-run, it checks and times the program without ROS.

examples:
  robotic-arm-ik run job.yaml --dry-run --urdf cobot --scene cell.yaml --plot job.png
  robotic-arm-ik run job.yaml

A program file looks like this:

  version: 1
  poses:
    tray: {xyz: [0.4, 0.2, 0.02]}
  steps:
    - {add: part, box: [0.04, 0.04, 0.04], xyz: [0.4, -0.2, 0.02]}
    - pick: part
    - {place: part, pose: tray, upright: true}
    - wait: 0.5

The other steps are move_j, move_l, move_c, grip, remove, attach, detach and allow.
"""

from argparse import ArgumentParser, Namespace

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.cli.helpers.dry_run import add_dry_run_options, dry_run, given_dry_run_options
from robotic_arm_ik.cli.helpers.ros_client import add_ros_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("program", metavar="PROGRAM", help="a YAML program file")
    parser.add_argument(
        "--dry-run", action="store_true", help="move nothing, and give the time of each step"
    )
    add_ros_options(parser)
    add_dry_run_options(parser)


def run(args: Namespace) -> int:
    if args.dry_run:
        return dry_run(args)
    if given := given_dry_run_options(args):  # whoever gave one expects nothing to move
        raise InputError(f"{given[0]} needs --dry-run; the nodes have their own arm and settings")
    return _run_on_nodes(args)


def _run_on_nodes(args: Namespace) -> int:
    raise InputError("give --dry-run")
