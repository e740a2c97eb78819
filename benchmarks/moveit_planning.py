"""plan_kinematic_path over DDS on the shelf problems, beside a service that does nothing.

Each problem's obstacles are sent through apply_planning_scene, and it is then planned once. So no
search has seen its scene. The request is MoveGroupInterface's, to the problem's joint values.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.harness import QUICK, duration, print_table, verdict
from benchmarks.planning import ACCELERATION, FOLDER, TIPS, VELOCITY, furnished, shapes_of
from robotic_arm_ik import Arm
from robotic_arm_ik.base.errors import RobotWarning
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.ros.bringup.supervisor import discovery, end_process, missing_ros

TARGET = 0.010  # s above the do-nothing service
SCALINGS = 1.0, 0.1  # MoveGroupInterface's default is 0.1, and a slower move has more points
STRIDE = 5 if QUICK else 1


def shelf_problems(arm, srdf, folder):
    """Those whose start and goal are free, with their obstacles."""
    content, empty = json.loads((folder / "problems.json").read_text()), Scene(arm, srdf)
    order = [content["joints"].index(name) for name in arm.joint_names]
    for problem in [each for each in content["problems"] if "shelf" in each["family"]][::STRIDE]:
        shapes, ends = list(shapes_of(problem)), np.array([problem["start"], problem["goal"]])
        if not any(map(furnished(empty, shapes).in_collision, ends[:, order])):
            yield shapes, *ends[:, order]


def measure(name, node, executor):
    from moveit_msgs.srv import ApplyPlanningScene, GetMotionPlan
    from support.graph import COMPILING, Processes
    from support.moveit import at_joints, scene_diff, state

    from robotic_arm_ik.ros.moveit.scene.collision_objects import write_object

    def call(client, request):
        began, answer = time.perf_counter(), client.call_async(request)
        executor.spin_until_future_complete(answer, timeout_sec=30.0)
        return time.perf_counter() - began, answer.result()

    folder = Path(FOLDER, name)
    urdf, srdf = folder / f"{name}.urdf", folder / f"{name}.srdf"
    arm = Arm.from_urdf(urdf, tip=TIPS[name])
    groups = Scene(arm, srdf).srdf.groups.values()
    group = next(each.name for each in groups if list(each.joints) == arm.joint_names)
    ours, nothing, scenes = clients = [
        node.create_client(GetMotionPlan, f"{name}/plan_kinematic_path"),
        node.create_client(GetMotionPlan, "nothing"),
        node.create_client(ApplyPlanningScene, f"{name}/apply_planning_scene"),
    ]
    problems, results = list(shelf_problems(arm, srdf, folder)), {share: [] for share in SCALINGS}
    with Processes() as processes, tempfile.NamedTemporaryFile("w", suffix=".yaml") as limits:
        rates = {"max_velocity": VELOCITY, "max_acceleration": ACCELERATION}
        json.dump({"joint_limits": dict.fromkeys(arm.joint_names, rates)}, limits)
        limits.flush()
        robot = {"urdf": urdf, "srdf": srdf, "tip_link": TIPS[name], "joint_limits": limits.name}
        processes.start_graph(moveit="true", namespace=name, soft_limits="false", **robot)
        assert all(client.wait_for_service(COMPILING) for client in clients)
        for (shapes, start, goal), share in product(problems, SCALINGS):
            objects = [write_object(*shape, arm.base) for shape in shapes]
            whole = ApplyPlanningScene.Request(scene=scene_diff(*objects, is_diff=False))
            assert call(scenes, whole)[1].success
            request = GetMotionPlan.Request()
            asked = request.motion_plan_request
            asked.group_name, asked.allowed_planning_time = group, 5.0
            asked.max_velocity_scaling_factor = asked.max_acceleration_scaling_factor = share
            asked.start_state = state(arm, start)
            asked.goal_constraints = [at_joints(arm.joint_names, goal, 1e-4)]
            seconds, answer = call(ours, request)
            points = len(answer.motion_plan_response.trajectory.joint_trajectory.points)
            results[share].append((seconds, call(nothing, request)[0], points))
    for client in clients:
        node.destroy_client(client)
    return [row(name, share, *np.array(each).T) for share, each in results.items()]


def row(name, share, planning, idle, points):
    above = np.median(planning) - np.median(idle)
    solved = f"{np.count_nonzero(points)} of {len(points)}"
    times = map(duration, (*np.percentile(planning, [50, 95, 100]), np.median(idle), above))
    return name, share, solved, f"{np.median(points):.0f}", *times, verdict(above <= TARGET)


def main():
    reason = missing_ros() or ("" if find_spec("moveit_msgs") else "moveit_msgs is missing")
    if reason or not FOLDER:
        print(f"Skipped: {reason or 'ROBOTIC_ARM_IK_PLANNING_PROBLEMS is not set'}")
        return
    warnings.simplefilter("ignore", RobotWarning)
    os.environ.update(discovery(private=True))
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    rclpy.init()
    node, executor = rclpy.create_node("caller"), SingleThreadedExecutor()
    executor.add_node(node)
    peer = subprocess.Popen(
        [sys.executable, "-m", "benchmarks.moveit", "--nothing", "GetMotionPlan"]
    )
    try:
        rows = [each for name in TIPS for each in measure(name, node, executor)]
    finally:
        end_process(peer)
        node.destroy_node()
        rclpy.shutdown()
    header = ["arm", "scaling", "solved", "points", "median", "p95", "worst"]
    header += ["do-nothing median", "above it", "≤ 10 ms"]
    print_table("plan_kinematic_path round trip, with the simulated arm running", header, rows)


if __name__ == "__main__":
    main()
