"""Follows a moving target with the servo, as visual servoing or teleoperation would."""

import math

import numpy as np

from robotic_arm_ik import Arm, Servo, lie
from robotic_arm_ik.collision import Scene

PERIOD = 0.01  # s
RADIUS = 0.05  # m, of the circle that the target goes round

arm = Arm.from_urdf("industrial_arm")
servo = Servo(arm, Scene(arm), period=PERIOD, max_linear_speed=0.25)
servo.reset(arm.home)

errors = []
for t in np.arange(0, 2 * math.pi, PERIOD):
    target = lie.pose((RADIUS * (math.cos(t) - 1), RADIUS * math.sin(t), 0)) @ arm.fk(arm.home)
    step = servo.to_pose(target)  # a real loop sends step.q to the driver here
    errors.append(np.linalg.norm((arm.fk(step.q) - target)[:3, 3]))
while step.q_dot.any():
    step = servo.halt()

print(f"The tool stayed within {1000 * max(errors):.1f} mm of the target.")
