"""Runs the topics named, or all of them, each in a process of its own. `--quick` runs less."""

import os
import platform
import subprocess
import sys
from importlib.util import find_spec

from robotic_arm_ik.ros.bringup.supervisor import missing_ros

LIBRARY = (
    "ik",
    "ik_limits",
    "ik_nearest",
    "ik_kinematics",
    "trajectories",
    "torque",
    "collision",
    "camera",
    "planning",
    "point_clouds",
    "sequences",
    "execution",
    "servo",
    "command_line",
)
NODES = ("nodes", "startup", "stop_latency", "moveit", "moveit_planning", "soak")


def main():
    options = [word for word in sys.argv[1:] if word.startswith("-")]
    topics = [word for word in sys.argv[1:] if word not in options] or [*LIBRARY, *NODES]
    if unknown := [topic for topic in topics if not find_spec(f"benchmarks.{topic}")]:
        sys.exit(f"no benchmark {unknown[0]!r}; there are: {', '.join(LIBRARY + NODES)}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    failed = []
    for topic in topics:
        print(f"\n## {topic}", flush=True)
        if topic in NODES and missing_ros():
            print(f"\nSkipped: {missing_ros()}")
        elif subprocess.call([sys.executable, "-m", f"benchmarks.{topic}", *options]):
            failed.append(topic)
    if failed:
        sys.exit(f"did not finish: {', '.join(failed)}")


main()
