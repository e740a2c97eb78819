"""Goes from joint values to the tool's pose, and from the tool's velocity to joint velocities."""

from robotic_arm_ik import Arm, lie
from robotic_arm_ik.ik import joint_velocities, manipulability

arm = Arm.from_urdf("cobot", tool=lie.pose((0, 0, 0.15)))  # a tool of 15 cm on the flange
q = arm.home

tool_in_base = arm.fk(q)
print(
    "position:", tool_in_base[:3, 3].round(3), "roll, pitch, yaw:", lie.rpy(tool_in_base).round(3)
)
print("manipulability:", round(manipulability(arm, q), 4))

forward = [0, 0, 0, 0, 0, 0.1]  # a twist is (ω, v): this is 0.1 m/s along the tool's own z axis
q_dot = joint_velocities(arm, q, forward, kind="body")
print("joint velocities:", q_dot.round(3))
print("the tool's velocity in the base's axes:", arm.twist(q, q_dot, "aligned")[3:].round(3))
