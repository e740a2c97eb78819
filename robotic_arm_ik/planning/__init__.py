"""From "move there" to a checked trajectory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from robotic_arm_ik.model.payload import Payload
from robotic_arm_ik.planning.plan import Plan, PlanStatus

if TYPE_CHECKING:
    from robotic_arm_ik.planning.constraints.tool import KeepAxis, StayInside
    from robotic_arm_ik.planning.planner import Planner
    from robotic_arm_ik.planning.sequences.moves import MoveC, MoveJ, MoveL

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

# Imported on first use, so that a node that plans nothing loads neither `ik` nor `collision`.
_HOMES = {
    **dict.fromkeys(("KeepAxis", "StayInside"), "constraints.tool"),
    **dict.fromkeys(("MoveC", "MoveJ", "MoveL"), "sequences.moves"),
    "Motion": "motion.motion",
    "Planner": "planner",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
