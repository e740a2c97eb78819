"""From "move there" to a checked trajectory."""

from importlib import import_module
from typing import Any

from robotic_arm_ik.planning.plan import Plan, PlanStatus
from robotic_arm_ik.planning.planner import Planner

__all__ = ["Motion", "Plan", "PlanStatus", "Planner"]


def __getattr__(name: str) -> Any:
    if name == "Motion":  # imported on first use, since it adapts a folder that imports this one
        return import_module("robotic_arm_ik.planning.motion.motion").Motion
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
