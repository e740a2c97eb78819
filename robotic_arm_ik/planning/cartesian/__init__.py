"""Moves of the tool along lines and screws: the path, IK along it, and its timing."""
