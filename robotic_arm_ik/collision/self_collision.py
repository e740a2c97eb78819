"""The check by which an arm picks a home that is free of self-collision."""

from collections.abc import Callable
from contextlib import suppress

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.arm import Arm


def make_check(arm: Arm) -> Callable[[Array], bool]:
    """Return whether a configuration is free, as far as the robot's geometry can be read."""
    if sum(bool(link.collisions) for link in arm.robot.links.values()) > 1:
        with suppress(InputError):  # a robot over a scene's limits
            scene = Scene(arm, missing_meshes="skip")
            if len(scene.checked_links) > 1:
                return lambda q: not scene.in_collision(q)
    return lambda q: True
