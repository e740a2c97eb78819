"""Turns the points of a scan into an obstacle, and plans around it."""

import math

import numpy as np

from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.collision import PointCloud, Scene

arm = Arm.from_urdf("industrial_arm")
scene = Scene(arm)
planner = Planner(arm, scene)
left, right = (lie.pose((0.55, y, 0.25), rpy=(math.pi, 0, 0)) for y in (0.35, -0.35))
start = planner.solver.solve(left).q

# These points stand in for a camera's: a ball, in the base's frame. For a file, there is
# PointCloud.from_file("scan.pcd").
directions = np.random.default_rng(0).normal(size=(20_000, 3))
points = [0.6, 0, 0.25] + 0.15 * directions / np.linalg.norm(directions, axis=1, keepdims=True)

keep = scene.outside_robot(points, start, padding=0.04)  # a camera sees the arm too
cloud = PointCloud(points[keep], resolution=0.02)
scene.add("scan", cloud)

print(f"{len(cloud.voxels)} voxels. The direct move:", planner.to_pose(right, start).message)
plan = planner.plan(right, start)
print(f"The detour takes {plan.trajectory.duration:.2f} s.")
