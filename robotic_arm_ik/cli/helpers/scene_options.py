"""The options that put a floor and obstacles around the arm."""

from argparse import Namespace, _ActionsContainer
from typing import TYPE_CHECKING

from robotic_arm_ik.cli.helpers import options

if TYPE_CHECKING:
    from robotic_arm_ik.collision.scene import Scene
    from robotic_arm_ik.collision.scene_file import SceneFile


def add_scene_options(parser: _ActionsContainer) -> None:
    parser.add_argument("--scene", metavar="FILE", help="a YAML scene file with obstacles")
    parser.add_argument(
        "--floor-height", type=options.number, metavar="M", help="put a floor at this height"
    )
    parser.add_argument(
        "--floor-frame",
        metavar="LINK",
        help="in whose frame the floor is level (default: the base)",
    )


def has_obstacles(args: Namespace) -> bool:
    return bool(args.scene or args.floor_frame or args.floor_height is not None)


def add_obstacles(args: Namespace, scene: "Scene") -> "SceneFile | None":
    """Returns the scene file, if there is one."""
    from robotic_arm_ik.collision.scene_file import SceneFile, fill_scene

    file = SceneFile(args.scene) if args.scene else None
    fill_scene(scene, file, args.floor_height, args.floor_frame)
    return file
