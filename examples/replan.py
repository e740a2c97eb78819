"""Gives a moving arm a new goal without a jolt, and finds out how quickly it could stop."""

from robotic_arm_ik import Arm, Planner

arm = Arm.from_urdf("industrial_arm")
planner = Planner(arm)
first = planner.to_joints([1.5, 0.4, -0.3, 0, 1.2, 0], start=arm.home).trajectory

now = 0.4 * first.duration
remainder = first.between(now, first.duration)  # as a start, this stands for the moving arm
second = planner.to_joints([0.5, 0.8, -0.6, 0, 0.8, 0], start=remainder).trajectory

print("Velocities before the change:", first(now, derivative=1).round(3))
print("Velocities after the change: ", second(0.0, derivative=1).round(3))
print(f"Braking there would take {planner.brake(remainder).duration:.2f} s.")
