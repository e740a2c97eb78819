"""The desk arm plays a few chess moves, its gripper pointing down.

Start the arm with `robotic-arm-ik up --urdf desk_arm --goal axis --floor-height 0`, then run
this file, with moves such as `d2d4` as arguments if you like. Each piece is named after the
square that it starts on.
"""

import sys
from typing import TYPE_CHECKING

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision import Cylinder
from robotic_arm_ik.programs import Add, Pick, Place

if TYPE_CHECKING:
    from robotic_arm_ik.ros import ArmClient

SQUARE = 0.035  # m
BOARD_CENTRE = 0.26  # m in front of the arm's base
PIECE = Cylinder(radius=0.007, length=0.03)


def on(square: str) -> Array:
    """The pose of a piece on a square such as "e2", seen from White's side."""
    file, rank = "abcdefgh".index(square[0]), int(square[1]) - 1
    return lie.pose((BOARD_CENTRE + (rank - 3.5) * SQUARE, (3.5 - file) * SQUARE, PIECE.length / 2))


def play(arm: "ArmClient", moves: list[str]) -> None:
    board = {file + rank: file + rank for file in "abcdefgh" for rank in "1278"}
    arm.run([Add(piece, PIECE, on(square)) for square, piece in board.items()])
    for move in moves:
        piece = board[move[2:]] = board.pop(move[:2])
        outcome = arm.run([Pick(piece), Place(piece, on(move[2:]))])
        print(move, outcome)
        if not outcome.success:
            sys.exit(1)


if __name__ == "__main__":
    from robotic_arm_ik.ros import ArmClient

    with ArmClient() as client:
        play(client, sys.argv[1:] or ["e2e4", "e7e5", "g1f3"])
