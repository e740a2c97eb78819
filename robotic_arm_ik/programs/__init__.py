"""Whole jobs: moves, grips, waits and scene edits in order, and pick and place."""

from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.planner import plan_program
from robotic_arm_ik.programs.program import Program
from robotic_arm_ik.programs.program_plan import ProgramPlan
from robotic_arm_ik.programs.scene_edits import Add, Allow, Attach, Detach, Remove
from robotic_arm_ik.programs.steps import Grip, Pick, Place, Wait

__all__ = [
    "Add",
    "Allow",
    "Attach",
    "Detach",
    "Grasp",
    "Grip",
    "Pick",
    "Place",
    "Program",
    "ProgramPlan",
    "Remove",
    "Wait",
    "plan_program",
]
