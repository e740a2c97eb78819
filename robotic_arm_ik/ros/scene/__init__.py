"""The arm's surroundings on ROS: joint states, TF and obstacles."""
