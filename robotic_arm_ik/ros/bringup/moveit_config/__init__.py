"""Reads a `*_moveit_config` package into our own parameters. Nothing here needs ROS."""
