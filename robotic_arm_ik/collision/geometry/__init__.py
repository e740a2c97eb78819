"""Shapes and meshes, and the tables and trees that describe them to the kernels."""
