"""Readers of the files that describe a robot: URDF, xacro, SRDF and joint_limits.yaml."""
