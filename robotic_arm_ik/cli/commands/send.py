"""Moves a running arm, waits for it to arrive, and says how it went.

examples:
  robotic-arm-ik send --xyz 0.5 0.1 0.3 --rpy 180 0 0 --degrees
  robotic-arm-ik send --joints 0 0.4 -0.3 0 1.2 0 --namespace left
  robotic-arm-ik send --joints 90deg 0 0 0 -45deg 0 --detour
  robotic-arm-ik send --gripper 0.018

Ctrl-C stops the arm, as `stop` does. The exit code is 1 unless the arm arrives.
"""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.cli.helpers import options
from robotic_arm_ik.cli.helpers.ros_client import add_ros_options, command_arm

if TYPE_CHECKING:
    from robotic_arm_ik.planning.outcome import Outcome
    from robotic_arm_ik.ros.client.arm_client import ArmClient


def add_arguments(parser: ArgumentParser) -> None:
    options.add_pose(parser)
    parser.add_argument("--degrees", action="store_true", help="--rpy is in degrees")
    parser.add_argument("--frame", default="", help="the pose's TF frame (default: the arm's base)")
    parser.add_argument("--line", action="store_true", help="go to the pose on a straight line")
    parser.add_argument(
        "--detour", action="store_true", help="go around obstacles if the direct move is blocked"
    )
    parser.add_argument(
        "--joints",
        nargs="+",
        type=_joint_value,
        metavar="Q",
        help="a value for each joint, in chain order or as NAME=VALUE; write degrees as 90deg",
    )
    parser.add_argument(
        "--gripper", type=options.number, metavar="POSITION", help="of its joint, in m or rad"
    )
    parser.add_argument(
        "--gripper-action",
        default="gripper_cmd",
        metavar="NAME",
        help="the gripper's action (default: gripper_cmd)",
    )
    add_ros_options(parser)


def run(args: Namespace) -> int:
    return command_arm(_request(args), args, args.gripper_action)


def _request(args: Namespace) -> Callable[["ArmClient"], "Outcome"]:
    if [args.xyz, args.joints, args.gripper].count(None) != 2:
        raise InputError("give one of --xyz, --joints and --gripper")
    if args.detour and (args.line or args.gripper is not None):
        raise InputError("--detour goes with --xyz or --joints, and not with --line")
    detour = {"detour": True} if args.detour else {}
    if args.xyz:
        if not options.is_oriented(args):
            raise InputError("a pose needs an orientation: add --rpy or --quaternion")
        pose = options.pose_argument(args)
        if args.line:
            return lambda client: client.move_along([pose], args.frame)
        return lambda client: client.move_to(pose, args.frame, **detour)
    if args.degrees:  # only the nodes know which joints slide
        raise InputError("--degrees is for --rpy; write a joint's value in degrees as 90deg")
    if options.is_oriented(args) or args.frame or args.line:
        raise InputError("--rpy, --quaternion, --frame and --line go with --xyz")
    if args.gripper is not None:
        return lambda client: client.grip(args.gripper)
    names, values = zip(*args.joints)
    if any(names) and (not all(names) or len(set(names)) < len(names)):
        raise InputError("--joints takes plain values, or NAME=VALUE once for each joint")
    return lambda client: client.move_joints(dict(args.joints) if any(names) else values, **detour)


def _joint_value(word: str) -> tuple[str, float]:
    name, _, value = word.rpartition("=")
    try:
        number = options.number(value.removesuffix("deg"))
    except ArgumentTypeError:
        raise ArgumentTypeError(f"{word!r} is not like 0.5, 30deg or elbow=0.5") from None
    return name.removesuffix(":"), math.radians(number) if value.endswith("deg") else number
