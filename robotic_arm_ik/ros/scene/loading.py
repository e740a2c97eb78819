"""Builds the scene that a node's parameters describe."""

from dataclasses import replace

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.resources import data_folder
from robotic_arm_ik.collision.geometry.shapes import HalfSpace
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import SceneFile, fill_scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.scene import meshes


def read_scene_file(name: str) -> SceneFile | None:
    """Reads a file, or the bundled scene of that name."""
    if not name:
        return None
    bundled = data_folder("config") / f"{name}.yaml"
    return SceneFile(bundled if name.isidentifier() and bundled.is_file() else name)


def build_scene(arm: Arm, srdf: Srdf | None, settings: Settings, earlier: Scene | None) -> Scene:
    """Builds the scene, and keeps the objects of the `earlier` description's scene."""
    scene = Scene(arm, srdf, settings.padding, missing_meshes="skip")
    heights = settings.floor_height
    if len(heights) > 1:
        raise InputError("floor_height must be one number")
    kept = (
        [n for n, item in earlier.objects.items() if item.shape != HalfSpace()] if earlier else ()
    )
    file, height = read_scene_file(settings.scene), heights[0] if heights else None
    fill_scene(scene, file, height, settings.floor_frame, reserved=kept)
    if earlier:
        _carry_over(earlier, scene)
    scene.warm_up()
    meshes.warm_up()
    return scene


def _carry_over(earlier: Scene, scene: Scene) -> None:
    """An object whose link is gone stays where it was, as an obstacle."""
    links, own = scene.arm.robot.links.keys(), scene.objects
    carried = [item for name, item in earlier.objects.items() if name not in own]
    scene._update([item for item in carried if links >= {item.frame, *item.touch}])
    for item in carried:
        if item.frame not in links:
            scene.add(item.name, item.shape, earlier.pose_of(item.name), touch=item.touch & links)
        elif not links >= item.touch:
            scene._update([replace(item, touch=frozenset(item.touch & links))])
