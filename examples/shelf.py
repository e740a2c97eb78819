"""The arm reaches into a shelf that it knows only from a depth camera.

Start the arm with the command below, then run this file. Only the simulated camera is told of the
shelf. Add `--rviz`, or run `robotic-arm-ik view --ros`, to see its voxels.

    robotic-arm-ik up --detours --floor-height 0 --padding 0.01 \\
        --sim-camera "-0.2 -0.6 1.1 0 0.45 0.5" --sim-camera-scene shelf
"""

import math
import sys
from typing import TYPE_CHECKING

from robotic_arm_ik import lie

if TYPE_CHECKING:
    from robotic_arm_ik.ros import ArmClient

ASIDE = [1.6, 0.0, 0.0, 0.0, -1.0, 0.0]  # rad
FORWARD = (0, math.pi / 2, 0)  # the tool points into the shelf
COMPARTMENTS = {
    "upper": lie.pose((0.84, 0.1, 0.68), rpy=FORWARD),
    "lower": lie.pose((0.84, -0.1, 0.36), rpy=FORWARD),
}


def reach_into_shelf(client: "ArmClient") -> None:
    # What no camera has seen counts as free, so the arm first gets out of the camera's way.
    steps = [("step aside", client.move_joints, ASIDE)]
    steps += [(f"{name} compartment", client.move_to, pose) for name, pose in COMPARTMENTS.items()]
    for name, move, goal in [*steps, steps[0]]:
        outcome = move(goal)
        print(f"{name}: {outcome}")
        if not outcome.success:
            sys.exit(1)


if __name__ == "__main__":
    from robotic_arm_ik.ros import ArmClient

    with ArmClient() as arm:
        reach_into_shelf(arm)
