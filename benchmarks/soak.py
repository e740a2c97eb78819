"""Ten minutes of targets at 200 Hz, a tenth of them bad, with every command checked.

Messages count from when they were sent, which rclpy tells since Iron: the observer can fall behind.
"""

import os
import time
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseStamped
from scipy.interpolate import make_interp_spline
from sensor_msgs.msg import JointState
from support.graph import Probe, Processes, positions_of
from support.scenarios import assert_within_limits
from trajectory_msgs.msg import JointTrajectory

from benchmarks.harness import QUICK, duration, print_table, verdict
from benchmarks.nodes import ARM, wave
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.ros.bringup.supervisor import discovery
from robotic_arm_ik.ros.conversions.messages import seconds, to_pose
from robotic_arm_ik.ros.runtime.status import read_status

RATE = 200
STRETCH = 5.0  # s between looks at what was recorded
STRETCHES = 8 if QUICK else 120
MOMENT = 0.05  # s around a command's start in which the arm must be at its first point


def target(elapsed, random):
    message = PoseStamped(pose=to_pose(ARM.fk(wave(elapsed / 2))))
    fault = random.integers(40)
    if fault == 0:
        message.pose.position.x = float("nan")
    elif fault == 1:
        message.pose.position.z = 30.0
    elif fault == 2:
        message.pose.orientation = type(message.pose.orientation)(w=0.0)
    elif fault == 3:
        message.header.frame_id = f"nowhere_{random.integers(1 << 30)}"
    return message


def resident_megabytes(processes):
    pages = sum(int(Path(f"/proc/{p.pid}/statm").read_text().split()[1]) for p in processes)
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def broken_promises(commands, states):
    """How many commands hold a NaN, break a limit or start away from the arm, and each one's gap.

    The gap is to the arm at the command's stamp, or else at the very instant of sending.
    """
    times = np.array([seconds(state.header.stamp) for state in states])
    positions = np.array([positions_of(ARM, state) for state in states])
    arm_at, broken, gaps = make_interp_spline(times, positions, k=1), 0, []
    for sent, message in commands:
        first, start = message.points[0].positions, seconds(message.header.stamp) or sent
        around = start + np.linspace(-MOMENT, MOMENT, 21)
        gaps.append(np.abs(arm_at(start) - first).max())
        try:
            assert (
                np.abs(arm_at(around) - first).max(axis=1).min()
                <= ExecutionTolerances().start_tolerance
            )
            assert_within_limits(message, ARM)
        except AssertionError:
            broken += 1
    return broken, gaps


def main():
    os.environ.update(discovery(private=True))
    random, commands, delays, medians, memory = np.random.default_rng(0), [], [], [], []
    sent, broken, failed, gaps = 0, 0, 0, []

    def on_answer(message, info):
        delays.append(info["source_timestamp"] / 1e9 - seconds(message.header.stamp))

    def on_command(message, info):
        commands.append((info["source_timestamp"] / 1e9, message))

    with Processes() as processes, Probe("soak") as probe:
        running = processes.start_graph(namespace="soak").values()
        processes.wait_ready()
        probe.until_connected(ARM)
        node = probe.node
        node.create_subscription(JointState, "joint_target", on_answer, 1000)
        node.create_subscription(JointTrajectory, "joint_trajectory", on_command, 1000)
        for _ in range(STRETCHES):
            began = time.monotonic()
            for tick in range(int(RATE * STRETCH)):
                probe.spin(began + tick / RATE - time.monotonic())
                last, sent = probe.send("target_pose", target(sent / RATE, random)), sent + 1
            probe.wait(lambda stamp=last: probe.statuses(stamp, "ik_status"))
            probe.wait(lambda: probe.at_rest(ARM, 0.05))
            statuses = map(read_status, probe.heard["trajectory_status"])
            failed += sum(status.state == "failed" for status in statuses)
            count, more_gaps = broken_promises(commands, probe.heard["joint_states"])
            broken, gaps = broken + count, gaps + more_gaps
            medians.append(np.median(delays))
            memory.append(resident_megabytes(running))
            probe.spin(0.2)  # what queued up meanwhile
            for record in (commands, delays, *probe.heard.values()):
                record.clear()
        alive = all(process.poll() is None for process in running)
    quarter = STRETCHES // 4
    early, late = np.median(medians[:quarter]), np.median(medians[-quarter:])
    print_table(
        f"Soak: {sent} targets at {RATE} Hz, a tenth of them bad",
        ["what", "figure", ""],
        [
            ["commands that broke a promise", f"{broken} of {len(gaps)}", verdict(not broken)],
            [
                "gap to the arm at a command's start: median, p99, worst",
                ", ".join(f"{gap:.4f} rad" for gap in np.percentile(gaps, [50, 99, 100])),
                "",
            ],
            ["failed moves; all nodes alive", f"{failed}; {alive}", verdict(alive and not failed)],
            [
                "memory after a quarter, and at the end",
                f"{memory[quarter]:.0f} MB, {memory[-1]:.0f} MB",
                verdict(memory[-1] < 1.02 * memory[quarter]),
            ],
            [
                "median delay in the first and last quarter",
                f"{duration(early)}, {duration(late)}",
                verdict(late < 1.5 * early),
            ],
        ],
    )


if __name__ == "__main__":
    main()
