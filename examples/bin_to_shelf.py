"""The cobot moves three parts from a bin into a shelf, around a pillar. One must stay upright.

Start the arm, and then run this file:

    robotic-arm-ik up --urdf examples/cobot_with_gripper.urdf.xacro --tip grasp_point \\
        --scene examples/bin_to_shelf.yaml
"""

import math
import sys
from typing import TYPE_CHECKING

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box
from robotic_arm_ik.planning.outcome import Outcome
from robotic_arm_ik.programs import Add, Grasp, Pick, Place
from robotic_arm_ik.programs.steps import Step

if TYPE_CHECKING:
    from robotic_arm_ik.ros import ArmClient

BLOCK, CARTON = Box((0.04, 0.04, 0.04)), Box((0.05, 0.05, 0.12))
# Each part's shape, where a camera would see it in the bin, and where it goes in the shelf.
PARTS = {
    "open_carton": (CARTON, (0.56, -0.28, 0.06), (0.3, 0.65, 0.36)),
    "block_1": (BLOCK, (0.45, -0.42, 0.02), (0.15, 0.64, 0.32)),
    "block_2": (BLOCK, (0.57, -0.42, 0.02), (0.03, 0.64, 0.32)),
}
QUARTERS = [lie.pose(rpy=(0, 0, quarter * math.pi / 2)) for quarter in range(4)]
SPEED = 0.25  # m/s near the parts


def move_carton(name: str, goal: tuple[float, ...]) -> list[Step]:
    """It is gripped from any of its sides, a little from above, and may then face any way."""
    from_side = lie.pose((0, 0, 0.03), rpy=(0, math.radians(115), 0))
    return [
        Pick(name, [Grasp(turn @ from_side) for turn in QUARTERS], lift=0.08, speed=SPEED),
        Place(name, lie.pose(goal) @ QUARTERS, upright=True, lift=0.02, speed=SPEED),
    ]


def move_block(name: str, goal: tuple[float, ...]) -> list[Step]:
    """It is gripped from above, and laid on its side, since the shelf is open only at the front."""
    on_its_side = lie.pose(goal, rpy=(math.pi / 2, 0, 0))
    return [
        Pick(name, lift=0.08, speed=SPEED),
        Place(name, on_its_side @ QUARTERS, lift=0.02, speed=SPEED),
    ]


def fill_shelf(arm: "ArmClient") -> Outcome:
    steps: list[Step] = [Add(name, shape, lie.pose(at)) for name, (shape, at, _) in PARTS.items()]
    for name, (shape, _, goal) in PARTS.items():
        steps += move_carton(name, goal) if shape is CARTON else move_block(name, goal)
    job = arm.start(steps)
    for status in job.progress():
        print(status.message)
    return job.result()


if __name__ == "__main__":
    from robotic_arm_ik.ros import ArmClient

    with ArmClient() as client:
        sys.exit(0 if fill_shelf(client).success else 1)
