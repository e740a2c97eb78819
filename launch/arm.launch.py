"""Starts the nodes, on a simulated arm or, given `controller` or `output`, on a real one."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from robotic_arm_ik.ros.bringup.graph import ARGUMENTS, plan_graph


def _nodes(context):
    graph = plan_graph({name: context.launch_configurations[name] for name in ARGUMENTS})
    # Text is marked as such, or launch would read it as YAML.
    parameters = {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in graph.parameters.items()
        if value != []
    }
    return [
        Node(
            package="robotic_arm_ik",
            executable=executable,
            namespace=graph.namespace or None,
            parameters=list(filter(None, [graph.params_file, parameters])),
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
