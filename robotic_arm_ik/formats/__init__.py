"""Waypoint and trajectory files, with one `<name>_format.py` for each format.

To add a format, write such a module with the functions of `registry.FileFormat`, and list its
suffixes in `registry.SUFFIXES`.
"""
