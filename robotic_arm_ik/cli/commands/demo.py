"""Moves the simulated arm to a few poses and around a ball, through real ROS 2 nodes if it can.

robotic-arm-ik demo
robotic-arm-ik demo --urdf my_arm.urdf --base base_link --tip tool0
"""

import argparse

from robotic_arm_ik.base.resources import DEFAULT_ARM


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("arm", nargs="?", metavar="ARM", help="the same as --urdf")
    parser.add_argument("--urdf", default=DEFAULT_ARM, help="a URDF or xacro file, or bundled arm")
    parser.add_argument("--base", default="", help="the chain's first link")
    parser.add_argument("--tip", default="", help="the chain's last link")


def run(args: argparse.Namespace) -> int:
    from robotic_arm_ik.cli.helpers.demo_moves import run_demo

    return run_demo(args.arm or args.urdf, args.base, args.tip)
