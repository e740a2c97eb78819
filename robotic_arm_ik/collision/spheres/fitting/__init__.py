"""Fits a tree of spheres to a body. This is all NumPy, so it compiles nothing."""
