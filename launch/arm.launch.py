"""Starts the nodes, on a simulated arm or, given a controller or an output, on a real one."""

import atexit
import shutil
import tempfile
from pathlib import Path

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from robotic_arm_ik.ros.bringup.graph import ARGUMENTS, plan_graph


def _nodes(context):
    values = context.launch_configurations
    graph = plan_graph({name: values[name] for name in ARGUMENTS}, values.get("ros_namespace", ""))
    folder = tempfile.mkdtemp(prefix="robotic_arm_ik_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    graph.write_parameters(path := Path(folder, "parameters.yaml"))
    return [LogInfo(msg=note) for note in graph.notes] + [
        Node(
            package="robotic_arm_ik",
            executable=executable,
            namespace=graph.namespace,
            parameters=[str(path)],
            output="screen",
            on_exit=Shutdown(),  # half a graph is of no use, and beside a real arm not safe
        )
        for executable in graph.executables
    ]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes)])
