"""What every node is built on: parameters, threads, actions, statuses and the robot description."""
