"""Drag an arm around in the browser. The page is served to this machine only.

examples:
  robotic-arm-ik view cobot
  robotic-arm-ik view my_arm.urdf --tip flange --scene cell.yaml
  robotic-arm-ik view cobot --program job.yaml
  robotic-arm-ik view --ros                  the arm behind the running nodes

With --ros, the arm and its chain come from the nodes, and ARM is needed only where the meshes
are not found without it. On a real arm, dragging only previews; Move sends the target.
"""

import os
import signal
import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.fetched_packages import import_advice, preferring
from robotic_arm_ik.base.resources import DEFAULT_ARM
from robotic_arm_ik.cli.helpers.arm_options import add_arm_options, load_arm
from robotic_arm_ik.cli.helpers.scene_options import add_obstacles, add_scene_options, has_obstacles

if TYPE_CHECKING:
    from robotic_arm_ik.view.backend import ArmBackend
    from robotic_arm_ik.view.server import LocalServer

_HIGHEST_PORT = 65_000  # leaves room to look for a free one


def add_arguments(parser: ArgumentParser) -> None:
    add_arm_options(parser, default=DEFAULT_ARM)
    parser.set_defaults(arm=None)  # --ros must not take the default for a choice
    add_scene_options(parser)
    parser.add_argument("--srdf", metavar="FILE", help="an SRDF file, for links that may touch")
    parser.add_argument("--no-collisions", action="store_true", help="check nothing for collisions")
    parser.add_argument("--program", metavar="FILE", help="a program to show on a timeline")
    parser.add_argument("--ros", action="store_true", help="show the live arm, and send it targets")
    parser.add_argument("--namespace", default="", help="with --ros, the nodes' namespace")
    parser.add_argument(
        "--port", type=int, default=8080, help="the first port to try (default: 8080; 0 for any)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: Namespace) -> int:
    _check(args)
    # viser needs newer versions of some packages than the system has.
    with preferring("view"), ExitStack() as closing:
        _require_viser()
        (_show_live if args.ros else _show_playback)(args, closing)
    return 0


def _check(args: Namespace) -> None:
    from robotic_arm_ik.base.yaml_files import read_yaml

    if not 0 <= args.port <= _HIGHEST_PORT:
        raise InputError(f"--port must be 0 to {_HIGHEST_PORT}, not {args.port}")
    limits = args.joint_limits or args.soft_limits
    if args.ros and (has_obstacles(args) or args.srdf or args.no_collisions or limits):
        raise InputError(
            "with --ros the nodes plan and check the moves: give the scene, the SRDF and the "
            "limits to them"
        )
    if args.no_collisions and (has_obstacles(args) or args.srdf):
        raise InputError("a floor, --scene and --srdf are of no use with --no-collisions")
    if args.namespace and not args.ros:
        raise InputError("--namespace needs --ros")
    if args.program:
        read_yaml(args.program)  # a mistake in a step is shown on the page


def _require_viser() -> None:
    try:
        import_module("viser")
    except ImportError as error:
        raise InputError(import_advice(error)) from None


def _show_playback(args: Namespace, closing: ExitStack) -> None:
    from robotic_arm_ik.collision.scene import Scene
    from robotic_arm_ik.view.playback_arm import PlaybackArm

    args.arm = args.arm or DEFAULT_ARM
    arm = load_arm(args)
    scene = None if args.no_collisions else Scene(arm, args.srdf, missing_meshes="skip")
    file = None if scene is None else add_obstacles(args, scene)
    _show(_serve(args, closing), PlaybackArm(arm, scene, scene_file=file), args.program)


def _show_live(args: Namespace, closing: ExitStack) -> None:
    from robotic_arm_ik.ros.bringup.supervisor import missing_ros

    if problem := missing_ros():
        raise InputError(problem)
    from robotic_arm_ik.model.parsers.urdf import load_robot
    from robotic_arm_ik.model.parsers.xacro_files import parse_arguments
    from robotic_arm_ik.ros.client.connection import Connection
    from robotic_arm_ik.view.page import clear
    from robotic_arm_ik.view.status import Notice, Severity

    robot = load_robot(args.arm, parse_arguments(args.xacro_arg)) if args.arm else None
    if args.tool:
        raise InputError("with --ros the tool is the nodes': give it to them")
    connection = closing.enter_context(Connection(args.namespace))
    server = _serve(args, closing)

    def tell_waiting(words: str) -> None:
        clear(server, Notice(Severity.BUSY, "Waiting", words))
        print(words, file=sys.stderr)

    while True:
        live = connection.wait_for_arm(tell_waiting, robot)
        for option, given, used in (
            ("base", args.base, live.arm.base),
            ("tip", args.tip, live.arm.tip),
        ):
            if given not in (None, used):
                raise InputError(f"--{option} is {given}, but the nodes' {option} is {used}")
        _show(server, live, args.program)


def _serve(args: Namespace, closing: ExitStack) -> "LocalServer":
    from robotic_arm_ik.view.server import LocalServer

    for number in (signal.SIGINT, signal.SIGTERM):
        # The view writes no file, and the compiler would swallow a KeyboardInterrupt.
        signal.signal(number, lambda *_: os._exit(0))
    server = LocalServer(args.port)
    closing.callback(server.stop)
    print(f"Open {server.url} in a browser. Ctrl-C ends the view.", flush=True)
    # Without a desktop, a text browser would take over the terminal.
    has_desktop = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if has_desktop and not args.no_browser:
        Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
    return server


def _show(server: "LocalServer", backend: "ArmBackend", program: str | None) -> None:
    from robotic_arm_ik.formats.programs import read_program
    from robotic_arm_ik.view.page import Page

    page = Page(server, backend)
    if program:
        page.load_program(partial(read_program, program))
    for fault in list(page.scene_view.unreadable_links.values())[:1]:
        print(f"warning: links without their meshes are drawn as sticks: {fault}", file=sys.stderr)
    print(f"ready: {backend.arm.robot.name}", flush=True)
    page.run()
