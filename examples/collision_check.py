"""Asks a scene how near the arm is to an obstacle, and where a move would first touch it."""

import numpy as np

from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.collision import Cylinder, Scene

arm = Arm.from_urdf("industrial_arm")
scene = Scene(arm)
scene.add("pillar", Cylinder(radius=0.05, length=1.5), lie.pose((0, 0.4, 0.75)))

start, goal = np.zeros(6), np.array([2.8, 0, 0, 0, 0, 0])
print("The start is free:", not scene.in_collision(start))
for near in scene.contacts(start, margin=0.25):
    if near.second == "pillar":
        print(f"{near.first} is {near.distance:.3f} m from the pillar")

move = Planner(arm).to_joints(goal, start).trajectory  # this planner has no scene
hit = scene.sweep(move.breakpoints, move.coefficients)
print(f"{hit.contact.first} would touch {hit.contact.second} after {hit.time:.2f} s")
