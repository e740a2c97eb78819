"""Gets a node its arm: from a parameter, from a file, or from the robot_description topic."""

import shlex
from collections.abc import Callable

from std_msgs.msg import String

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.joint_limits import with_limits_file, with_soft_limits
from robotic_arm_ik.model.parsers.srdf import Srdf, load_srdf, parse_srdf
from robotic_arm_ik.model.parsers.urdf import load_robot, parse_robot
from robotic_arm_ik.model.parsers.xacro_files import parse_arguments
from robotic_arm_ik.model.robot import Robot
from robotic_arm_ik.ros.runtime.node import LATCHED, ArmNode
from robotic_arm_ik.ros.runtime.parameters import Settings


def reads_description_topic(settings: Settings) -> bool:
    return not (settings.robot_description or settings.urdf)


def watch_description(node: ArmNode, on_arm: Callable[[Arm], None]) -> None:
    """Calls `on_arm` at once if parameters give the robot, else for each new description."""
    settings = node.settings
    if settings.robot_description:
        on_arm(arm_from_settings(parse_robot(settings.robot_description), settings))
    elif settings.urdf:
        arguments = parse_arguments(shlex.split(settings.xacro_args))
        on_arm(arm_from_settings(load_robot(settings.urdf, arguments), settings))
    else:
        _listen(node, on_arm)


def _listen(node: ArmNode, on_arm: Callable[[Arm], None]) -> None:
    in_use = None

    def on_message(message: String) -> None:
        nonlocal in_use
        reminder.cancel()
        if message.data == in_use:
            return
        try:
            on_arm(arm_from_settings(parse_robot(message.data), node.settings))
        except ValueError as error:
            node.get_logger().error(f"this robot_description is not used: {error}")
        else:
            in_use = message.data

    topic = node.create_subscription(String, "robot_description", on_message, LATCHED).topic_name
    waiting = f"waiting for the robot on {topic}; or set the parameter urdf"
    reminder = node.create_timer(5.0, lambda: node.get_logger().warning(waiting))


def arm_from_settings(robot: Robot, settings: Settings) -> Arm:
    """The chain of the robot that the parameters name, with their tool and limits."""
    if settings.joint_limits:
        robot = with_limits_file(robot, settings.joint_limits)
    if settings.soft_limits:
        robot = with_soft_limits(robot)
    tool = None
    if settings.tool:
        numbers = as_array(settings.tool, "tool (x, y, z, roll, pitch, yaw)", (6,))
        tool = lie.pose(numbers[:3], rpy=numbers[3:])
    return Arm(robot, settings.base_link, settings.tip_link, tool)


def srdf_from_settings(arm: Arm, settings: Settings) -> Srdf | None:
    """The SRDF that the parameters give as text or as a file, if any."""
    if settings.robot_description_semantic:
        return parse_srdf(settings.robot_description_semantic, arm.robot)
    if settings.srdf:
        arguments = parse_arguments(shlex.split(settings.xacro_args))
        return load_srdf(settings.srdf, arm.robot, arguments)
    return None


def initial_positions(arm: Arm, settings: Settings) -> Array:
    """The parameter of that name, checked against the arm."""
    if len(settings.initial_positions) != arm.dof:
        raise InputError(f"initial_positions needs one value each for {', '.join(arm.joint_names)}")
    return as_array(settings.initial_positions, "initial_positions")


def describe(arm: Arm) -> str:
    """Names the robot and its chain, for the log."""
    return f"{arm.robot.name}, {arm.dof} joints from {arm.base} to {arm.tip}"
