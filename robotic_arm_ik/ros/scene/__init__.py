"""The scene on ROS: loaded from parameters, kept up to date from messages and TF, and shown."""
