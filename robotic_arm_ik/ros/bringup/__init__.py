"""Which processes run, and how `up` starts them. Nothing here needs ROS."""
