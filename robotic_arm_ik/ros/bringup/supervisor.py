"""Starts a graph's processes where there is no `ros2 launch`."""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from robotic_arm_ik.ros.bringup.empty_domain import is_domain_empty
from robotic_arm_ik.ros.bringup.graph import Graph

_TIMEOUT = 8.0  # s for a process to brake and end


def missing_ros() -> str:
    """Says why the nodes cannot run here, or gives "" if they can."""
    if find_spec("rclpy") is None:
        return (
            "ROS 2 is not available: source an installation or, on x86-64 Linux, "
            "install the [ros] extra and run `robotic-arm-ik setup-ros`"
        )
    missing = [name for name in ("tf2_msgs", "control_msgs") if find_spec(name) is None]
    if missing:
        return (
            f"{' and '.join(missing)} missing: run `robotic-arm-ik setup-ros`, "
            "or `rosdep install` with an installed ROS 2"
        )
    return ""


def discovery(private: bool = False) -> dict[str, str]:
    """Variables that keep ROS traffic on this machine; `private` adds a domain of its own."""
    local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    if os.environ.get("ROS_DISTRO") == "humble":
        local["ROS_LOCALHOST_ONLY"] = "1"
    if not private:
        return local
    domains = [str(n) for n in range(20, 100) if str(n) != os.environ.get("ROS_DOMAIN_ID")]
    no_peers = {"ROS_STATIC_PEERS": "", "ROS_DISCOVERY_SERVER": ""}
    return {**local, **no_peers, "ROS_DOMAIN_ID": random.SystemRandom().choice(domains)}


def start_process(
    executable: str,
    graph: Graph,
    folder: Path,
    log: IO[Any] | None = None,
    environment: Mapping[str, str] | None = None,
) -> "subprocess.Popen[bytes]":
    """Starts one executable of the graph. Its parameter file is written into `folder`."""
    command = [sys.executable, "-m", "robotic_arm_ik.ros.bringup.executables", executable]
    command += ros_arguments(graph, folder / f"{executable}.yaml")
    return subprocess.Popen(command, stdout=log, stderr=log, env=environment)


def ros_arguments(graph: Graph, parameter_file: Path) -> list[str]:
    """Writes the graph's parameters to that file, and gives an executable's arguments."""
    graph.write_parameters(parameter_file)
    return ["--ros-args", "--params-file", str(parameter_file), "-r", f"__ns:={graph.namespace}"]


@contextmanager
def running(graph: Graph, log: IO[Any] | None = None) -> Iterator[list["subprocess.Popen[bytes]"]]:
    """Runs the graph's processes. They end in order, so the arm brakes before sim_arm goes."""
    processes = []
    if is_domain_empty():
        graph = replace(graph, parameters={"wait_for_discovery": False, **graph.parameters})
    with tempfile.TemporaryDirectory(prefix="robotic_arm_ik_") as folder:
        try:
            with _ignoring_ctrl_c():  # so are the children, until they can end quietly
                processes += [start_process(n, graph, Path(folder), log) for n in graph.executables]
            yield processes
        finally:
            with _ignoring_ctrl_c():
                for process in processes:
                    end_process(process)


def end_process(process: "subprocess.Popen[bytes]") -> None:
    """Asks a process to end, and kills it if it does not."""
    process.terminate()
    try:
        process.wait(_TIMEOUT)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def supervise(graph: Graph) -> int:
    """Runs until interrupted, or until a process ends; gives the exit code."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with running(graph) as processes:
            while all(process.poll() is None for process in processes):
                time.sleep(0.1)
            codes = [process.returncode for process in processes if process.returncode]
    except KeyboardInterrupt:
        return 0
    return max((code if code > 0 else 1 for code in codes), default=0)
