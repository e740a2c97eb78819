"""Brakes a running arm to rest. It then refuses every target until `resume`.

This is a controlled stop through software, not an emergency stop.
"""

from argparse import ArgumentParser, Namespace

from robotic_arm_ik.cli.helpers.ros_client import add_ros_options, connect, report


def add_arguments(parser: ArgumentParser) -> None:
    add_ros_options(parser)


def run(args: Namespace) -> int:
    with connect(args) as client:
        return report(client.stop(), args)
