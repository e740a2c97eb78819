"""Exact distance, depth and swept contact: GJK, EPA and conservative advancement."""
