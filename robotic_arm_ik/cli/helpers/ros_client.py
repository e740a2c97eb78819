"""What `send`, `stop` and `resume` share: reaching the nodes, and reporting their answer."""

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.cli.helpers import options, output
from robotic_arm_ik.formats.text import as_json

if TYPE_CHECKING:
    from robotic_arm_ik.planning.outcome import Outcome
    from robotic_arm_ik.ros.client.arm_client import ArmClient


def add_ros_options(parser: ArgumentParser) -> None:
    options.add_json(parser)
    group = parser.add_argument_group("the nodes")
    group.add_argument("--namespace", default="", help="the one that they were started in")
    group.add_argument(
        "--timeout",
        type=options.number,
        default=10.0,
        metavar="SECONDS",
        help="how long to wait for them to answer; a move may take longer (default: 10)",
    )
    group.add_argument("--use-sim-time", action="store_true", help="if they run on /clock")
    group.add_argument("--network", action="store_true", help="look for them on other machines too")


def connect(args: Namespace, gripper_action: str = "gripper_cmd") -> "ArmClient":
    from robotic_arm_ik.ros.bringup.graph import check_name
    from robotic_arm_ik.ros.bringup.supervisor import discovery, missing_ros

    namespace = args.namespace.rstrip("/")
    check_name("namespace", namespace)
    check_name("gripper action", gripper_action)
    if reason := missing_ros():
        raise InputError(reason)
    if not args.network:
        os.environ.update(discovery())
    from robotic_arm_ik.ros.client.arm_client import ArmClient

    return ArmClient(
        namespace,
        timeout=args.timeout,
        use_sim_time=args.use_sim_time,
        gripper_action=gripper_action,
    )


def report(outcome: "Outcome", args: Namespace) -> int:
    if args.json:
        fields = {"state": outcome.state.value, "code": outcome.code, "message": outcome.message}
        print(as_json({"success": outcome.success, **fields}), end="")
    elif outcome.success:
        print(outcome.message)
    else:
        elsewhere = outcome.code == Status.NO_ANSWER and not args.network
        output.print_message(f"{outcome}{' For another machine, add --network.' * elsewhere}")
    return 0 if outcome.success else output.NO_SOLUTION
