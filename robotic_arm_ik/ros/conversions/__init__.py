"""Conversions between ROS messages and the core's arrays and shapes."""
