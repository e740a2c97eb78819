"""Joint values that put the tool at a pose in the base's frame.

examples:
  robotic-arm-ik ik industrial_arm --xyz 0.5 0.1 0.3 --rpy 180 0 0 --degrees
  robotic-arm-ik ik my_arm.urdf --tip tool0 --xyz 0.4 0 0.4 --quaternion 1 0 0 0 --all
  robotic-arm-ik ik desk_arm --xyz 0.2 0.05 0.1
  robotic-arm-ik ik cobot --csv poses.csv -o joints.csv

A CSV file has the columns x, y, z and either roll, pitch, yaw or qx, qy, qz, qw; a column
called name is copied. The exit code is 1 if any pose has no solution.
"""

from argparse import ArgumentParser, Namespace

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.cli.helpers import options, output
from robotic_arm_ik.cli.helpers.arm_options import add_arm_options, arm_files, load_arm
from robotic_arm_ik.cli.helpers.progress import in_chunks
from robotic_arm_ik.formats.output_files import check_outputs
from robotic_arm_ik.formats.text import as_json


def add_arguments(parser: ArgumentParser) -> None:
    add_arm_options(parser)
    options.add_pose(parser)
    parser.add_argument("--csv", metavar="FILE", help="rows of poses, instead of --xyz")
    parser.add_argument("--all", action="store_true", help="every branch, nearest the seed first")
    options.add_degrees(parser)
    options.add_json(parser)
    options.add_output(parser)
    options.add_goal(parser)
    solver = parser.add_argument_group("the solver")
    solver.add_argument(
        "--seed", nargs="+", type=options.number, metavar="Q", help="the joint values to stay near"
    )
    solver.add_argument(
        "--branch", nargs="+", metavar="LABEL", help="only this branch, as --all labels it"
    )
    solver.add_argument(
        "--method",
        choices=("auto", "analytic", "jacobian", "fabrik", "ccd"),
        default="auto",
        help="auto takes the closed form where there is one; fabrik and ccd meet only a position",
    )
    for name, unit in (("position", "m"), ("rotation", "rad, even with --degrees")):
        solver.add_argument(
            f"--{name}-tolerance",
            type=options.number,
            default=1e-6,
            metavar="E",
            help=f"in {unit} (default: 1e-6)",
        )


def run(args: Namespace) -> int:
    if bool(args.csv) == bool(args.xyz) or (args.csv and options.is_oriented(args)):
        raise InputError("give either a pose, as --xyz with --rpy or --quaternion, or --csv FILE")
    check_outputs([args.output], [args.csv, *arm_files(args)])
    return _run_on_csv(args) if args.csv else _run_on_arguments(args)


def _run_on_arguments(args: Namespace) -> int:
    from robotic_arm_ik.cli.helpers.ik_report import IKReport

    pose = options.pose_argument(args)
    report = IKReport(args, load_arm(args, moves=False), options.is_oriented(args))
    (answer,) = report.answers(pose[None])
    if args.json:
        output.write_result(as_json(report.common_fields | answer), args.output)
    elif answer["success"]:
        output.write_result(report.as_table(answer), args.output)
        output.print_message(report.summary(answer))
    else:
        output.print_message(f"no solution: {report.summary(answer)}")
    return 0 if answer["success"] else output.NO_SOLUTION


def _run_on_csv(args: Namespace) -> int:
    from robotic_arm_ik.cli.helpers.ik_report import IKReport
    from robotic_arm_ik.formats.csv_format import read_poses

    arm = load_arm(args, moves=False)
    points = read_poses(args.csv, args.degrees)
    report, poses = IKReport(args, arm, points.oriented), points.values
    answers = [answer for rows in in_chunks(len(poses)) for answer in report.answers(poses[rows])]
    if points.names:
        answers = [{"name": name} | answer for name, answer in zip(points.names, answers)]
    if args.json:
        output.write_result(as_json(report.common_fields | {"rows": answers}), args.output)
    else:
        output.write_result(report.as_csv(answers), args.output)
    failed = [pair for pair in zip(points.places, answers) if not pair[1]["success"]]
    if failed:
        place, answer = failed[0]
        output.print_message(
            f"{len(failed)} of {len(answers)} poses have no solution; the first is "
            f"{place}: {report.summary(answer)}"
        )
    elif args.output:
        output.print_message(f"solved all {len(answers)} poses")
    return output.NO_SOLUTION if failed else 0
