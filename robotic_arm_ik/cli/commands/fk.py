"""The tool's pose, in the base's frame, for joint values in chain order.

examples:
  robotic-arm-ik fk industrial_arm 0 0.4 -0.3 0 1.2 0
  robotic-arm-ik fk my_arm.urdf --tip tool0 --degrees 0 -90 90 -90 -90 0
  robotic-arm-ik fk cobot --csv joints.csv -o poses.csv

A CSV file has a column for each joint, by its name or as q1, q2, ...
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.cli.helpers import options, output
from robotic_arm_ik.cli.helpers.arm_options import add_arm_options, arm_files, load_arm
from robotic_arm_ik.cli.helpers.progress import in_chunks
from robotic_arm_ik.formats.output_files import check_outputs
from robotic_arm_ik.formats.text import as_csv, as_json, format_number

if TYPE_CHECKING:
    from robotic_arm_ik.base.arrays import Array
    from robotic_arm_ik.formats.units import Units
    from robotic_arm_ik.model.arm import Arm

_ROUNDING = 1e-6


def add_arguments(parser: ArgumentParser) -> None:
    add_arm_options(parser)
    parser.add_argument(
        "q", nargs="*", default=[], type=options.number, metavar="Q", help="a value for each joint"
    )
    parser.add_argument("--csv", metavar="FILE", help="rows of joint values, instead of Q")
    options.add_degrees(parser)
    options.add_json(parser)
    options.add_output(parser)


def run(args: Namespace) -> int:
    from robotic_arm_ik.formats.units import Units

    if args.csv and args.q:
        raise InputError("give joint values or --csv, not both")
    check_outputs([args.output], [args.csv, *arm_files(args)])
    arm = load_arm(args, moves=False)
    answer = _run_on_csv if args.csv else _run_on_arguments
    output.write_result(answer(args, arm, Units(arm, args.degrees)), args.output)
    return 0


def _run_on_arguments(args: Namespace, arm: "Arm", units: "Units") -> str:
    q = units.parse_joint_values(args.q, "fk")
    _warn_outside_limits(arm, units, q[None], [""])
    pose = arm.fk(q)
    parts = _pose_fields(pose, units)
    if args.json:
        frames = {"base": arm.base, "tip": arm.tip, "angles": units.angle}
        return as_json({**frames, **parts, "matrix": pose})
    notes = (f"(m, {arm.tip} in {arm.base})", f"({units.angle})", "(x y z w)")
    cells = [" ".join(map(format_number, values)) for values in parts.values()]
    return output.format_table(list(zip(parts, cells, notes)))


def _run_on_csv(args: Namespace, arm: "Arm", units: "Units") -> str:
    from robotic_arm_ik.formats.csv_format import QUATERNION, RPY, XYZ, read_joints

    points = read_joints(args.csv, units)
    joints, names = points.values, points.names
    _warn_outside_limits(arm, units, joints, [f"{place}: " for place in points.places])
    matrices = (pose for rows in in_chunks(len(joints)) for pose in arm.fk(joints[rows]))
    poses = [_pose_fields(pose, units) for pose in matrices]
    labels = [{"name": name} for name in names] if names else [{}] * len(poses)
    if args.json:
        rows = [label | pose for label, pose in zip(labels, poses)]
        return as_json({"base": arm.base, "tip": arm.tip, "angles": units.angle, "rows": rows})
    header = [*labels[0], *XYZ, *(units.heading(name, units.angle) for name in RPY), *QUATERNION]
    values = ([*pose["xyz"], *pose["rpy"], *pose["quaternion"]] for pose in poses)
    return as_csv(header, ([*label.values(), *row] for label, row in zip(labels, values)))


def _pose_fields(pose: "Array", units: "Units") -> dict[str, Any]:
    from robotic_arm_ik import lie

    return {
        "xyz": pose[:3, 3].tolist(),
        "rpy": (lie.rpy(pose) / units.angle_factor).tolist(),
        "quaternion": lie.quaternion(pose).tolist(),
    }


def _warn_outside_limits(arm: "Arm", units: "Units", joints: "Array", places: list[str]) -> None:
    outside = abs(joints - joints.clip(arm.limits.lower, arm.limits.upper)) > _ROUNDING
    if outside.any():
        row, joint = divmod(int(outside.argmax()), arm.dof)
        hint = "" if units.degrees or abs(joints).max() < 7 else "; for degrees, add --degrees"
        name = arm.joint_names[joint]
        output.print_message(f"warning: {places[row]}{name} is outside its limits{hint}")
