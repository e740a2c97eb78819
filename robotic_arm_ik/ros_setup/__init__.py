"""Adds what installers leave out: Python packages after rosdep, message packages after pip."""

from robotic_arm_ik.ros_setup.command import main

__all__ = ["main"]
