"""A trajectory through waypoints, from rest to rest and within the arm's limits.

examples:
  robotic-arm-ik plan industrial_arm waypoints.csv -o move.csv --plot move.png
  robotic-arm-ik plan cobot poses.csv --path line --speed 0.1 -o move.yaml
  robotic-arm-ik plan cobot waypoints.csv --scene cell.yaml --detour
  robotic-arm-ik plan cobot waypoints.csv --profile time_optimal --check-torque --payload 5
  ros2 topic pub --once joint_trajectory trajectory_msgs/msg/JointTrajectory "$(cat move.yaml)"

A CSV file has a column for each joint, or those of a pose (x, y, z and roll, pitch, yaw or
qx, qy, qz, qw), and may have a column time. A YAML file looks like this:

  waypoints:
    - [0, 0, 0, 0, 0.5, 0]
    - [1, 0.4, -0.3, 0, 1.2, 0]
  times: [0, 3]    # optional: without them, the move is as quick as the limits allow

Collisions are checked only with --scene, --floor-height, --self-collision or --detour.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.resources import profile_names
from robotic_arm_ik.cli.helpers import options, output
from robotic_arm_ik.cli.helpers.arm_options import add_arm_options, arm_files, load_arm
from robotic_arm_ik.cli.helpers.scene_options import add_scene_options
from robotic_arm_ik.cli.helpers.torque_options import add_torque_options
from robotic_arm_ik.formats import SUFFIXES
from robotic_arm_ik.formats.output_files import check_outputs, write_atomically
from robotic_arm_ik.formats.text import as_json

if TYPE_CHECKING:
    from robotic_arm_ik.planning.planner import Planner
    from robotic_arm_ik.trajectory import Trajectory


def add_arguments(parser: ArgumentParser) -> None:
    add_arm_options(parser)
    parser.add_argument("waypoints", metavar="WAYPOINTS", help="a CSV or YAML file")
    options.add_degrees(parser)
    options.add_json(parser)
    options.add_output(parser)
    parser.add_argument(
        "--format",
        choices=sorted({*SUFFIXES.values()}),
        help="yaml is a JointTrajectory message (default: by the output's name, else csv)",
    )
    parser.add_argument(
        "--rate", type=options.number, default=100, metavar="HZ", help="of samples (default: 100)"
    )
    parser.add_argument(
        "--plot",
        nargs="?",
        const="plan.png",
        metavar="FILE",
        help="draw position to pop, and torque, against the limits, as "
        " .png, .svg or .pdf (default: plan.png)",
    )
    options.add_goal(parser)
    move = parser.add_argument_group("the move")
    move.add_argument(
        "--start",
        nargs="+",
        type=options.number,
        metavar="Q",
        help="the joint values to start from (default: the first waypoint)",
    )
    move.add_argument(
        "--profile",
        choices=profile_names(),
        default="minimum_snap",
        help="smooth through the waypoints (the default), trapezoids that stop at each, or the "
        "shortest time",
    )
    move.add_argument(
        "--speed-scale",
        type=options.number,
        default=1.0,
        metavar="S",
        help="0.5 takes twice as long",
    )
    move.add_argument(
        "--path",
        choices=("joint", "line", "screw"),
        default="joint",
        help="between waypoints, a curve in joint space or a path of the tool (default: joint)",
    )
    move.add_argument(
        "--speed",
        type=options.number,
        metavar="M/S",
        help="the tool's, at most, on a line or screw",
    )
    move.add_argument(
        "--no-overshoot",
        dest="overshoot",
        action="store_false",
        help="keep each joint between its neighbouring waypoints, with --path joint",
    )
    move.add_argument(
        "--short-way",
        action="store_true",
        help="turn continuous joints the short way round to each waypoint, with --path joint",
    )
    move.add_argument(
        "--detour",
        action="store_true",
        help="if the move is blocked, go around the obstacles and stop at each waypoint",
    )
    move.add_argument(
        "--self-collision", action="store_true", help="check the robot against itself"
    )
    add_scene_options(move)
    move.add_argument("--srdf", metavar="FILE", help="pairs of links that may touch")
    add_torque_options(parser)


def run(args: Namespace) -> int:
    from robotic_arm_ik.cli.helpers.waypoint_planning import make_planner, plan_waypoints
    from robotic_arm_ik.formats.registry import file_format, read_waypoints
    from robotic_arm_ik.formats.trajectory_export import TrajectoryExport
    from robotic_arm_ik.formats.units import Units

    _check_options(args)
    arm = load_arm(args)
    units = Units(arm, args.degrees)
    points = read_waypoints(args.waypoints, units)
    start = units.parse_joint_values(args.start, "--start") if args.start else None
    planner = make_planner(args, arm, points)
    plan = plan_waypoints(
        planner,
        points,
        start,
        args.path,
        args.speed,
        args.detour,
        overshoot=args.overshoot,
        short_way=args.short_way,
    )
    outcome = {"success": plan.success, "status": plan.status.value, "message": plan.message}
    move = plan.trajectory
    if move is None:
        if args.json or args.format == "json":
            output.write_result(as_json(outcome), None)
        output.print_message(f"no trajectory: {plan.message}")
        return output.NO_SOLUTION
    writer = file_format(args.output or "", "json" if args.json else args.format)
    text = writer.format_trajectory(
        TrajectoryExport(move, planner.limits, units, args.rate, outcome)
    )
    if args.plot:
        write_atomically(_plot(args, planner, move), args.plot)
    output.write_result(text, args.output)
    count = len(points.values)
    summary = f"{count} waypoint{'s' * (count > 1)} in {move.duration:.3f} s"
    output.print_message(
        "; ".join(filter(None, (summary, plan.message, args.plot and f"drew {args.plot}")))
    )
    return 0


def _check_options(args: Namespace) -> None:
    if args.json and args.format:
        raise InputError("give --json or --format, not both")
    if args.rate <= 0:
        raise InputError(f"--rate must be above 0, not {args.rate:g}")
    if args.speed is not None and args.path == "joint":
        raise InputError("--speed needs --path line or screw; in joint space, use --speed-scale")
    if (args.short_way or not args.overshoot) and args.path != "joint":
        flag = "--short-way" if args.short_way else "--no-overshoot"
        raise InputError(f"{flag} needs --path joint; on a tool path, IK sets the joints")
    if args.detour and (args.path != "joint" or not args.overshoot):
        flag = "--no-overshoot" if args.path == "joint" else f"--path {args.path}"
        raise InputError(f"--detour chooses its own path, so it cannot go with {flag}")
    options.image_format(args.plot)
    inputs = [args.waypoints, args.scene, args.srdf, *arm_files(args)]
    check_outputs([args.output, args.plot], inputs)


def _plot(args: Namespace, planner: "Planner", move: "Trajectory") -> bytes:
    from robotic_arm_ik.planning.torque_limits import torques_of
    from robotic_arm_ik.view.plots import derivative_image

    file_format = options.image_format(args.plot)
    return derivative_image(
        planner.arm,
        move,
        planner.limits,
        file_format,
        args.degrees,
        torques_of(planner.arm, planner.payload, planner.scene, move),
    )
