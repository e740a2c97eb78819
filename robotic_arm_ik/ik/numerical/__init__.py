"""Iterative methods, which work on any arm."""
