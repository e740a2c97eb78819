"""What `send`, `run`, `stop` and `resume` share: reaching the nodes, and reporting their answer."""

import os
import signal
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


def command_arm(
    request: Callable[["ArmClient"], "Outcome"],
    args: Namespace,
    gripper_action: str = "gripper_cmd",
) -> int:
    """Makes a request and reports its outcome. Ctrl-C stops the arm."""
    with connect(args, gripper_action) as client, _signals_as_interrupt():
        try:
            return report(request(client), args)
        except KeyboardInterrupt:
            outcome = client.stop()  # first, as the terminal may be gone
            output.print_message("interrupted")
            report(outcome, args)
            raise


def report(outcome: "Outcome", args: Namespace) -> int:
    if args.json:
        fields: dict[str, object]
        fields = {"state": outcome.state.value, "code": outcome.code, "message": outcome.message}
        if "steps" in outcome.details:
            fields |= {key: int(outcome.details[key]) for key in ("step", "steps")}
        print(as_json({"success": outcome.success, **fields}), end="")
    elif outcome.success:
        print(outcome.message)
    else:
        elsewhere = outcome.code == Status.NO_ANSWER and not args.network
        output.print_message(f"{outcome}{' For another machine, add --network.' * elsewhere}")
    return 0 if outcome.success else output.NO_SOLUTION


@contextmanager
def _signals_as_interrupt() -> Iterator[None]:
    """A kill or a closed terminal stops the arm as Ctrl-C does."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    heard = [ending for ending in endings if signal.getsignal(ending) == signal.SIG_DFL]
    for ending in heard:
        signal.signal(ending, signal.default_int_handler)
    try:
        yield
    finally:
        for ending in heard:
            signal.signal(ending, signal.SIG_DFL)
