"""Trapezoidal velocity: moves from rest, and blends from a moving state."""
