"""From a URDF to the robot's tree, and from that to one chain of it."""
