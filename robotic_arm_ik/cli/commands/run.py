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

On the nodes, Ctrl-C stops the arm, as `stop` does. The exit code is 1 unless every step is done.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.cli.helpers import output
from robotic_arm_ik.cli.helpers.dry_run import add_dry_run_options, dry_run, given_dry_run_options
from robotic_arm_ik.cli.helpers.ros_client import add_ros_options, command_arm

if TYPE_CHECKING:
    from robotic_arm_ik.planning.outcome import Outcome
    from robotic_arm_ik.ros.client.arm_client import ArmClient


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
    def follow(client: "ArmClient") -> "Outcome":
        job = client.start(args.program)
        for status in job.progress():
            if status.state == "accepted":
                step, steps = status.details["step"], status.details["steps"]
                output.print_message(f"[{step:>{len(steps)}}/{steps}] {status.message}")
        return job.result()

    return command_arm(follow, args)
