"""Plans one move with heavier and heavier loads, within each joint's torque limit."""

from robotic_arm_ik import Arm, Planner

arm = Arm.from_urdf("industrial_arm")
start, goal = [1.2, 0.3, -0.5, 0, 1, 0], [-1, 0.9, -0.7, 0, 0.8, 0]

plans = {}
for mass in (0.0, 25.0, 40.0):  # kg at the tool
    plan = plans[mass] = Planner(arm, check_torque=True, payload=mass).to_joints(goal, start)
    print(f"{mass:2.0f} kg:", f"{plan.trajectory.duration:.2f} s" if plan.success else plan.message)
