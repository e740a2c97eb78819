"""Generates the ROS 2 message packages that have no wheel."""

from robotic_arm_ik.ros_setup.command import main

__all__ = ["main"]
