"""ROS packages that only some settings need."""

from importlib.util import find_spec

from robotic_arm_ik.base.errors import InputError


def require_moveit_msgs() -> None:
    """Raises `InputError`, with what to install, if moveit_msgs cannot be imported."""
    if find_spec("moveit_msgs") is None:
        raise InputError(
            "moveit_bridge needs the package moveit_msgs: `apt install ros-$ROS_DISTRO-moveit-msgs`"
            " with an installed ROS 2, or else `robotic-arm-ik setup-ros --moveit`"
        )
