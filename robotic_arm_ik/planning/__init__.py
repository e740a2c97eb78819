"""From "move there" to a checked trajectory, and the life of a running move."""

from robotic_arm_ik.planning.motion.motion import Motion
from robotic_arm_ik.planning.plan import Plan, PlanStatus
from robotic_arm_ik.planning.planner import Planner

__all__ = ["Motion", "Plan", "PlanStatus", "Planner"]
