"""Lets an arm take targets again after a stop or a fault. It does not move the arm."""

from argparse import ArgumentParser, Namespace

from robotic_arm_ik.cli.helpers.ros_client import add_ros_options, connect, report


def add_arguments(parser: ArgumentParser) -> None:
    add_ros_options(parser)


def run(args: Namespace) -> int:
    with connect(args) as client:
        return report(client.resume(), args)
