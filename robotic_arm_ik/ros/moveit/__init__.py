"""The parts of moveit_bridge. Only the modules in this folder need moveit_msgs."""

from importlib.util import find_spec

from robotic_arm_ik.base.errors import InputError

SRDF = "robot_description_semantic"  # the topic, and the parameter
GENERATED_SRDF = "<!-- robotic_arm_ik was given no SRDF, and wrote this one. -->\n"


def require_moveit_msgs() -> None:
    """Raises `InputError`, with what to install, if moveit_msgs cannot be imported."""
    if find_spec("moveit_msgs") is None:
        raise InputError(
            "moveit_bridge needs the package moveit_msgs: `apt install ros-$ROS_DISTRO-moveit-msgs`"
            " with an installed ROS 2, or else `robotic-arm-ik setup-ros --moveit`"
        )
