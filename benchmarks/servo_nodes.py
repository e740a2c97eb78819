"""The servo through the nodes, on a simulated Panda: the error on a circle, and the delay."""

import os
import time

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from std_msgs.msg import Float64MultiArray
from support.graph import Probe, Processes
from support.meshed_arms import files, meshed_scene
from support.servoing import PANDA_READY, circle
from trajectory_msgs.msg import JointTrajectory

from benchmarks.harness import QUICK, duration, print_table, verdict
from benchmarks.nodes import baseline
from robotic_arm_ik.ros.bringup.supervisor import discovery
from robotic_arm_ik.ros.conversions.messages import to_pose

PANDA = "Panda meshes"
TWISTS = "servo_node/delta_twist_cmds"
PERIOD = 0.01  # s, of the streamed commands and of the simulated controller
TRIALS = 15 if QUICK else 60


def start_panda(processes, namespace, output):
    urdf, srdf = files(PANDA)
    arguments = {
        "namespace": namespace,
        "urdf": urdf,
        "srdf": srdf,
        "tip_link": "panda_hand",
        "initial_positions": " ".join(map(str, PANDA_READY)),
        "max_velocity": 2,
        "max_acceleration": 10,
        "servo": True,
        "servo_joint_scale": 1,
        "output": output,
    }
    for executable in ("arm_nodes", "sim_arm"):
        processes.start(executable, **arguments)
    processes.wait_ready()


def circle_error(probe, arm):
    """The mean distance of the measured tool from where the target is at that instant."""
    start = arm.fk(probe.joints(arm))
    probe.publisher(PoseStamped, "servo_node/pose_target_cmds")
    began = time.time()
    for tick in range(200 if QUICK else 600):
        probe.spin(began + tick / 50 - time.time())
        pose = circle(start, time.time() - began)
        probe.send("servo_node/pose_target_cmds", PoseStamped(pose=to_pose(pose)))
    times, q = probe.trace(arm, began)
    wanted = [circle(start, stamp - began)[:3, 3] for stamp in times]
    probe.spin(1.0)
    return np.linalg.norm(arm.fk(q)[:, :3, 3] - wanted, axis=1).mean()


def delays(probe, message_type, topic):
    """From a twist for an arm at rest to the first command, which already moves it."""
    heard, found = probe.listen(message_type, topic), []
    for trial in range(TRIALS + 2):
        heard.clear()
        twist = TwistStamped()
        twist.twist.linear.z = 0.1 * (-1) ** trial
        began = time.perf_counter()
        probe.send(TWISTS, twist)
        while not heard and time.perf_counter() - began < 1.0:
            probe.executor.spin_once(timeout_sec=0.1)
        found.append(time.perf_counter() - began)
        probe.spin(0.35 + 0.01 * np.random.default_rng(trial).random())
    return np.median(found[2:])


def main():
    os.environ.update(discovery(private=True))
    arm, rows = meshed_scene(PANDA).arm, []
    with baseline("twist_relay", "relay"), Probe("relay") as probe:
        relay = delays(probe, Float64MultiArray, "commands")
    rows.append(("a bare relay", "", duration(relay), ""))
    for output, message_type, topic in (
        ("trajectory", JointTrajectory, "joint_trajectory"),
        ("positions", Float64MultiArray, "commands"),
    ):
        with Processes() as processes, Probe(output) as probe:
            start_panda(processes, output, output)
            error = circle_error(probe, arm)
            delay = delays(probe, message_type, topic)
        is_met = error <= 0.01 and delay <= relay + PERIOD
        rows.append((f"`{output}`", f"{1e3 * error:.1f} mm", duration(delay), verdict(is_met)))
    header = "output", "circle, 50 Hz (goal 10 mm)", "twist to command (goal relay + 10 ms)", ""
    print_table("Through the nodes", header, rows)


if __name__ == "__main__":
    main()
