"""The floor of a scene: a half-space, which the links that stand on it may touch."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from robotic_arm_ik.base.checks import as_choice, as_number
from robotic_arm_ik.base.errors import RobotWarning
from robotic_arm_ik.collision.geometry.shapes import HalfSpace, placement
from robotic_arm_ik.collision.geometry.solids import Solids, solids_of
from robotic_arm_ik.collision.permanent_contacts import standing_on
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.lie.poses import pose
from robotic_arm_ik.model.arm import Arm

_UPRIGHT = 1.0  # degrees: a base that is tilted by no more stands level


def floor_object(
    name: str,
    height: float,
    frame: str | None,
    arm: Arm,
    positions: Mapping[str, float],
    links: Mapping[str, Solids],
    padding: float,
) -> SceneObject:
    """Return the obstacle for `Scene.set_floor`, given the scene's joints, links and padding."""
    robot = arm.robot
    level = placement(pose((0.0, 0.0, as_number(height, "the floor's height"))))
    link = as_choice(arm.base if frame is None else frame, "link", robot.links)
    upright = robot.link_poses(positions)[link][2, 2]
    if frame is None and (tilt := math.degrees(math.acos(np.clip(upright, -1, 1)))) > _UPRIGHT:
        how = "upside down" if tilt > 180 - _UPRIGHT else f"tilted by {tilt:.0f}°"
        warnings.warn(
            f"the base {link!r} is {how} in the root link {robot.root!r}, and so is this "
            f"floor; for a level one, set floor_frame to {robot.root} (--floor-frame on the "
            "command line, frame= in set_floor)",
            RobotWarning,
            stacklevel=3,
        )
    floor = SceneObject("", HalfSpace(), level, link, False, frozenset(), solids_of(HalfSpace()))
    return replace(floor, name=name, touch=standing_on(floor, robot, links, padding))
