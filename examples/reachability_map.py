"""Draws where on a table the tool can point straight down, from one batch of IK problems."""

import math

import numpy as np

from robotic_arm_ik import Arm, IKSolver, lie

HEIGHT = 0.1  # m, of the tool above the base

arm = Arm.from_urdf("industrial_arm")
xs, ys = np.linspace(1.2, -1.2, 21), np.linspace(1.2, -1.2, 41)
targets = [lie.pose((x, y, HEIGHT), rpy=(math.pi, 0, 0)) for x in xs for y in ys]

reachable = IKSolver(arm).solve_batch(targets).success.reshape(len(xs), len(ys))
for x, row in zip(xs, reachable):
    print(f"x = {x:5.2f} m ", "".join(np.where(row, "#", ".")))
