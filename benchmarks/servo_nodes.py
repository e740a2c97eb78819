"""The servo through the nodes, on a simulated Panda: the error on a circle, and the delay."""

import os
import time

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from sensor_msgs.msg import JointState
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
TRIALS = 15 if QUICK else 40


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


def upward(speed):
    twist = TwistStamped()
    twist.twist.linear.z = speed
    return twist


def delay(probe, twist, is_answered):
    began = time.perf_counter()
    probe.send(TWISTS, twist)
    while not is_answered() and time.perf_counter() - began < 1.0:
        probe.executor.spin_once(timeout_sec=0.1)
    return time.perf_counter() - began


def delay_from_rest(probe, heard):
    """To the first command, which already moves the arm."""
    found = []
    for trial in range(TRIALS):
        heard.clear()
        found.append(delay(probe, upward(0.1 * (-1) ** trial), lambda: heard))
        probe.spin(0.35)
    return np.median(found)


def delay_in_motion(probe, heard):
    """From a twist that reverses the arm to the first setpoint with another velocity."""
    found, random = [], np.random.default_rng(0)
    for trial in range(TRIALS):
        speed = 0.1 * (-1) ** trial
        for _ in range(8):
            probe.send(TWISTS, upward(speed))
            probe.spin(random.uniform(0.015, 0.025))
        before = np.array(heard[-1].velocity)

        def has_changed(before=before):
            return np.dot(heard[-1].velocity, before) < 0.97 * (before @ before)

        found.append(delay(probe, upward(-speed), has_changed))
    return np.median(found)


def main():
    os.environ.update(discovery(private=True))
    arm = meshed_scene(PANDA).arm
    with baseline("twist_relay", "relay"), Probe("relay") as probe:
        relay = delay_from_rest(probe, probe.listen(Float64MultiArray, "commands"))

    def judged(seconds):
        return f"{duration(seconds)}, {verdict(seconds <= relay + PERIOD)}"

    rows = [("a bare relay", "", duration(relay), "")]
    for output, message_type, topic in (
        ("trajectory", JointTrajectory, "joint_trajectory"),
        ("joint_state", JointState, "joint_commands"),
    ):
        with Processes() as processes, Probe(output) as probe:
            start_panda(processes, output, output)
            error, heard = circle_error(probe, arm), probe.listen(message_type, topic)
            at_rest = judged(delay_from_rest(probe, heard))
            moving = judged(delay_in_motion(probe, heard)) if output == "joint_state" else ""
        on_circle = f"{1e3 * error:.1f} mm, {verdict(error <= 0.01)}"
        rows.append((f"`{output}`", on_circle, at_rest, moving))
    header = "output", "circle at 50 Hz (goal 10 mm)", "twist to command, from rest", "in motion"
    print_table("Through the nodes; the goal for a delay is the relay's and 10 ms", header, rows)


if __name__ == "__main__":
    main()
