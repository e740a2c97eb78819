"""Carries out programs on an arm, through its one executor. It knows no ROS and no threads."""
