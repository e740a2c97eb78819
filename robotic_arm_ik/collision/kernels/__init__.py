"""Kept for a released import path; the kernels are in `collision.exact`."""
