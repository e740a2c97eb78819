"""The industrial arm lays a bead of glue round a lid, at a steady 80 mm/s and with no stop.

Start the arm with `robotic-arm-ik up --urdf industrial_arm`, then run this file.
"""

import math
import sys
from typing import TYPE_CHECKING

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision import Box
from robotic_arm_ik.planning import MoveC, MoveJ, MoveL

if TYPE_CHECKING:
    from robotic_arm_ik.ros import ArmClient

CENTRE = np.array([0.55, 0.0, 0.2])  # m, of the lid's top face, in the arm's base frame
LENGTH, WIDTH, CORNER_RADIUS = 0.12, 0.08, 0.02  # m, of the bead's outline
NOZZLE_GAP, CLEARANCE = 0.005, 0.08  # m above the lid, while gluing and before it
SPEED = 0.08  # m/s
BLEND = 0.003  # m. The outline has no kink, so this only keeps the arm from stopping.


def nozzle(point: complex, height: float = NOZZLE_GAP) -> Array:
    """The tool's pose, pointing down, over the point x + iy from the lid's centre."""
    return lie.pose(CENTRE + np.array([point.real, point.imag, height]), rpy=(math.pi, 0, 0))


def bead(start: complex) -> list[MoveL | MoveC]:
    """Four lines and four quarter circles, from the middle of the right side and back to it."""
    moves: list[MoveL | MoveC] = []
    for quarter, (x, y) in enumerate([(1, -1), (1, 1), (-1, 1), (-1, -1)]):
        centre = complex(x * (LENGTH / 2 - CORNER_RADIUS), y * (WIDTH / 2 - CORNER_RADIUS))
        spokes = CORNER_RADIUS * 1j ** (quarter + np.array([-1, -0.5, 0]))
        first, via, last = (nozzle(centre + spoke) for spoke in spokes)
        moves.append(MoveL(first, speed=SPEED, blend=BLEND))
        moves.append(MoveC(via, last, speed=SPEED, blend=BLEND))
    return [*moves, MoveL(nozzle(start), speed=SPEED)]


def job() -> list[MoveJ | MoveL | MoveC]:
    start = complex(0, -WIDTH / 2)
    approach = [MoveJ(nozzle(start, CLEARANCE), blend=0.04), MoveL(nozzle(start), speed=0.2)]
    return [*approach, *bead(start), MoveL(nozzle(start, CLEARANCE), speed=0.2)]


def glue(client: "ArmClient") -> None:
    lid = Box((LENGTH + 0.02, WIDTH + 0.02, 0.02))
    outcome = client.add("lid", lid, lie.pose(CENTRE - np.array([0, 0, 0.01])))
    if outcome.success:
        outcome = client.run(job())
    print(outcome)
    if not outcome.success:
        sys.exit(1)


if __name__ == "__main__":
    from robotic_arm_ik.ros import ArmClient

    with ArmClient() as arm:
        glue(arm)
