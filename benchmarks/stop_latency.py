"""The time from a call of `stop` to the braking command, while the scene is kept busy.

`--camera` runs only the row with a depth camera.
"""

import itertools
import os
import subprocess
import sys
import time

import numpy as np
from control_msgs.action import GripperCommand
from rclpy.action import ActionClient
from std_srvs.srv import Trigger
from support import obstacles
from support.arms import load
from support.graph import Probe, Processes
from trajectory_msgs.msg import JointTrajectory
from visualization_msgs.msg import MarkerArray

from benchmarks.harness import QUICK, duration, print_table, verdict
from robotic_arm_ik.ros.bringup.supervisor import discovery, end_process

ARM = load("desk_arm")
STOPS = 20 if QUICK else 100
# s into the move. At first, a stop waits for the reports that show the controller under way.
MOMENTS = {"under way": (0.25, 0.3), "just begun": (0.06, 0.12)}
ROWS = (
    *((kind, "under way") for kind in ("none", "markers", "meshes")),
    ("none", "just begun"),
)
TITLES = {
    "none": "none",
    "meshes": "a new mesh of 90,000 triangles each second",
    "clouds": "a camera of 640×480 points at 15 Hz",
    "markers": "300 moving markers at 30 Hz",
}
# It turns with the arm, so that the map changes with each cloud.
CAMERA = {
    "sim_camera": "0 0 0.1 0 0.3 0",
    "sim_camera_link": "turret",
    "sim_camera_scene": "shelf",
    "sim_camera_size": "640 480",
    "octomap_resolution": 0.01,
    "point_cloud_region": "0.5 -2 -1 2 2 2",
}
TARGET = 0.020  # s


def publish_load(kind, namespace):
    """Runs in a process of its own, so that it does not hold up the stopwatch."""
    if kind == "meshes":
        period, loads = 1.0, ([obstacles.mesh(seed=seed)] for seed in range(7))
    else:
        period, loads = 1 / 30, map(obstacles.clutter, range(7))
    messages = [obstacles.message(*markers) for markers in loads]
    with Probe(namespace) as probe:
        publisher, began = probe.publisher(MarkerArray, "obstacles"), time.monotonic()
        print("publishing", flush=True)
        for tick, message in enumerate(itertools.cycle(messages), 1):
            publisher.publish(message)
            time.sleep(max(began + tick * period - time.monotonic(), 0.0))


class Stopwatch:
    def __init__(self, probe):
        self._probe, self._commands = probe, []
        self._random = np.random.default_rng(0)
        probe.node.create_subscription(
            JointTrajectory,
            "joint_trajectory",
            lambda _: self._commands.append(time.perf_counter()),
            10,
            raw=True,
        )
        self._stop = probe.node.create_client(Trigger, "stop")
        self._gripper = ActionClient(probe.node, GripperCommand, "gripper_cmd")
        probe.wait(lambda: self._stop.service_is_ready() and self._gripper.server_is_ready())

    def measure(self, moment):
        """Starts a long move and the gripper, and stops them a moment later."""
        probe, goal, grip = self._probe, ARM.home.copy(), GripperCommand.Goal()
        goal[0] = -np.copysign(0.5, probe.joints(ARM)[0])
        jaw = ARM.robot.joints["gripper_joint"]
        grip.command.position = self._random.uniform(jaw.lower, jaw.upper)
        self._gripper.send_goal_async(grip)
        stamp = probe.send_joints(ARM, goal)
        probe.accepted(stamp)
        probe.spin(self._random.uniform(*MOMENTS[moment]))
        self._commands.clear()
        called = time.perf_counter()
        answer = self._stop.call_async(Trigger.Request())
        delay = probe.wait(lambda: self._commands)[0] - called
        assert probe.outcome(stamp).code == "stopped"
        probe.wait(answer.done)
        probe.trigger("resume")
        for heard in probe.heard.values():
            del heard[:-10]
        return delay


def row(kind, moment, stopwatch, namespace):
    is_published = kind in ("markers", "meshes")
    command = [sys.executable, "-m", "benchmarks.stop_latency", "--publish", kind, namespace]
    publisher = subprocess.Popen(command, stdout=subprocess.PIPE) if is_published else None
    try:
        assert publisher is None or publisher.stdout.readline()
        delays = [stopwatch.measure(moment) for _ in range(STOPS)]
    finally:
        if publisher:
            end_process(publisher)
    figures = np.percentile(delays, [50, 99, 100])
    return [TITLES[kind], moment, STOPS, *map(duration, figures), verdict(figures[1] < TARGET)]


def rows_of_graph(rows, namespace, **arguments):
    with Processes() as processes, Probe(namespace) as probe:
        processes.start_graph(
            namespace=namespace,
            urdf="desk_arm",
            gripper_joint="gripper_joint",
            speed_scale=0.5,
            max_scene_lag=3600,  # or the arm would brake by itself before `stop` is called
            **arguments,
        )
        processes.wait_ready()
        probe.until_connected(ARM)
        stopwatch = Stopwatch(probe)
        return [row(kind, moment, stopwatch, namespace) for kind, moment in rows]


def main():
    os.environ.update(discovery(private=True))
    namespace = f"stop_{os.getpid()}"
    rows = [] if "--camera" in sys.argv else rows_of_graph(ROWS, namespace)
    rows += rows_of_graph([("clouds", "under way")], f"{namespace}_camera", **CAMERA)
    print_table(
        f"From calling stop to hearing the braking command (target: p99 under {duration(TARGET)})",
        ["load", "the move is", "stops", "median", "p99", "worst", ""],
        rows,
    )


if __name__ == "__main__":
    publish_load(*sys.argv[2:]) if "--publish" in sys.argv else main()
