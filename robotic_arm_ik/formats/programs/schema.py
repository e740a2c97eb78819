"""The keys of a program file. A step's options are called what its class calls them."""

from dataclasses import fields
from typing import get_args

from robotic_arm_ik.planning.sequences.moves import MoveC, MoveJ, MoveL
from robotic_arm_ik.programs.program import step_key
from robotic_arm_ik.programs.scene_edits import Allow
from robotic_arm_ik.programs.steps import Grip, Step, Wait

VERSION = 1

STEPS: dict[str, type] = {step_key(kind): kind for kind in get_args(Step)}

_MAIN_FIELDS = {
    MoveJ: "goal",
    MoveL: "pose",
    MoveC: "pose",
    Grip: "position",
    Wait: "seconds",
    Allow: "first",
}


def main_field(kind: type) -> str:
    """The field whose value follows the step's own key."""
    return _MAIN_FIELDS.get(kind, "name")


def option_keys(kind: type) -> list[str]:
    """The fields that have keys of their own. Both names of `allow` follow the step's key."""
    return [each.name for each in fields(kind) if each.name not in (main_field(kind), "second")]
