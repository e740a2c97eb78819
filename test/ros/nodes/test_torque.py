"""The parameters `check_torque`, `payload` and `profile`, on the simulated arm."""

import numpy as np
from support.arms import load
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robotic_arm_ik import Planner
from robotic_arm_ik.collision import Sphere
from robotic_arm_ik.ros import ArmClient

ARM = load("industrial_arm")
START, STRETCHED = [0.0, -0.2, -1.3, 0.0, 0.2, 0.0], [0.0, 1.57, -1.57, 0.0, 0.0, 0.0]
WAYPOINTS = [STRETCHED, [1.0, 0.5, -1.0, 0.0, 0.2, 0.0], START]


def test_a_payload_slows_or_refuses_moves(processes, probe, namespace):
    planner = Planner(ARM, profile="time_optimal", check_torque=True, payload=20.0)
    planner.warm_up()
    start = " ".join(map(str, START))
    processes.start_graph(
        namespace=namespace,
        initial_positions=start,
        check_torque=True,
        check_collisions=False,
        payload=26,
    )
    processes.wait_ready()
    probe.until_connected(ARM)
    refusal = probe.outcome(probe.send_joints(ARM, STRETCHED))
    assert refusal.code == "torque_limit" and "cannot hold the arm at the goal" in refusal.message
    assert "centre" in probe.set_parameters("trajectory_node", payload_centre=[0.1, 0.2])

    assert not probe.set_parameters("trajectory_node", payload=20.0, profile="time_optimal")
    with ArmClient(namespace) as client:
        assert client.add("load", Sphere(0.01), link=ARM.tip, payload=6.0).success
        assert client.move_joints(STRETCHED).code == "torque_limit"
        assert client.remove("load").success
    points = [JointTrajectoryPoint(positions=q) for q in WAYPOINTS]
    stamp = probe.send(
        "joint_waypoints", JointTrajectory(joint_names=ARM.joint_names, points=points)
    )
    expected = planner.through(WAYPOINTS, START).trajectory.duration
    assert f"{expected:.2f} s" in probe.accepted(stamp).message
    assert probe.outcome(stamp).success and np.allclose(probe.joints(ARM), START, atol=1e-4)
