"""Moves the tool down on a straight line at 5 cm/s, and shows how far a longer line would get."""

import math

from robotic_arm_ik import Arm, Planner, lie

DOWN = (math.pi, 0, 0)

arm = Arm.from_urdf("industrial_arm")
planner = Planner(arm)
above = planner.to_pose(lie.pose((0.5, 0.1, 0.4), rpy=DOWN), start=arm.home)

line = planner.along([lie.pose((0.5, 0.1, 0.2), rpy=DOWN)], start=above.end, speed=0.05)
print(f"The line takes {line.trajectory.duration:.2f} s.")

too_long = planner.along([lie.pose((1.5, 0.1, 0.2), rpy=DOWN)], start=line.end)
print(f"{too_long.fraction:.0%} of the next line can be done: {too_long.message}")
