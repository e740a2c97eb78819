"""Errors, input checks, limits, file reading and the use of Numba."""
