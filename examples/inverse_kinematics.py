"""Finds every way in which an arm reaches a pose, and shows what a pose out of reach gives."""

import math

from robotic_arm_ik import Arm, IKSolver, lie

arm = Arm.from_urdf("industrial_arm")  # or the path of your own URDF or xacro file
solver = IKSolver(arm)
target = lie.pose((0.5, 0.2, 0.4), rpy=(math.pi, 0, 0))  # the tool points down

solutions = solver.solve_all(target, seed=arm.home)  # the nearest to the seed comes first
for q in solutions:
    print(q.round(3), *solver.branch(q))

too_far = solver.solve(lie.pose((2.0, 0, 0.4), rpy=(math.pi, 0, 0)))
print(f"{too_far.status}: {too_far.message}")
