"""`run --dry-run`: plans a program file without ROS, and reports the time of each step."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from robotic_arm_ik.base.resources import profile_names
from robotic_arm_ik.cli.helpers import options, output
from robotic_arm_ik.cli.helpers.arm_options import add_chain_options, arm_files, load_arm
from robotic_arm_ik.cli.helpers.scene_options import add_obstacles, add_scene_options
from robotic_arm_ik.cli.helpers.torque_options import add_torque_options, torque_arguments
from robotic_arm_ik.formats.output_files import check_outputs, write_atomically
from robotic_arm_ik.formats.text import as_json

if TYPE_CHECKING:
    from robotic_arm_ik.planning.planner import Planner
    from robotic_arm_ik.programs import Program, ProgramPlan


def add_dry_run_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the arm of a dry run")
    group.add_argument(
        "--urdf",
        dest="arm",
        default="industrial_arm",
        metavar="ARM",
        help="a URDF or xacro file, or a bundled arm (default: industrial_arm, as for `up`)",
    )
    add_chain_options(group)
    group.add_argument("--srdf", metavar="FILE", help="named states, and links that may touch")
    group.add_argument(
        "--gripper-joint", default="", metavar="JOINT", help="(default: the one beyond the arm)"
    )
    group = parser.add_argument_group("the dry run")
    add_scene_options(group)
    group.add_argument(
        "--padding", type=options.number, default=0.0, metavar="M", help="grow every obstacle"
    )
    group.add_argument(
        "--start",
        nargs="+",
        type=options.number,
        metavar="Q",
        help="the joint values to start from, in radians (default: the arm's home)",
    )
    group.add_argument("--goal", choices=options.GOALS, help="how much of each pose must be met")
    group.add_argument("--profile", choices=profile_names(), default="minimum_snap")
    group.add_argument(
        "--speed-scale", type=options.number, default=1.0, metavar="S", help="0.5 is half speed"
    )
    group.add_argument(
        "--plot",
        nargs="?",
        const="program.png",
        metavar="FILE",
        help="draw the steps and the motion, as .png, .svg or .pdf (default: program.png)",
    )
    add_torque_options(parser)


def given_dry_run_options(args: Namespace) -> list[str]:
    """The flags of a dry run that are not at their defaults."""
    parser = ArgumentParser(add_help=False)
    add_dry_run_options(parser)
    given = (each for each in parser._actions if getattr(args, each.dest) != each.default)
    return [action.option_strings[0] for action in given]


def dry_run(args: Namespace) -> int:
    from robotic_arm_ik.formats.programs import read_program
    from robotic_arm_ik.formats.programs.poses import KnownNames
    from robotic_arm_ik.formats.units import Units
    from robotic_arm_ik.programs import plan_program

    image_format = options.image_format(args.plot)
    check_outputs([args.plot], [args.program, args.scene, args.srdf, *arm_files(args)])
    planner = _planner(args)
    arm, scene = planner.arm, planner.scene
    assert scene is not None
    start = Units(arm, False).parse_joint_values(args.start, "--start") if args.start else arm.home
    program = read_program(args.program, **KnownNames.of(scene, start)._asdict())
    plan = plan_program(planner, program, start, gripper_joint=args.gripper_joint)
    if plan and args.plot:
        from robotic_arm_ik.view.program_plot import program_image

        write_atomically(program_image(planner, program, plan, image_format), args.plot)
    if args.json:
        output.write_result(as_json(_as_data(program, plan)), None)
    if not plan:
        output.print_message(f"refused for {arm.robot.name} ({plan.status}): {plan.message}")
        return output.NO_SOLUTION
    if not args.json:
        output.write_result(_as_table(program, plan), None)
    for note in filter(None, (plan.message, args.plot and f"drew {args.plot}")):
        output.print_message(note)
    return 0


def _planner(args: Namespace) -> "Planner":
    from robotic_arm_ik.collision import Scene
    from robotic_arm_ik.ik import IKSolver
    from robotic_arm_ik.planning.planner import Planner

    arm = load_arm(args)
    scene = Scene(arm, args.srdf, args.padding)
    add_obstacles(args, scene)
    return Planner(
        arm,
        scene,
        profile=args.profile,
        speed_scale=args.speed_scale,
        solver=IKSolver(arm, goal=args.goal) if args.goal else None,
        **torque_arguments(args),
    )


def _as_data(program: "Program", plan: "ProgramPlan") -> dict[str, Any]:
    data = {"success": plan.success, "status": plan.status.value, "message": plan.message}
    if plan.failed_step is not None:
        failures = [
            {"stage": each.stage, "status": each.status.value, "message": each.message}
            for each in plan.failures
        ]
        line = program.lines[plan.failed_step - 1]
        return data | {"step": plan.failed_step, "line": line, "failures": failures}
    spans = [
        span._asdict() | {"line": program.lines[span.step - 1], "title": program.title(span.step)}
        for span in plan.timeline
    ]
    return data | {"cycle_time": plan.duration, "timeline": spans}


def _as_table(program: "Program", plan: "ProgramPlan") -> str:
    rows = [["step", "line", "does", "start (s)", "takes (s)"]]
    for step, stage, start, end in plan.timeline:
        if end > start or not stage:
            title = ": ".join(filter(None, (program.title(step), stage)))
            times = f"{start:9.3f}", f"{end - start:9.3f}"
            rows.append([f"{step:4}", f"{program.lines[step - 1]:4}", title, *times])
    return f"{output.format_table(rows)}cycle time: {plan.duration:.3f} s\n"
