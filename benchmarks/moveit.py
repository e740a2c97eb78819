"""A compute_ik round trip over DDS, beside an rclpy service of the same type that does nothing."""

import os
import subprocess
import sys
from contextlib import suppress
from functools import partial
from importlib.util import find_spec

import numpy as np
from support.arms import load

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.ros.bringup.supervisor import discovery, end_process, missing_ros

TARGET = 1.5
CALLS = 300 if QUICK else 3000


def do_nothing(kind):
    import rclpy
    from moveit_msgs import srv
    from rclpy.executors import ExternalShutdownException

    rclpy.init()
    node = rclpy.create_node("nothing")
    node.create_service(getattr(srv, kind), "nothing", lambda _, response: response)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


def requests(arm):
    """As pymoveit2 sends them: a seed, a frame, and avoid_collisions. All can be met."""
    from support.moveit import ik_request, state

    scene, random = Scene(arm), np.random.default_rng(0)
    postures = random.uniform(arm.limits.lower, arm.limits.upper, (3 * CALLS, arm.dof))
    seed = state(arm, arm.home)
    return [
        ik_request(arm.fk(q), frame=arm.base, robot_state=seed, avoid_collisions=True)
        for q in postures
        if not scene.in_collision(q)
    ][:CALLS]


def measure(name, node, executor):
    from moveit_msgs.srv import GetPositionIK
    from support.graph import COMPILING, Processes

    def call(client, request):
        answer = client.call_async(request)
        executor.spin_until_future_complete(answer, timeout_sec=10.0)
        return answer.result().error_code.val

    services = {"ours": f"{name}/compute_ik", "nothing": "nothing"}
    clients = {who: node.create_client(GetPositionIK, where) for who, where in services.items()}
    with Processes() as processes:
        processes.start_graph(urdf=name, moveit="true", namespace=name)
        assert all(client.wait_for_service(COMPILING) for client in clients.values())
        contenders = {who: partial(call, client) for who, client in clients.items()}
        seconds, codes = interleaved(contenders, requests(load(name)), rounds=30)
    for client in clients.values():
        node.destroy_client(client)
    ours, nothing = (np.percentile(seconds[who], [50, 99]) for who in services)
    ratio, solved = ours[0] / nothing[0], np.mean(np.equal(codes["ours"], 1))
    times = map(duration, (*ours, *nothing))
    return name, f"{solved:.1%}", *times, f"{ratio:.2f}×", f"≤ {TARGET}×", verdict(ratio <= TARGET)


def main():
    if reason := missing_ros() or ("" if find_spec("moveit_msgs") else "moveit_msgs is missing"):
        print(f"compute_ik is not measured: {reason}")
        return
    os.environ.update(discovery(private=True))
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    rclpy.init()
    node, executor = rclpy.create_node("caller"), SingleThreadedExecutor()
    executor.add_node(node)
    peer = subprocess.Popen(
        [sys.executable, "-m", "benchmarks.moveit", "--nothing", "GetPositionIK"]
    )
    try:
        rows = [measure(name, node, executor) for name in ("industrial_arm", "cobot")]
    finally:
        end_process(peer)
        node.destroy_node()
        rclpy.shutdown()
    header = ["arm", "solved", "median", "p99", "do-nothing median", "p99", "ratio", "target", ""]
    print_table("compute_ik round trip, with collision checks and the arm running", header, rows)


if __name__ == "__main__":
    do_nothing(sys.argv[-1]) if "--nothing" in sys.argv else main()
