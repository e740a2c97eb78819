"""From "move there" to a checked trajectory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from robotic_arm_ik.model.payload import Payload
from robotic_arm_ik.planning.plan import Plan, PlanStatus
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.sequences.moves import MoveC, MoveJ, MoveL

if TYPE_CHECKING:
    from robotic_arm_ik.planning.constraints.tool import KeepAxis, StayInside

__all__ = [
    "KeepAxis",
    "Motion",
    "MoveC",
    "MoveJ",
    "MoveL",
    "Payload",
    "Plan",
    "PlanStatus",
    "Planner",
    "StayInside",
]


def __getattr__(name: str) -> Any:
    if name == "Motion":  # imported on first use, since it adapts a folder that imports this one
        return import_module("robotic_arm_ik.planning.motion.motion").Motion
    if name in ("KeepAxis", "StayInside"):  # likewise, since they load all of `collision`
        return getattr(import_module("robotic_arm_ik.planning.constraints.tool"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
