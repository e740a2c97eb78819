"""Errors, input checks, limits, file reading and the Numba shim."""
