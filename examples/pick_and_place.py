"""Plans a whole pick and place without ROS, and prints its timeline.

`ArmClient().run(steps)` runs the same steps on the nodes, as chess.py shows.
"""

from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.collision import Cylinder, Scene
from robotic_arm_ik.programs import Add, Pick, Place, plan_program

arm = Arm.from_urdf("desk_arm")
scene = Scene(arm)
scene.set_floor(0.0)

steps = [
    Add("pawn", Cylinder(radius=0.008, length=0.04), lie.pose((0.25, -0.08, 0.02))),
    Pick("pawn"),
    Place("pawn", lie.pose((0.25, 0.08, 0.02))),
]
plan = plan_program(Planner(arm, scene), steps, start=arm.home)
for span in plan.timeline:
    print(f"{span.start:5.2f} s  step {span.step}  {span.stage}")
print(f"{plan.status} in a cycle time of {plan.duration:.2f} s. {plan.message}")
