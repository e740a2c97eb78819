"""Carries an open cup to the other side of a wall, and keeps it upright all the way."""

import math

from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.collision import Box, Cylinder, Scene
from robotic_arm_ik.planning import KeepAxis

arm = Arm.from_urdf("industrial_arm")
scene = Scene(arm)
scene.set_floor(0.0)
scene.add("wall", Box((0.4, 0.04, 0.4)), lie.pose((0.6, 0, 0.2)))
scene.add("cup", Cylinder(radius=0.03, length=0.08), lie.pose((0, 0, 0.04)), link=arm.tip)
planner = Planner(arm, scene)

left, right = (lie.pose((0.55, y, 0.2), rpy=(math.pi, 0, 0)) for y in (0.3, -0.3))
start = planner.solver.solve(left).q
print("The direct move:", planner.to_pose(right, start).message)

upright = KeepAxis(axis=(0, 0, 1), direction=(0, 0, -1), tolerance=0.05)
plan = planner.plan(right, start, constraints=[upright])
print(f"The detour has {len(plan.path)} waypoints, and takes {plan.trajectory.duration:.2f} s.")
