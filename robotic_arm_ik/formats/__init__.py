"""Waypoint and trajectory files."""
