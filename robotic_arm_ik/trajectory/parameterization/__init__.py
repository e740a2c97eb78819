"""Timing a path whose shape is given."""
