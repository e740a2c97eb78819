"""The desk arm plays a few chess moves, its gripper pointing down.

Start the arm with `robotic-arm-ik up --urdf desk_arm --goal axis --floor-height 0`, then run
this file, with moves such as `d2d4` as arguments if you like.
"""

import math
import sys
from typing import TYPE_CHECKING

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array

if TYPE_CHECKING:
    from robotic_arm_ik.ros import ArmClient

SQUARE = 0.035  # m
BOARD_CENTRE = 0.26  # m in front of the arm's base
GRASP_HEIGHT, TRAVEL_HEIGHT = 0.02, 0.08  # m
OPEN, CLOSED = 0.014, 0.007  # m for each finger
OPENING = ["e2e4", "e7e5", "g1f3"]


def above(square: str, height: float) -> Array:
    """The pose over a square such as "e2", seen from White's side.

    A 4-joint arm cannot choose its spin about the vertical, so the nodes run with `goal:=axis`.
    """
    file, rank = "abcdefgh".index(square[0]), int(square[1]) - 1
    position = (BOARD_CENTRE + (rank - 3.5) * SQUARE, (3.5 - file) * SQUARE, height)
    return lie.pose(position, rpy=(math.pi, 0, 0))


def play(client: "ArmClient", move: str) -> None:
    start, end = move[:2], move[2:]
    steps = [
        ("open", lambda: client.grip(OPEN)),
        ("approach", lambda: client.move_to(above(start, TRAVEL_HEIGHT))),
        ("straight down", lambda: client.move_along([above(start, GRASP_HEIGHT)])),
        ("grip", lambda: client.grip(CLOSED)),
        ("lift", lambda: client.move_along([above(start, TRAVEL_HEIGHT)])),
        ("carry", lambda: client.move_along([above(end, TRAVEL_HEIGHT)])),
        ("set down", lambda: client.move_along([above(end, GRASP_HEIGHT)])),
        ("release", lambda: client.grip(OPEN)),
        ("retreat", lambda: client.move_along([above(end, TRAVEL_HEIGHT)])),
    ]
    for name, step in steps:
        outcome = step()
        print(f"{move} {name}: {outcome}")
        if not outcome.success:
            sys.exit(1)


if __name__ == "__main__":
    from robotic_arm_ik.ros import ArmClient

    with ArmClient() as arm:
        for chess_move in sys.argv[1:] or OPENING:
            play(arm, chess_move)
