"""Starts the nodes of arm.launch.py, with the same options, where there is no `ros2 launch`.

robotic-arm-ik up --urdf my_arm.urdf --base base_link --tip tool0
robotic-arm-ik up --controller scaled_joint_trajectory_controller --floor-height 0
"""

import argparse
import os
from typing import Any

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.ros.bringup.graph import ARGUMENTS, SWITCHES, plan_graph
from robotic_arm_ik.ros.bringup.supervisor import discovery, missing_ros, supervise

_SHORT_NAMES = {"base_link": ["--base"], "tip_link": ["--tip"]}
_SWITCH: dict[str, Any] = {"nargs": "?", "const": "true"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "assignments", nargs="*", metavar="name:=value", help="an option, as ros2 launch takes it"
    )
    parser.add_argument("--network", action="store_true", help="let ROS traffic leave this machine")
    for name, description in ARGUMENTS.items():
        parser.add_argument(
            *_SHORT_NAMES.get(name, []),
            f"--{name.replace('_', '-')}",
            dest=f"argument_{name}",
            metavar="VALUE",
            default="",
            help=description.replace("`", ""),
            **(_SWITCH if name in SWITCHES else {}),
        )


def run(args: argparse.Namespace) -> int:
    arguments = {name: getattr(args, f"argument_{name}") for name in ARGUMENTS}
    for assignment in args.assignments:
        name, assigns, value = assignment.partition(":=")
        if not assigns:
            raise InputError(f"write {assignment!r} as name:=value, or as --name value")
        arguments[name] = value
    graph = plan_graph(arguments)
    for note in graph.notes:
        print(note, flush=True)
    if reason := missing_ros():
        raise InputError(reason)
    if not args.network:
        os.environ.update(discovery())
    return supervise(graph)
