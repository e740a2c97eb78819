"""Minimum snap: the spline, the choice of its times, and blends between moving states."""
