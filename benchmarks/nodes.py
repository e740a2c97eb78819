"""The nodes over DDS: the delay from a pose to its joint target, and the CPU of an idle graph."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import JointState
from support.arms import load
from support.graph import Probe, Processes

from benchmarks.harness import QUICK, duration, print_table, verdict
from robotic_arm_ik.ros.bringup.supervisor import discovery, end_process
from robotic_arm_ik.ros.conversions.messages import to_pose, to_time

ARM = load("industrial_arm")
RATE = 500
ROUNDS = 2 if QUICK else 6
ROUND_TIME = 2.0  # s


@contextmanager
def baseline(kind, namespace):
    process = subprocess.Popen([sys.executable, "-m", "benchmarks.baseline_nodes", kind, namespace])
    try:
        yield process
    finally:
        end_process(process)


def wave(seconds):
    return ARM.home + 0.3 * np.sin(np.pi * seconds + np.arange(ARM.dof))


class Stopwatch:
    """Streams poses from a node with nothing else to do, and times each answer."""

    def __init__(self, context, namespace):
        node = rclpy.create_node(
            "stopwatch", context=context, namespace=namespace, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(node)
        self._node = node  # the executor holds it only weakly
        self._publisher = node.create_publisher(PoseStamped, "target_pose", 10)
        node.create_subscription(JointState, "joint_target", self._on_answer, 100)
        poses = ARM.fk([wave(tick / RATE) for tick in range(int(RATE * ROUND_TIME))])
        self._messages = [PoseStamped(pose=to_pose(pose)) for pose in poses]
        self.rounds = []
        while np.isnan(self._stream(self._messages[:20])).any():
            pass

    def _on_answer(self, message):
        self._answered[message.header.stamp.nanosec] = time.perf_counter()

    def _spin_until(self, deadline):
        while (left := deadline - time.perf_counter()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def _stream(self, messages):
        """Each target's delay, or NaN where it got no answer."""
        self._answered, sent, began = {}, [], time.perf_counter()
        for tick, message in enumerate(messages):
            self._spin_until(began + tick / RATE)
            message.header.stamp = to_time(time.time())
            sent.append((message.header.stamp.nanosec, time.perf_counter()))
            self._publisher.publish(message)
        self._spin_until(time.perf_counter() + 0.3)
        return np.array([self._answered.get(stamp, np.nan) - then for stamp, then in sent])

    def run_round(self):
        self.rounds.append(self._stream(self._messages))


def latency_row(name, ours, theirs):
    delays = np.array(ours.rounds)
    median, base = np.nanmedian(delays), np.nanmedian(theirs.rounds)
    answered, last = np.isfinite(delays).mean(), np.isfinite(delays[:, -1]).all()
    quarter = delays.shape[1] // 4
    growth = np.nanmedian(delays[:, -quarter:]) / np.nanmedian(delays[:, :quarter])
    met = median <= 1.5 * base and answered >= 0.95 and last and growth < 1.5
    return [
        name,
        duration(median),
        duration(np.nanpercentile(delays, 99)),
        duration(base),
        f"{median / base:.2f}×",
        f"{answered:.1%}, {'the last always' if last else 'not always the last'}",
        f"{growth:.2f}×",
        verdict(met),
    ]


def latency(name, executables):
    namespace = f"{executables[0]}_{os.getpid()}"
    with Processes() as processes, Probe() as probe, baseline("republisher", "base"):
        for executable in executables:
            processes.start(executable, namespace=namespace)
        processes.wait_ready()
        ours, theirs = Stopwatch(probe.context, namespace), Stopwatch(probe.context, "base")
        for _ in range(ROUNDS):
            ours.run_round()
            time.sleep(1.0)  # the arm comes to rest
            theirs.run_round()
    return latency_row(name, ours, theirs)


def cpu_seconds(processes):
    tasks = (task for process in processes for task in Path(f"/proc/{process.pid}/task").iterdir())
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def idle():
    window = 5.0 if QUICK else 20.0
    with Processes() as processes, ExitStack() as stack:
        ours = list(processes.start_graph(namespace="idle").values())
        kinds = ("driver", "broadcaster", "listener")
        theirs = [stack.enter_context(baseline(kind, "nothing")) for kind in kinds]
        processes.wait_ready()
        time.sleep(3.0)
        before = np.array([cpu_seconds(ours), cpu_seconds(theirs)])
        time.sleep(window)
        used, base = (np.array([cpu_seconds(ours), cpu_seconds(theirs)]) - before) / window
    return [f"{used:.1%}", f"{base:.1%}", f"{used / base:.2f}×", verdict(used <= 1.3 * base)]


def main():
    os.environ.update(discovery(private=True))
    print_table(
        f"target_pose to joint_target at {RATE} Hz (target: 1.5× a node that only republishes)",
        ["graph", "median", "p99", "republisher", "ratio", "answered", "end over start", ""],
        [
            latency("ik_node, with joint states at 100 Hz", ["ik_node", "sim_arm"]),
            latency("all nodes, the arm following", ["arm_nodes", "sim_arm", "tf_broadcaster"]),
        ],
    )
    print_table(
        "An idle graph, in shares of one core (target: 1.3× do-nothing nodes)",
        ["ours", "do-nothing nodes", "ratio", ""],
        [idle()],
    )


if __name__ == "__main__":
    main()
