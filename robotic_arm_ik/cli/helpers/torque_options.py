"""The options that give the arm a load, and keep its moves within the effort limits."""

from argparse import ArgumentParser, Namespace
from typing import Any

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.cli.helpers.options import number


def add_torque_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("torque")
    group.add_argument(
        "--check-torque",
        action="store_true",
        help="slow down where a joint would exceed its effort limit",
    )
    group.add_argument("--payload", type=number, metavar="KG", help="the mass at the tool")
    group.add_argument(
        "--payload-centre",
        "--payload-center",
        nargs=3,
        type=number,
        metavar=("X", "Y", "Z"),
        help="its centre in the tool's frame, in metres (default: 0 0 0)",
    )
    group.add_argument(
        "--payload-inertia",
        nargs="+",
        type=number,
        metavar="I",
        help="about that centre, in kg m²: ixx iyy izz, or ixx ixy ixz iyy iyz izz",
    )


def torque_arguments(args: Namespace) -> dict[str, Any]:
    """Return the keywords for a `Planner`. The command must also have the option --plot."""
    from robotic_arm_ik.model.payload import Payload

    centre, inertia = args.payload_centre, args.payload_inertia
    if args.payload is None and (centre or inertia):
        raise InputError(f"--payload-{'centre' if centre else 'inertia'} needs --payload, the mass")
    if args.payload and not (args.check_torque or args.plot):
        raise InputError("--payload changes nothing without --check-torque or --plot")
    payload = Payload(args.payload or 0.0, centre or (0, 0, 0), inertia or (0, 0, 0))
    return {"check_torque": args.check_torque, "payload": payload}
